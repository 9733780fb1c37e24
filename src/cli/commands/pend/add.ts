import * as Effect from "effect/Effect"
import { type OrqError, problem } from "../../../domain/errors.ts"
import { Question, type QuestionKind, questionKinds } from "../../../domain/questions/question.ts"
import { parseNonBlank } from "../../../domain/text.ts"
import type { StoryQuery } from "../../../domain/waves/refs.ts"
import { Database, write } from "../../../store/db/database.ts"
import type { Query } from "../../../store/db/query.ts"
import { askQuestion, type NewQuestion } from "../../../store/questions/questions.ts"
import { findStory } from "../../../store/waves/stories.ts"
import type { Settings } from "../../../system/settings.ts"
import { type Command, command } from "../../kit/command.ts"
import { argument, flag, optionalArgument, requiredFlag } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { warnIfCancelled } from "../onda/views.ts"

/** Asks the forge, and gives the question for the transaction that opens it. */
export type PrepareValidation = (ref: StoryQuery) => Effect.Effect<Query<NewQuestion>, OrqError, Database | Settings>

const plainQuestion = (kind: QuestionKind, text: string | undefined): Query<NewQuestion> =>
  text === undefined
    ? problem("uso", "falta o argumento <texto>")
    : Effect.map(parseNonBlank(text), () => ({ kind, text }))

/** Validation is passed in, so that the command's own bundle can leave the forges out. */
export const addWith = (prepareValidation: PrepareValidation): Command =>
  command({
    summary: "Abre uma pendência e imprime o id dela.",
    details:
      "Uma validacao não leva texto: pergunta pela spec da US, no head atual da MR. Para dar opções, veja `orq pend importar`.",
    example: 'orq pend add TG-215 --tipo autorizacao "aplicar a migration no banco de homologação"',
    input: {
      ref: argument("ref", Value.storyRef, "a US"),
      text: optionalArgument("texto", Value.text, "o que precisa de uma pessoa"),
      kind: requiredFlag("tipo", Value.oneOf(questionKinds), "tipo da pendência"),
      askedFrom: flag("pane", Value.id, "pane de quem pergunta, que recebe o aviso da resposta"),
    },
    services: Database.Default,
    run: ({ ref, kind, text, askedFrom }, output) =>
      Effect.gen(function* () {
        const question = kind === "validacao" ? yield* prepareValidation(ref) : plainQuestion(kind, text)
        const { story, asked } = yield* write(
          Effect.gen(function* () {
            const [content, story] = [yield* question, yield* findStory(ref)]
            return { story, asked: yield* askQuestion(story, { ...content, askedFrom }) }
          }),
        )
        yield* warnIfCancelled(output, story)
        yield* output.print(Question, asked, ({ id }) => [id])
      }),
  })
