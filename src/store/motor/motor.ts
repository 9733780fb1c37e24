import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { StoryFailure } from "../../domain/motor/failures.ts"
import type { Standing } from "../../domain/motor/queue.ts"
import { Mode } from "../../domain/motor/report.ts"
import { Work } from "../../domain/motor/work.ts"
import { NullableString } from "../../domain/schema.ts"
import { type StoryRef, storyKey } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import { execute, Flag, type Query, remembered, select, selectFirst } from "../db/query.ts"
import { askQuestion, resolveQuestion } from "../questions/questions.ts"
import { record } from "../waves/journal.ts"
import { dependenciesElsewhere } from "../waves/stories.ts"
import { readClaims } from "./claims.ts"

const MotorState = Schema.Struct({ id: Schema.String, enabled: Flag, mode: Schema.NullOr(Mode) })
export type MotorState = typeof MotorState.Type

/** The row is missing only in a database that we may not write. */
export const readMotorState: Query<MotorState> = Effect.map(
  selectFirst(MotorState)`SELECT id, ligado AS enabled, modo AS mode FROM ext_motor`,
  (state) => state ?? { id: "", enabled: false, mode: null },
)

/** Whether the kill switch moved. */
export const switchMotor = (enabled: boolean): Query<boolean> =>
  Effect.gen(function* () {
    if ((yield* readMotorState).enabled === enabled) return false
    yield* execute`UPDATE ext_motor SET ligado = ${Number(enabled)}`
    yield* record(enabled ? "motor.ligar" : "motor.desligar", {})
    return true
  })

export const saveMode = (mode: Mode): Query<void> => execute`UPDATE ext_motor SET modo = ${mode}`

export const findWork = ({ project, ref }: StoryRef): Query<Work | undefined> =>
  selectFirst(Work)`SELECT * FROM ext_trabalho WHERE projeto = ${project} AND ref = ${ref}`

/** The keys of the stories that the motor has delivered and left in `rev`. */
export const deliveredInReview: Query<ReadonlySet<string>> = remembered(
  Effect.map(
    select(Schema.Struct({ key: Schema.String }))`
      SELECT projeto || '/' || ref AS key FROM ext_trabalho JOIN us USING (projeto, ref)
      WHERE etapa = 'fim' AND status = 'rev'`,
    (rows) => new Set(rows.map(({ key }) => key)),
  ),
)

export const saveWork = ({ project, ref }: StoryRef, work: Work): Query<Work> =>
  Effect.as(
    execute`
      INSERT OR REPLACE INTO ext_trabalho (projeto, ref, rodada, etapa, arvore_preparada, head)
      VALUES (${project}, ${ref}, ${work.round}, ${work.stage}, ${work.preparedTree}, ${work.head})`,
    work,
  )

export const declaredDescription = ({ project, ref }: StoryRef): Query<string | undefined> =>
  Effect.map(
    selectFirst(Schema.Struct({ descricao: NullableString }))`
      SELECT descricao FROM ext_us WHERE projeto = ${project} AND ref = ${ref}`,
    (row) => row?.descricao ?? undefined,
  )

const Attempts = Schema.Struct({ story: Schema.String, failures: Schema.Int, question: Schema.Int })
export type Attempts = typeof Attempts.Type

/** Resolving a story's question is what clears its attempts. */
export const readAttempts: Query<ReadonlyArray<Attempts>> = select(Attempts)`
  SELECT t.projeto || '/' || t.ref AS story, falhas AS failures, numero AS question
  FROM ext_tentativa t JOIN pendencia p ON (p.projeto, p.ref, p.numero) = (t.projeto, t.ref, t.pendencia)
  WHERE aberta = 1 ORDER BY p.id`

const attemptsOf = ({ key }: Story): Query<Attempts | undefined> =>
  Effect.map(readAttempts, (all) => all.find(({ story }) => story === key))

/** Counts the attempt, and keeps its cause in the story's one open question. */
export const chargeAttempt = (story: Story, { kind, message }: StoryFailure): Query<void> =>
  Effect.gen(function* () {
    const before = yield* attemptsOf(story)
    const failures = (before?.failures ?? 0) + 1
    const text = `O motor falhou (tentativa ${failures}): ${message}`
    const question = before?.question ?? (yield* askQuestion(story, { kind: "decisao", text })).number
    yield* execute`
      UPDATE pendencia SET texto = ${text} WHERE projeto = ${story.project} AND ref = ${story.ref} AND numero = ${question}`
    yield* execute`
      INSERT OR REPLACE INTO ext_tentativa (projeto, ref, falhas, pendencia)
      VALUES (${story.project}, ${story.ref}, ${failures}, ${question})`
    yield* record("motor.falha", story, { tipo: kind, motivo: message, tentativa: failures })
  })

export const clearAttempts = (story: Story, answer: string): Query<void> =>
  Effect.gen(function* () {
    const attempts = yield* attemptsOf(story)
    if (attempts) yield* resolveQuestion(story, attempts.question, answer)
    yield* execute`DELETE FROM ext_tentativa WHERE projeto = ${story.project} AND ref = ${story.ref}`
  })

/** For the one motor of this state directory, to which any other motor's claim is one left behind. */
export const readStanding = (stories: ReadonlyArray<Story>): Query<Standing> =>
  Effect.all({
    elsewhere: dependenciesElsewhere(stories),
    interrupted: Effect.map(readClaims, (all) => new Set(all.filter(({ owner }) => owner === "motor").map(storyKey))),
    failures: Effect.map(readAttempts, (all) => new Map(all.map(({ story, failures }) => [story, failures]))),
  })
