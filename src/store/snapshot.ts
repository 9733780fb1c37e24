import * as Effect from "effect/Effect"
import type { SourceError } from "../domain/observation.ts"
import type { Snapshot } from "../domain/snapshot.ts"
import type { Story } from "../domain/story.ts"
import { refusalOf, type Suspension } from "../domain/suspension.ts"
import { latestOf } from "./cache.ts"
import { readConditions } from "./conditions.ts"
import { listCoordinators } from "./coordinators.ts"
import { now, type Query, remembered } from "./db/query.ts"
import { paneView, readHerdrCache, sessionKey } from "./herdr-cache.ts"
import { readNotices } from "./notices.ts"
import { listQuestions } from "./questions.ts"
import { readSuspensions } from "./suspensions.ts"
import { readTones } from "./tones.ts"
import { listWaves } from "./waves.ts"

const firstAmong = (suspensions: ReadonlyArray<Suspension>, tools: ReadonlyArray<string>): SourceError | null => {
  const suspension = suspensions.find(({ tool }) => tools.includes(tool))
  if (suspension === undefined) return null
  const { code, message } = refusalOf(suspension)
  return { code, message, at: suspension.since, class: suspension.class }
}

export const readSources = (stories: ReadonlyArray<Story>): Query<Snapshot["sources"]> =>
  Effect.gen(function* () {
    const suspensions = yield* readSuspensions
    const urls = stories.flatMap(({ mergeRequests }) => mergeRequests).map(({ url }) => url)
    const keys = stories.map(({ key }) => key)
    return {
      herdr: { ...(yield* latestOf("herdr", [sessionKey])), error: (yield* readHerdrCache)?.error ?? null },
      mr: { ...(yield* latestOf("mr", urls)), error: firstAmong(suspensions, ["gh", "glab"]) },
      taiga: { ...(yield* latestOf("taiga", keys)), error: firstAmong(suspensions, ["taiga", "linear"]) },
    }
  })

export const readSnapshot = ({ includeClosed }: { readonly includeClosed: boolean }): Query<Snapshot> =>
  Effect.gen(function* () {
    const waves = yield* listWaves({ onlyOpen: !includeClosed })
    const herdr = yield* readHerdrCache
    return {
      version: 1,
      generatedAt: yield* now,
      coordinators: (yield* listCoordinators).map((coordinator) => ({
        ...coordinator,
        pane: paneView(herdr, coordinator.paneId),
        waves: waves.filter((wave) => wave.coordinator === coordinator.name),
      })),
      projects: yield* readTones,
      openQuestions: yield* listQuestions({ onlyOpen: true }),
      sources: yield* readSources(waves.flatMap(({ stories }) => stories)),
      conditions: yield* readConditions,
      notices: yield* readNotices,
    }
  })

/** The open waves' snapshot, built once per change. Its `generatedAt` is therefore not the present time. */
export const currentSnapshot: Query<Snapshot> = remembered(readSnapshot({ includeClosed: false }))
