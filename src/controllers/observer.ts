import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Order from "effect/Order"
import type { OrqError } from "../domain/errors.ts"
import { isSystemic, type SourceFailure } from "../domain/sources/source-failure.ts"
import { type CallScope, suspendedReason } from "../domain/sources/suspension.ts"
import { isWithin, timestamp } from "../domain/time.ts"
import { type Controller, type ReconcileError, settled, skipped } from "../reconcile/controller.ts"
import { Database } from "../store/db/database.ts"
import type { Query } from "../store/db/query.ts"
import type { Cache, Cached } from "../store/sources/cache.ts"
import { Suspensions } from "../store/sources/suspensions.ts"

export type Readings<A> = ReadonlyMap<string, Either.Either<A, SourceFailure>>

/** One request to a source, for some of its cache keys. */
export interface Call<A> {
  readonly keys: ReadonlyArray<string>
  /** Undefined for a source that is never suspended. */
  readonly scope: CallScope | undefined
  readonly ask: Effect.Effect<Readings<A>, SourceFailure>
}

export interface Watched {
  readonly key: string
  /** Its value can no longer change, so it is not asked for again. */
  readonly final?: boolean
  /** Shorter than its source's. */
  readonly ttl?: Duration.DurationInput | undefined
}

/** What differs between the things that orq observes. */
export interface Source<A> {
  readonly ttl: Duration.DurationInput
  readonly cache: Pick<Cache<unknown>, "read" | "withoutRecent" | "fail" | "observing">
  /** The cache keys worth knowing about, under the controller's key for each. */
  readonly watched: Effect.Effect<ReadonlyMap<string, ReadonlyArray<Watched>>, ReconcileError>
  /** The keys that were asked for longest ago come first. Those that it leaves out stay due. */
  readonly calls: (group: string, keys: ReadonlyArray<string>) => ReadonlyArray<Call<A>>
  readonly store: (values: ReadonlyMap<string, A>) => Query<void>
}

/** What one pass did with each cache key. */
export interface Tally {
  queried: number
  fresh: number
  suspended: number
  readonly errors: Array<{ readonly key: string; readonly failure: SourceFailure }>
}

export const emptyTally = (): Tally => ({ queried: 0, fresh: 0, suspended: 0, errors: [] })

/** Present when a command runs the observer once. */
export interface ManualPass {
  /** Ignores TTLs, and an earlier suspension for authentication. */
  readonly force: boolean
  readonly tally: Tally
}

/** These are retried when the engine's backoff allows, however recent the attempt. */
const isTransient = ({ error }: Cached<unknown>): boolean =>
  error?.class === "indisponivel" || error?.class === "ferramenta_ausente"

/** Keeps a source's cache fresh. The last good value always stays, beside the error. */
export const observing = <A>(
  source: Source<A>,
  manual: ManualPass | undefined,
): Effect.Effect<Pick<Controller, "targets" | "reconcile">, never, Database | Suspensions> =>
  Effect.gen(function* () {
    const database = yield* Database
    const { guard } = yield* Suspensions

    const ask = (call: Call<A>): Effect.Effect<Either.Either<Readings<A>, SourceFailure>, OrqError> => {
      const asking: Effect.Effect<Readings<A>, ReconcileError> = call.scope
        ? guard(call.scope, manual)(call.ask)
        : call.ask
      return Effect.matchEffect(asking, {
        onSuccess: (readings) => Effect.succeed(Either.right(readings)),
        onFailure: (error) => (error._tag === "OrqError" ? error : Effect.succeed(Either.left(error))),
      })
    }

    /** Gives the failures that would have struck any key. */
    const perform = (call: Call<A>, tally: Tally): Effect.Effect<ReadonlyArray<SourceFailure>, ReconcileError> =>
      Effect.gen(function* () {
        const answer = yield* ask(call)
        if (Either.isLeft(answer) && answer.left.reason === suspendedReason) {
          tally.suspended += call.keys.length
          return [answer.left]
        }
        const values = new Map<string, A>()
        const keysByFailure = new Map<SourceFailure, Array<string>>()
        for (const key of call.keys) {
          const reading = Either.isLeft(answer) ? Either.left(answer.left) : answer.right.get(key)
          if (reading?._tag === "Right") values.set(key, reading.right)
          if (reading?._tag !== "Left") continue
          keysByFailure.get(reading.left)?.push(key) ?? keysByFailure.set(reading.left, [key])
          tally.errors.push({ key, failure: reading.left })
        }
        tally.queried += call.keys.length
        const failing = Effect.forEach(keysByFailure, ([failure, keys]) => source.cache.fail(keys, failure))
        const writes = values.size > 0 ? Effect.zipRight(source.store(values), failing) : failing
        yield* database.writeObserved(source.cache.observing(call.keys, writes))
        return [...keysByFailure.keys()].filter((failure) => isSystemic(failure.class))
      })

    /** From the latest pass, which every wake-up brings. */
    let groups: Effect.Effect.Success<typeof source.watched> | undefined
    const targets = Effect.map(source.watched, (watched) => {
      groups = watched
      return Array.from(watched.keys(), (key) => ({ key }))
    })

    const reconcile: Controller["reconcile"] = (group) =>
      Effect.gen(function* () {
        const tally = manual?.tally ?? emptyTally()
        const watched = (groups ?? (yield* source.watched)).get(group) ?? []
        const open = watched.filter(({ final }) => !final)
        const ownTtl = new Map(open.flatMap(({ key, ttl }) => (ttl ? [[key, ttl] as const] : [])))
        const usual = open.filter(({ key }) => !ownTtl.has(key)).map(({ key }) => key)
        const now = yield* Clock.currentTimeMillis
        const since = timestamp(now - (manual?.force ? 0 : Duration.toMillis(source.ttl)))
        const doubtful = [...(yield* database.read(source.cache.withoutRecent(usual, since))), ...ownTtl.keys()]
        const cached = yield* database.read(source.cache.read(doubtful))
        const isFresh = (key: string, entry: Cached<unknown> | undefined): boolean =>
          entry !== undefined &&
          isWithin(ownTtl.get(key) ?? source.ttl, entry.queriedAt, now) &&
          (manual ? !manual.force : !isTransient(entry))
        const lastAsked = Order.mapInput(Order.string, (key: string) => cached.get(key)?.queriedAt ?? "")
        const due = doubtful.filter((key) => !isFresh(key, cached.get(key))).sort(lastAsked)
        tally.fresh += watched.length - due.length
        if (due.length === 0) {
          return [...cached.values()].some(({ error }) => error && isSystemic(error.class)) ? skipped : settled
        }
        yield* database.ensureWritable
        const failures = yield* Effect.forEach(source.calls(group, due), (call) => perform(call, tally))
        const [failure] = failures.flat()
        return failure ? yield* failure : settled
      })

    return { targets, reconcile }
  })
