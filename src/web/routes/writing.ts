import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { questionUrl } from "../../domain/questions/question.ts"
import { parsePositive } from "../../domain/text.ts"
import { storyKey } from "../../domain/waves/refs.ts"
import { motorPath, storyPath, wavePath } from "../../domain/web/paths.ts"
import { checkSize, type Refused, readForm, type Typed, typedIn } from "../form.ts"
import { problemPage } from "../pages/problem.ts"
import { markup, plain, type Reply, redirect, refusal, refusalOf, unexpected } from "../responses.ts"
import { showDiary, showQuestion, showStory } from "./reading.ts"
import { type Handling, numberIn, type Route, storyIn, type Visit } from "./route.ts"

interface Form {
  readonly pattern: Route["pattern"]
  /** Gives the address to go on to. */
  readonly submit: (visit: Visit, typed: Typed) => Handling<string>
  /** The form's page again, with the error and all that was typed. */
  readonly showAgain?: (visit: Visit, refused: Refused, status: number) => Handling<Reply>
}

const formRoute = ({ pattern, submit, showAgain }: Form): Route => ({
  pattern,
  method: "POST",
  handle: (visit) =>
    Effect.gen(function* () {
      const form = yield* readForm(visit.request)
      const typed = typedIn(form)
      const outcome = yield* Effect.either(Effect.zipRight(checkSize(form), submit(visit, typed)))
      if (Either.isRight(outcome)) {
        yield* visit.live.advance
        return visit.isScripted ? plain("ok") : redirect(outcome.right)
      }
      const refused = refusalOf(outcome.left)
      const { status, message } = refused
      if (refused === unexpected) yield* Effect.log(`web ${pattern}: ${outcome.left.message}`)
      if (visit.isScripted) return plain(message, status)
      const bare = markup(problemPage(refused, typed.text), status)
      return yield* showAgain ? Effect.orElse(showAgain(visit, { ...typed, error: message }, status), () => bare) : bare
    }),
})

const noSuchOption = refusal(400, "Essa opção não existe.")

const forms: ReadonlyArray<Form> = [
  {
    pattern: "/p/:projeto/:ref/:n/responder",
    showAgain: showQuestion,
    submit: (visit, { text, option }) =>
      Effect.gen(function* () {
        const [story, number] = [yield* storyIn(visit), yield* numberIn(visit.params.n)]
        const optionId = option === "" ? undefined : yield* Either.mapLeft(parsePositive(option), () => noSuchOption)
        yield* visit.backend.answer(story, number, { optionId, text, by: visit.user })
        return `${questionUrl(undefined, { story: storyKey(story), number })}?registrada=1`
      }),
  },
  {
    pattern: "/onda/:id/mensagens",
    showAgain: showDiary,
    submit: ({ backend, params, user }, { text }) =>
      Effect.flatMap(numberIn(params.id), (id) => Effect.as(backend.sendMessage(id, text, user), wavePath(id))),
  },
  {
    pattern: "/p/:projeto/:ref/refazer",
    showAgain: showStory,
    submit: (visit, { text }) =>
      Effect.flatMap(storyIn(visit), (story) =>
        Effect.as(visit.backend.redo(story, text), `${storyPath(storyKey(story))}?pedida=1`),
      ),
  },
  { pattern: "/motor/desligar", submit: ({ backend }) => Effect.as(backend.switchMotorOff, motorPath) },
  { pattern: "/motor/parar", submit: ({ backend }) => Effect.as(backend.stopMotor, motorPath) },
]

export const writingRoutes: ReadonlyArray<Route> = forms.map(formRoute)
