import * as Clock from "effect/Clock"
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { AttentionItem } from "../../../domain/attention/attention.ts"
import { anyNews, type Goal, missingFor, parseGoal, shortOfAnswer } from "../../../domain/attention/goal.ts"
import { type OrqError, type Parsed, problem } from "../../../domain/errors.ts"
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
import type { Output } from "../../kit/output.ts"
import { flag, flagOr, optionalArgument, requiredFlag } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { answerView } from "../pend/show.ts"
import { type Cursor, formatCursor, parseCursor } from "./cursor.ts"
import { newsSince } from "./news.ts"
import { findSubject, waveFlag } from "./subject.ts"
import { attentionView } from "./views.ts"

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

const notForQuestions = problem("uso", "por uma pendência só se espera com --por resposta ou --por respondida")

const look = (goal: Goal, target: Target | undefined, waveId: number | undefined): Query<Reading> =>
  Effect.gen(function* () {
    const { wave, story } = yield* findSubject(target?.story, waveId)
    const base = { goal, waveId: wave.id, story: story ?? null, question: null }
    if (story && target?.number !== undefined) {
      if (goal !== "respondida" && goal !== "resposta") return yield* notForQuestions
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

type Waiting<A> = Effect.Effect<A, OrqError, Database | Changes>

/** Reads after each write, until a reading will do or the time is up. Gives the last reading either way. */
const readUntil = <A>(query: Query<A>, willDo: (reading: A) => boolean, limit: Duration.Duration): Waiting<A> =>
  Stream.mapEffect(writesByOthers, () => read(query)).pipe(
    Stream.filter(willDo),
    Stream.runHead,
    Effect.timeoutOption(limit),
    Effect.flatMap((found) => Effect.orElse(Option.flatten(found), () => read(query))),
  )

interface Request {
  readonly target: Target | undefined
  readonly waveId: number | undefined
  readonly limit: Duration.Duration
}

const waitForGoal = (goal: Goal, { target, waveId, limit }: Request, { print }: Output): Waiting<void> =>
  Effect.gen(function* () {
    const first = yield* read(look(goal, target, waveId))
    // What was meant at the start is what we wait for, whatever waves and stories come later.
    const same = remembered(
      target && first.story
        ? look(goal, { ...target, story: first.story }, undefined)
        : look(goal, undefined, first.waveId),
    )
    const isReached = ({ missing }: Reading): boolean => missing.length === 0
    const last = isReached(first) ? first : yield* readUntil(same, isReached, limit)
    if (isReached(last)) return yield* print(Reached, last, view)
    const message = `${goal} não veio em ${formatDuration(limit)}: ${excerpt(last.missing.join("; "))}`
    const subject = target && last.story ? last.story.key : `--onda ${last.waveId}`
    return yield* problem("tempo_esgotado", message, `\`orq explicar ${subject}\` diz o que falta`)
  })

const Noticed = Schema.Struct({
  ...Reached.fields,
  items: key("itens", Schema.Array(AttentionItem)),
  cursor: Schema.String,
})

const waitForNews = (after: Cursor | undefined, { target, waveId, limit }: Request, { print }: Output): Waiting<void> =>
  Effect.gen(function* () {
    if (target?.number !== undefined) return yield* notForQuestions
    const { wave, story } = yield* read(findSubject(target?.story, waveId))
    const news = newsSince(wave, story, after)
    const { items, cursor } = yield* readUntil(news, ({ items }) => items.length > 0, limit)
    if (items.length === 0) {
      const message = `nada de novo em ${story?.key ?? waveKey(wave.id)} em ${formatDuration(limit)}`
      return yield* problem("tempo_esgotado", message, "repita o mesmo comando para continuar esperando")
    }
    const now = yield* Clock.currentTimeMillis
    const result = { goal: anyNews, waveId: wave.id, story: null, question: null, items, cursor: formatCursor(cursor) }
    yield* print(Noticed, result, () => [...attentionView(items, now), toned("dim", `--depois ${result.cursor}`)])
  })

export const wait = command({
  summary: "Bloqueia até uma condição valer para uma US, uma pendência ou uma onda.",
  details:
    "Só lê o banco: panes e MRs precisam do daemon ou de `orq atualizar`. No limite, sai com 4 (tempo_esgotado).",
  example: "orq esperar --onda 1 --por atencao --limite 10m",
  input: {
    target: optionalArgument("ref", { placeholder: "<ref>", parse: parseTarget }, "a US, ou a pendência (TG-215#P1)"),
    waveId: waveFlag,
    goal: requiredFlag(
      "por",
      { placeholder: "<condição>", parse: parseGoal },
      "atencao (o que precisar do coordenador), status=<status>, mr=<estado>, resposta, respondida (resolvida), proxima ou pronta",
    ),
    after: flag(
      "depois",
      Value.orNone({ placeholder: "<cursor>", parse: parseCursor }),
      "com atencao, o cursor do último resultado: só vem o que é novo",
    ),
    limit: flagOr("limite", Value.duration, "30m", "quanto esperar; 0 só confere"),
  },
  services: Layer.merge(Database.Default, Changes.Default),
  run: ({ goal, after, ...request }, output) => {
    if (goal === anyNews) return waitForNews(after, request, output)
    return after ? problem("uso", "--depois só vale com --por atencao") : waitForGoal(goal, request, output)
  },
})
