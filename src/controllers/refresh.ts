import * as Effect from "effect/Effect"
import type { SourceName } from "../domain/sources/observation.ts"
import { runOnce } from "../reconcile/attempt.ts"
import type { Controller, ReconcileError } from "../reconcile/controller.ts"
import { Conditions } from "../store/attention/conditions.ts"
import { Database } from "../store/db/database.ts"
import { readHerdrCache } from "../store/herdr/session-cache.ts"
import { herdrObserver } from "./herdr-observer.ts"
import { mergeRequestObserver } from "./merge-request-observer.ts"
import { deliveryObserver } from "./motor/delivery-observer.ts"
import { emptyTally, type ManualPass, type Tally } from "./observer.ts"
import { defaultPace, type Pace } from "./pace.ts"
import type { ControllerServices } from "./services.ts"
import { type SidebarReport, sidebar } from "./sidebar.ts"
import { specReader } from "./specs/spec-reader.ts"
import { storyObserver } from "./story-observer.ts"

export interface Refresh {
  readonly sources: ReadonlyMap<SourceName, Tally>
  /** Null unless Herdr was asked for and did not fail in this run. */
  readonly tokens: (SidebarReport & { readonly skipped: string | null }) | null
}

type MakeObserver = (pace: Pace, manual: ManualPass) => Effect.Effect<Controller, never, ControllerServices>

const observers: Record<SourceName, MakeObserver> = {
  herdr: herdrObserver,
  mr: mergeRequestObserver,
  taiga: storyObserver,
}

/** The observers of these sources and then the sidebar, once. */
export const refresh = (
  names: ReadonlyArray<SourceName>,
  force: boolean,
): Effect.Effect<Refresh, ReconcileError, ControllerServices> =>
  Effect.gen(function* () {
    const database = yield* Database
    const conditions = yield* Conditions
    yield* database.ensureWritable

    const sources = new Map(names.toSorted().map((name) => [name, emptyTally()]))
    yield* Effect.forEach(
      sources,
      ([name, tally]) =>
        Effect.flatMap(observers[name](defaultPace, { force, tally }), (observer) =>
          // Projects share one login, so a refusal for the first spares the others. Forge hosts share nothing.
          runOnce(observer, conditions, name === "mr" ? "unbounded" : 1),
        ),
      { concurrency: "unbounded" },
    )
    if (sources.has("mr")) {
      yield* runOnce(yield* deliveryObserver(defaultPace), conditions, "unbounded")
      yield* runOnce(yield* specReader(defaultPace, force), conditions, 4)
    }
    if (sources.get("herdr")?.errors.length !== 0) return { sources, tokens: null }

    const report: SidebarReport = { published: [], cleared: [], errors: [], warnings: [] }
    const error = (yield* database.read(readHerdrCache))?.error
    yield* runOnce(yield* sidebar(defaultPace, report), conditions)
    return {
      sources,
      tokens: { ...report, skipped: error ? `a última consulta ao Herdr falhou: ${error.message}` : null },
    }
  })
