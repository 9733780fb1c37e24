import * as Effect from "effect/Effect"
import type { Snapshot } from "../domain/snapshot.ts"
import type { SourceError, SourceName, SuspendedSource } from "../domain/sources/observation.ts"
import { refusalOf } from "../domain/sources/suspension.ts"
import { trackerNames } from "../domain/trackers/descriptors.ts"
import type { Story } from "../domain/waves/story.ts"
import { readConditions } from "./attention/conditions.ts"
import { readNotices } from "./attention/notices.ts"
import { now, type Query, remembered } from "./db/query.ts"
import { paneView, readHerdrCache, sessionKey } from "./herdr/session-cache.ts"
import { readTones } from "./herdr/tones.ts"
import { readMotorView } from "./motor/view.ts"
import { listQuestions } from "./questions/questions.ts"
import { latestOf } from "./sources/cache.ts"
import { readSuspensions } from "./sources/suspensions.ts"
import { listCoordinators, listCoordinatorsEver } from "./waves/coordinators.ts"
import { listWaves } from "./waves/waves.ts"

const sourceOfTool: Readonly<Record<string, SuspendedSource["source"]>> = {
  gh: "mr",
  glab: "mr",
  ...Object.fromEntries(trackerNames.map((name) => [name, "taiga"] as const)),
}

export const readSuspendedSources: Query<ReadonlyArray<SuspendedSource>> = Effect.map(readSuspensions, (suspensions) =>
  suspensions.flatMap((suspension) => {
    const { tool, host, since } = suspension
    const { code, message } = refusalOf(suspension)
    const source = sourceOfTool[tool]
    const error = { code, message, at: since, class: suspension.class }
    return source ? [{ source, tool, host: host || null, error }] : []
  }),
)

const readSources = (
  stories: ReadonlyArray<Story>,
  suspensions: ReadonlyArray<SuspendedSource>,
): Query<Snapshot["sources"]> =>
  Effect.gen(function* () {
    const urls = stories.flatMap(({ mergeRequests }) => mergeRequests).map(({ url }) => url)
    const keys = stories.map(({ key }) => key)
    const firstOf = (name: SourceName): SourceError | null =>
      suspensions.find(({ source }) => source === name)?.error ?? null
    return {
      herdr: { ...(yield* latestOf("herdr", [sessionKey])), error: (yield* readHerdrCache)?.error ?? null },
      mr: { ...(yield* latestOf("mr", urls)), error: firstOf("mr") },
      taiga: { ...(yield* latestOf("taiga", keys)), error: firstOf("taiga") },
    }
  })

export const readSnapshot = ({ includeClosed }: { readonly includeClosed: boolean }): Query<Snapshot> =>
  Effect.gen(function* () {
    const waves = yield* listWaves({ onlyOpen: !includeClosed })
    const herdr = yield* readHerdrCache
    const suspensions = yield* readSuspendedSources
    return {
      version: 1,
      generatedAt: yield* now,
      coordinators: (yield* includeClosed ? listCoordinatorsEver : listCoordinators).map((coordinator) => ({
        ...coordinator,
        pane: paneView(herdr, coordinator.paneId),
        waves: waves.filter((wave) => wave.coordinator === coordinator.name),
      })),
      projects: yield* readTones,
      openQuestions: yield* listQuestions({ onlyOpen: true }),
      sources: yield* readSources(
        waves.flatMap(({ stories }) => stories),
        suspensions,
      ),
      conditions: yield* readConditions,
      notices: yield* readNotices,
      suspensions,
      motor: yield* readMotorView(waves),
    }
  })

/** The open waves' snapshot, built once per change. Its `generatedAt` is therefore not the present time. */
export const currentSnapshot: Query<Snapshot> = remembered(readSnapshot({ includeClosed: false }))
