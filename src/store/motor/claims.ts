import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { problem } from "../../domain/errors.ts"
import { Claim, claimConditions } from "../../domain/motor/claim.ts"
import { type StoryRef, storyKey } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import { Liveness } from "../../system/liveness.ts"
import { dropConditions } from "../attention/conditions.ts"
import { execute, now, type Query, select, selectFirst } from "../db/query.ts"
import { record } from "../waves/journal.ts"

/** Oldest first. */
export const readClaims: Query<ReadonlyArray<Claim>> = select(
  Claim,
)`SELECT * FROM ext_reivindicacao ORDER BY desde, rowid`

/** The keys of the stories that a motor has claimed and not released. */
export const readMotorClaims: Query<ReadonlySet<string>> = Effect.map(
  select(Schema.Struct({ key: Schema.String }))`
    SELECT projeto || '/' || ref AS key FROM ext_reivindicacao WHERE dono = 'motor'`,
  (rows) => new Set(rows.map(({ key }) => key)),
)

export const findClaim = ({ project, ref }: StoryRef): Query<Claim | undefined> =>
  selectFirst(Claim)`SELECT * FROM ext_reivindicacao WHERE projeto = ${project} AND ref = ${ref}`

export const isHolderAlive = ({ process }: Claim): Effect.Effect<boolean> =>
  process === null ? Effect.succeed(false) : Effect.flatMap(Liveness, ({ isAlive }) => isAlive(process))

/** Its holder runs, or an agent that outlived the holder does. */
export const isClaimAlive = (claim: Claim): Effect.Effect<boolean> =>
  Effect.gen(function* () {
    if (yield* isHolderAlive(claim)) return true
    return claim.group !== null && (yield* (yield* Liveness).isGroupAlive(claim.group))
  })

/** Whether something is working in the story's worktree right now, so that nothing of it may be removed. */
export const hasLiveClaim = (story: StoryRef): Query<boolean> =>
  Effect.flatMap(findClaim(story), (claim) => (claim ? isClaimAlive(claim) : Effect.succeed(false)))

const putClaim = (claim: Claim): Query<Claim> => {
  const row = Schema.encodeSync(Claim)(claim)
  return Effect.as(
    execute`
      INSERT OR REPLACE INTO ext_reivindicacao
        (projeto, ref, dono, processo, grupo, passo, passo_desde, acao, tracker_antes, desde, sinal_em, avisada_em)
      VALUES (${row.projeto}, ${row.ref}, ${row.dono}, ${row.processo}, ${row.grupo}, ${row.passo},
        ${row.passo_desde}, ${row.acao}, ${row.tracker_antes}, ${row.desde}, ${row.sinal_em}, ${row.avisada_em})`,
    claim,
  )
}

/** Claims the story for this process. Taking over from a dead holder keeps what that one left to be undone. */
export const takeClaim = (story: Story, owner: Claim["owner"]): Query<Claim> =>
  Effect.gen(function* () {
    const before = yield* findClaim(story)
    const process = yield* (yield* Liveness).self
    if (before && before.process?.pid !== process.pid && (yield* isHolderAlive(before))) {
      const holder = before.owner === "motor" ? "o motor" : "um despacho"
      return yield* problem("us_reivindicada", `${story.key} está com ${holder} (pid ${before.process?.pid})`)
    }
    const at = yield* now
    yield* dropConditions(claimConditions, [story.key])
    yield* record("us.reivindicar", story, { dono: owner, pid: process.pid, retomada_de: before?.step })
    return yield* putClaim({
      project: story.project,
      ref: story.ref,
      owner,
      process,
      group: before?.group ?? null,
      step: "reivindicar",
      stepSince: at,
      latestAction: null,
      ticketBefore: before?.ticketBefore ?? null,
      since: at,
      lastSignAt: at,
      warnedAt: null,
    })
  })

export const amendClaim = (story: StoryRef, change: Partial<Claim>): Query<Claim> =>
  Effect.flatMap(findClaim(story), (claim) =>
    claim ? putClaim({ ...claim, ...change }) : problem("nao_encontrado", `${storyKey(story)} não está reivindicada`),
  )

/** Like `amendClaim`, by the holder, for whom it is also a sign of life. */
export const touchClaim = (story: StoryRef, change: Partial<Claim> = {}): Query<Claim> =>
  Effect.flatMap(now, (at) => amendClaim(story, { ...change, lastSignAt: at, warnedAt: null }))

export const dropClaim = ({ project, ref }: StoryRef): Query<void> =>
  Effect.zipRight(
    execute`DELETE FROM ext_reivindicacao WHERE projeto = ${project} AND ref = ${ref}`,
    dropConditions(claimConditions, [storyKey({ project, ref })]),
  )
