import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { type Goal, missingFor, parseGoal, shortOfAnswer } from "../../../domain/attention/goal.ts"
import { type Parsed, problem } from "../../../domain/errors.ts"
import { Question } from "../../../domain/questions/question.ts"
import { key } from "../../../domain/schema.ts"
import { excerpt } from "../../../domain/text.ts"
import { formatDuration } from "../../../domain/time.ts"
import { parseQuestionQuery, parseStoryQuery, type StoryQuery, waveKey } from "../../../domain/waves/refs.ts"
import { cancelledProblem, Story } from "../../../domain/waves/story.ts"
import { Changes } from "../../../store/db/changes.ts"
import { Database, read } from "../../../store/db/database.ts"
import { writesByOthers } from "../../../store/db/follow.ts"
import { type Query, remembered } from "../../../store/db/query.ts"
import { findQuestion } from "../../../store/questions/questions.ts"
import { nextStoryOf } from "../../../store/waves/waves.ts"
import { command } from "../../kit/command.ts"
import { type Doc, toned } from "../../kit/doc.ts"
import { flagOr, optionalArgument, requiredFlag } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { answerView } from "../pend/show.ts"
import { findSubject, waveFlag } from "./subject.ts"

interface Target {
  readonly story: StoryQuery
  /** Of a question. */
  readonly number?: number
}

const parseTarget = (text: string): Parsed<Target> =>
  /\d#/.test(text) ? parseQuestionQuery(text) : Either.all({ story: parseStoryQuery(text) })

const Reached = Schema.Struct({
  goal: key("condicao", Schema.String),
  waveId: key("onda_id", Schema.Int),
  /** The story that was watched or, for a wave's `proxima`, the one to dispatch. */
  story: key("us", Schema.NullOr(Story)),
  question: key("pendencia", Schema.NullOr(Question)),
})
type Reading = typeof Reached.Type & { readonly missing: ReadonlyArray<string> }

const look = (goal: Goal, target: Target | undefined, waveId: number | undefined): Query<Reading> =>
  Effect.gen(function* () {
    const { wave, story } = yield* findSubject(target?.story, waveId)
    const base = { goal, waveId: wave.id, story: story ?? null, question: null }
    if (story && target?.number !== undefined) {
      if (goal !== "respondida" && goal !== "resposta") {
        return yield* problem("uso", "por uma pendência só se espera com --por resposta ou --por respondida")
      }
      const question = yield* findQuestion(story, target.number)
      const missing = shortOfAnswer(goal, question)
      if (missing.length > 0 && story.cancelled) return yield* cancelledProblem(story)
      return { ...base, question, missing }
    }
    const next = yield* nextStoryOf(wave)
    const missing = yield* missingFor(goal, { wave, story, next })
    return { ...base, story: story ?? (goal === "proxima" ? next.story : null), missing }
  })

const view = ({ goal, waveId, story, question }: typeof Reached.Type): Doc =>
  question ? answerView(question) : [[toned("bold", story?.key ?? waveKey(waveId)), `: ${goal}`]]

export const wait = command({
  summary: "Bloqueia até uma condição valer para uma US, uma pendência ou uma onda.",
  details: "Só lê o banco: mr=<estado> precisa do daemon ou de `orq atualizar`. No limite, sai com 4 (tempo_esgotado).",
  example: "orq esperar TG-215 --por mr=mesclada --limite 2h",
  input: {
    target: optionalArgument("ref", { placeholder: "<ref>", parse: parseTarget }, "a US, ou a pendência (TG-215#P1)"),
    waveId: waveFlag,
    goal: requiredFlag(
      "por",
      { placeholder: "<condição>", parse: parseGoal },
      "status=<status>, mr=<estado>, resposta, respondida (resolvida), proxima ou pronta",
    ),
    limit: flagOr("limite", Value.duration, "30m", "quanto esperar; 0 só confere"),
  },
  services: Layer.merge(Database.Default, Changes.Default),
  run: ({ target, waveId, goal, limit }, { print }) =>
    Effect.gen(function* () {
      let last = yield* read(look(goal, target, waveId))
      // What was meant at the start is what we wait for, whatever waves and stories come later.
      const same = remembered(
        target && last.story
          ? look(goal, { ...target, story: last.story }, undefined)
          : look(goal, undefined, last.waveId),
      )
      if (last.missing.length > 0) {
        const readings = Stream.mapEffect(writesByOthers, () => read(same))
        const reached = Stream.runHead(Stream.filter(readings, ({ missing }) => missing.length === 0))
        const found = Option.flatten(yield* Effect.timeoutOption(reached, limit))
        last = Option.isSome(found) ? found.value : yield* read(same)
      }
      if (last.missing.length === 0) return yield* print(Reached, last, view)
      const message = `${goal} não veio em ${formatDuration(limit)}: ${excerpt(last.missing.join("; "))}`
      const subject = target && last.story ? last.story.key : `--onda ${last.waveId}`
      return yield* problem("tempo_esgotado", message, `\`orq explicar ${subject}\` diz o que falta`)
    }),
})
