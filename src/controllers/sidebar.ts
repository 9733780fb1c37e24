import { join } from "node:path"
import * as Effect from "effect/Effect"
import { Herdr } from "../adapters/herdr/herdr.ts"
import { type OrqError, problem } from "../domain/errors.ts"
import type { TokenHolders } from "../domain/herdr/session.ts"
import { decideToken, type Slot, shownIn, type Token, type TokenAction } from "../domain/herdr/token-ownership.ts"
import { wantedTokens } from "../domain/herdr/token-text.ts"
import { quoted } from "../domain/text.ts"
import {
  type Controller,
  type Outcome,
  type ReconcileError,
  settled,
  skipped,
  waiting,
} from "../reconcile/controller.ts"
import { Changes } from "../store/db/changes.ts"
import { Database } from "../store/db/database.ts"
import { type Query, remembered } from "../store/db/query.ts"
import { movesUpTo, noteShownToken, readHerdrCache, tokenHolders } from "../store/herdr/session-cache.ts"
import { forgetToken, moveTokenClaims, readTokenClaims, recordIntent, recordPublished } from "../store/herdr/tokens.ts"
import { readWorkloads } from "../store/herdr/workloads.ts"
import { holdLock } from "../system/flock.ts"
import type { Pace } from "./pace.ts"

/** What a pass did, for the command that asked for it. */
export interface SidebarReport {
  readonly published: Array<Token>
  readonly cleared: Array<Token>
  readonly errors: Array<string>
  readonly warnings: Array<string>
}

interface TokenUpdate {
  readonly slot: Slot
  readonly shown: string | undefined
  readonly action: TokenAction
}

/** A step for each slot that should have a token or has one of ours: the former first, each in order. */
const planFor = (holders: TokenHolders, { leaving } = { leaving: false }): Query<ReadonlyMap<string, TokenUpdate>> =>
  Effect.gen(function* () {
    const wanted = wantedTokens(leaving ? [] : yield* readWorkloads, holders)
    const claims = yield* readTokenClaims
    const inOrder = (slots: ReadonlyMap<string, Slot>): ReadonlyArray<[string, Slot]> =>
      [...slots].sort(([a], [b]) => (a < b ? -1 : 1))
    return new Map(
      [...inOrder(wanted), ...inOrder(claims)].map(([key, { kind, id, name }]) => {
        const slot = { kind, id, name }
        const shown = shownIn(holders, slot)
        return [key, { slot, shown, action: decideToken(wanted.get(key)?.value, shown, claims.get(key)) }]
      }),
    )
  })

/** Nothing is planned while the last query to Herdr is a failure. */
const planFromCache: Query<ReadonlyMap<string, TokenUpdate>> = remembered(
  Effect.flatMap(readHerdrCache, (cached) =>
    cached?.value && !cached.error
      ? planFor(tokenHolders(cached.value))
      : Effect.succeed(new Map<string, TokenUpdate>()),
  ),
)

/** Per pane or workspace: the `orq` and `orq_mrs` tokens. */
export const sidebar = (
  pace: Pace,
  report?: SidebarReport,
): Effect.Effect<Controller, never, Database | Changes | Herdr> =>
  Effect.gen(function* () {
    const database = yield* Database
    const herdr = yield* Herdr

    const perform = ({ slot, shown, action }: TokenUpdate): Effect.Effect<Outcome, ReconcileError> =>
      Effect.gen(function* () {
        const conclude = (nowShown: string | undefined, claim: Query<void>): Effect.Effect<Outcome, OrqError> =>
          Effect.as(database.writeQuietly(Effect.zipRight(noteShownToken(slot, nowShown), claim)), settled)

        switch (action._tag) {
          case "Keep":
            return yield* conclude(shown, Effect.void)
          case "Publish":
            yield* database.writeQuietly(recordIntent(slot, action.value, shown))
            yield* herdr.setToken(slot, action.value)
            report?.published.push({ ...slot, value: action.value })
            return yield* conclude(action.value, recordPublished(slot, action.value))
          case "Record":
            return yield* conclude(shown, recordPublished(slot, action.value))
          case "Clear":
            yield* herdr.setToken(slot, null)
            report?.cleared.push({ ...slot, value: "" })
            return yield* conclude(undefined, forgetToken(slot))
          case "Forget":
            return yield* conclude(shown, forgetToken(slot))
          case "Yield": {
            const message = `o token ${slot.name} de ${slot.id} tem um valor de outro produtor: ${quoted(shown ?? "")}`
            const recovery = `herdr ${slot.kind} report-metadata ${slot.id} --source orq --clear-token ${slot.name}`
            yield* conclude(shown, forgetToken(slot))
            report?.warnings.push(message)
            return waiting({ reason: "token_alheio", message, recovery })
          }
        }
      })

    const freshHolders: Effect.Effect<TokenHolders, ReconcileError> = Effect.gen(function* () {
      const session = yield* herdr.session
      const moves = yield* database.read(movesUpTo(session))
      if (moves.size > 0) yield* database.writeQuietly(moveTokenClaims(moves))
      return { ...session, moves }
    })

    /** Ownership is judged from a read made under the lock, and so after the last publish of any process. */
    const withFreshPlan = <A>(
      options: { readonly leaving: boolean },
      act: (plan: ReadonlyMap<string, TokenUpdate>) => Effect.Effect<A, ReconcileError>,
    ): Effect.Effect<A, ReconcileError> =>
      holdLock(join(database.stateDir, "sidebar.lock"), {
        wait: "30 seconds",
        onBusy: () => problem("herdr_falhou", "outro processo está publicando os tokens há mais de 30 s"),
      }).pipe(
        Effect.zipRight(database.ensureWritable),
        Effect.zipRight(freshHolders),
        Effect.flatMap((holders) => database.read(planFor(holders, options))),
        Effect.flatMap(act),
        Effect.scoped,
      )

    const reconcile: Controller["reconcile"] = (key) =>
      Effect.gen(function* () {
        const expected = (yield* database.read(planFromCache)).get(key)
        if (expected === undefined) return skipped
        if (expected.action._tag === "Keep") return settled
        return yield* withFreshPlan({ leaving: false }, (plan) => {
          const step = plan.get(key)
          return step ? perform(step) : Effect.succeed(settled)
        })
      }).pipe(Effect.tapError(({ message }) => Effect.sync(() => report?.errors.push(`${key}: ${message}`))))

    const clearAll = withFreshPlan({ leaving: true }, (plan) =>
      Effect.forEach(plan.values(), (step) => Effect.ignore(perform(step)), { discard: true }),
    )

    return {
      name: "sidebar",
      every: pace.tick,
      wakeups: (yield* Changes).any,
      maxBackoff: "30 seconds",
      targets: Effect.map(database.read(planFromCache), (plan) => Array.from(plan.keys(), (key) => ({ key }))),
      reconcile,
      shutdown: Effect.flatMap(database.read(readTokenClaims), ({ size }) => (size > 0 ? clearAll : Effect.void)),
    }
  })
