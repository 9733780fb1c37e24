import { join } from "node:path"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Secrets } from "../../adapters/secrets.ts"
import type { Trackers } from "../../adapters/trackers/trackers.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import { type Claim, claimConditions } from "../../domain/motor/claim.ts"
import {
  decideOnClaim,
  keep,
  maxReleasesPerPass,
  type ReaperDecision,
  silenceLimit,
} from "../../domain/motor/reaping.ts"
import { key, NullableString, Strings } from "../../domain/schema.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { formatDuration, timestamp } from "../../domain/time.ts"
import { storyKey } from "../../domain/waves/refs.ts"
import { again, type Controller, waiting } from "../../reconcile/controller.ts"
import { putCondition } from "../../store/attention/conditions.ts"
import { Database, read, write } from "../../store/db/database.ts"
import { now, type Query } from "../../store/db/query.ts"
import { amendClaim, findClaim, isClaimAlive, readClaims } from "../../store/motor/claims.ts"
import { Projects } from "../../store/projects/projects.ts"
import type { Suspensions } from "../../store/sources/suspensions.ts"
import { record } from "../../store/waves/journal.ts"
import { getStory } from "../../store/waves/stories.ts"
import { holdLock } from "../../system/flock.ts"
import { releaseClaim, releaseTicket } from "./release.ts"
import { openTickets, unlessRefused } from "./tickets.ts"

type ReaperServices = Database | Projects | Trackers | Suspensions | Secrets

export const ReaperReport = Schema.Struct({
  dryRun: key("dry_run", Schema.Boolean),
  warned: key("avisadas", Strings),
  released: key("liberadas", Strings),
  kept: key(
    "mantidas",
    Schema.Array(Schema.Struct({ story: key("us", Schema.String), reason: key("motivo", Schema.String) })),
  ),
  aborted: key("aborted_systemic", Schema.Boolean),
  cause: key("causa", NullableString),
})
export type ReaperReport = typeof ReaperReport.Type

const interval = Duration.hours(1)

const judge = (ref: Claim): Query<ReaperDecision> =>
  Effect.gen(function* () {
    const claim = yield* findClaim(ref)
    if (claim === undefined) return keep("já foi liberada")
    return decideOnClaim(claim, yield* getStory(claim), yield* isClaimAlive(claim), yield* Clock.currentTimeMillis)
  })

const warn = (claim: Claim, reason: string): Query<void> =>
  Effect.gen(function* () {
    const at = yield* now
    yield* amendClaim(claim, { warnedAt: at })
    yield* record("vigia.aviso", yield* getStory(claim), { motivo: reason, passo: claim.step })
    yield* putCondition(claimConditions, storyKey(claim), {
      reason: "sem_sinal",
      message: `o motor parou no passo ${claim.step} e está ${reason}`,
      recovery: `\`orq motor run --issues ${storyKey(claim)}\` a retoma; senão, o vigia a libera`,
      nextAttempt: timestamp(Date.parse(at) + Duration.toMillis(silenceLimit)),
    })
  })

/** Carries out a decision, unless the tracker or a motor that has just come back says otherwise. */
const enforce = (
  claim: Claim,
  decision: ReaperDecision,
  dryRun: boolean,
): Effect.Effect<ReaperDecision, SourceFailure | OrqError, ReaperServices> =>
  Effect.gen(function* () {
    const project = claim.ticketBefore ? (yield* (yield* Projects).all).get(claim.project) : undefined
    const tickets = project && (yield* openTickets(project))
    const ticket = tickets && (yield* unlessRefused(tickets.read(claim.ref)))
    if (ticket?.assignee === "other") return keep("está com uma pessoa no tracker")
    if (dryRun) return decision

    const ifStillDue = (act: Query<void>): Effect.Effect<ReaperDecision, OrqError, Database> =>
      write(Effect.tap(judge(claim), ({ action }) => (action === decision.action ? act : Effect.void)))

    if (decision.action === "avisar") {
      const text = `O motor do orq está ${decision.reason}. Se continuar assim por ${formatDuration(silenceLimit)}, esta US será liberada.`
      if (tickets && ticket) yield* unlessRefused(tickets.tell(ticket, `aviso-${claim.lastSignAt}`, text))
      return yield* ifStillDue(warn(claim, decision.reason))
    }
    const tell = Effect.flatMap(getStory(claim), (story) => record("vigia.liberar", story, { motivo: decision.reason }))
    const final = yield* ifStillDue(Effect.zipRight(tell, releaseClaim(claim, decision.reason)))
    if (final.action === "liberar") {
      yield* releaseTicket(
        claim,
        tickets,
        `O vigia do orq liberou esta US: ${decision.reason}. O trabalho feito foi mantido.`,
      )
    }
    return final
  })

/** One pass over the claims. It touches no worktree and no branch. */
export const reap = (dryRun: boolean): Effect.Effect<ReaperReport, OrqError, ReaperServices> =>
  Effect.gen(function* () {
    const database = yield* Database
    if (!dryRun) yield* database.ensureWritable
    yield* holdLock(join(database.stateDir, "vigia.lock"), {
      wait: "2 minutes",
      onBusy: () => problem("motor_ativo", "outra passada do vigia está em andamento", "espere-a terminar"),
    })
    const warned: Array<string> = []
    const released: Array<string> = []
    const kept: Array<ReaperReport["kept"][number]> = []
    const ending = (cause: string | null): ReaperReport => ({
      dryRun,
      warned,
      released,
      kept,
      aborted: cause !== null,
      cause,
    })

    for (const claim of yield* read(readClaims)) {
      const due = yield* read(judge(claim))
      const capped = due.action === "liberar" && released.length >= maxReleasesPerPass
      const decision = capped ? keep(`esta passada já liberou ${maxReleasesPerPass}`) : due
      const outcome = yield* Effect.either(
        decision.action === "manter" ? Effect.succeed(decision) : enforce(claim, decision, dryRun),
      )
      if (outcome._tag === "Left") return ending((yield* Secrets).redact(outcome.left.message))
      const { action, reason } = outcome.right
      if (action === "manter") kept.push({ story: storyKey(claim), reason })
      else (action === "avisar" ? warned : released).push(storyKey(claim))
    }
    return ending(null)
  }).pipe(Effect.scoped)

export const reaper: Effect.Effect<Controller, never, ReaperServices> = Effect.map(
  Effect.context<ReaperServices>(),
  (services) => ({
    name: "vigia",
    every: interval,
    targets: Effect.succeed([{ key: "reivindicacoes" }]),
    reconcile: () =>
      Effect.map(Effect.provide(reap(false), services), ({ cause }) =>
        cause === null ? again(interval) : waiting({ reason: "aborto_sistemico", message: cause, after: interval }),
      ),
  }),
)
