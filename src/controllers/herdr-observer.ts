import * as Arr from "effect/Array"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Equivalence from "effect/Equivalence"
import * as Stream from "effect/Stream"
import { Herdr } from "../adapters/herdr/herdr.ts"
import type { HerdrSession } from "../domain/herdr/session.ts"
import type { SourceFailure } from "../domain/sources/source-failure.ts"
import type { Controller } from "../reconcile/controller.ts"
import { Changes } from "../store/db/changes.ts"
import { Database } from "../store/db/database.ts"
import type { Query } from "../store/db/query.ts"
import { herdrCache, paneView, readHerdrCache, sessionKey, storeHerdrSession } from "../store/herdr/session-cache.ts"
import { recordedPanes } from "../store/herdr/workloads.ts"
import type { Suspensions } from "../store/sources/suspensions.ts"
import { type ManualPass, observing, type Source } from "./observer.ts"
import type { Pace } from "./pace.ts"

const server = "servidor"
const reconnectPause = Duration.seconds(2)
/** Only long enough that a server which keeps losing events cannot make us spin. */
const resubscribePause = Duration.millis(20)

/** Only panes that Herdr has shown: one unknown pane makes it refuse the whole subscription. */
const panesToFollow: Query<ReadonlyArray<string>> = Effect.gen(function* () {
  const cached = yield* readHerdrCache
  const present = (yield* recordedPanes).flatMap((paneId) => {
    const pane = paneView(cached, paneId)
    return pane?.status && pane.status !== "ausente" ? [pane.movedTo ?? paneId] : []
  })
  return [...new Set(present)].sort()
})

/** The cache of panes, agents and tokens. Events only say when to read it all again. */
export const herdrObserver = (
  pace: Pace,
  manual?: ManualPass,
): Effect.Effect<Controller, never, Database | Changes | Suspensions | Herdr> =>
  Effect.gen(function* () {
    const database = yield* Database
    const changes = yield* Changes
    const herdr = yield* Herdr

    const source: Source<HerdrSession> = {
      ttl: manual ? "5 seconds" : 0,
      cache: herdrCache,
      watched: Effect.succeed(new Map([[server, [{ key: sessionKey }]]])),
      calls: (_, keys) => [
        {
          keys,
          scope: undefined,
          ask: Effect.map(herdr.session, (read) => new Map([[sessionKey, Either.right(read)]])),
        },
      ],
      store: (sessions) => Effect.forEach(sessions.values(), storeHerdrSession, { discard: true }),
    }

    /** Any word from the server shows that it is back, and so ends a backoff. */
    let contacts = 0
    const afterBreak = ({ reason }: Partial<SourceFailure>): Stream.Stream<unknown> =>
      Stream.concat(
        reason === undefined ? Stream.empty : Stream.succeed(reason),
        Stream.execute(Effect.sleep(reason === "events_lost" ? resubscribePause : reconnectPause)),
      )
    const follow = (paneIds: ReadonlyArray<string>): Stream.Stream<unknown> =>
      herdr.events(paneIds).pipe(Stream.concat(afterBreak({})), Stream.catchAll(afterBreak), Stream.forever)

    const wakeups = changes.any.pipe(
      Stream.mapEffect(() => Effect.option(database.read(panesToFollow))),
      Stream.filterMap((paneIds) => paneIds),
      Stream.changesWith(Arr.getEquivalence(Equivalence.string)),
      Stream.flatMap(follow, { switch: true }),
      Stream.tap(() => Effect.sync(() => contacts++)),
    )

    return {
      name: "herdr",
      every: pace.tick,
      maxBackoff: "30 seconds",
      wakeups,
      targets: Effect.sync(() => [{ key: server, generation: String(contacts) }]),
      reconcile: (yield* observing(source, manual)).reconcile,
    }
  })
