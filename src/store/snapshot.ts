import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { SourceError, SourceHealth, SourceName } from "../domain/observation.ts"
import { NullableString } from "../domain/schema.ts"
import type { Snapshot } from "../domain/snapshot.ts"
import { refusalOf, type Suspension } from "../domain/suspension.ts"
import { readConditions } from "./conditions.ts"
import { listCoordinators } from "./coordinators.ts"
import { now, type Query, remembered, selectOne } from "./db/query.ts"
import { paneView, readHerdrCache } from "./herdr-cache.ts"
import { readNotices } from "./notices.ts"
import { listQuestions } from "./questions.ts"
import { readSuspensions } from "./suspensions.ts"
import { readTones } from "./tones.ts"
import { listWaves } from "./waves.ts"

const Latest = Schema.Struct({ queriedAt: NullableString, updatedAt: NullableString })

const healthOf = (source: SourceName, error: SourceError | null): Query<SourceHealth> =>
  Effect.map(
    selectOne(
      Latest,
    )`SELECT max(consultado_em) AS queriedAt, max(valor_em) AS updatedAt FROM cache WHERE fonte = ${source}`,
    (latest) => ({ ...latest, error }),
  )

const firstAmong = (suspensions: ReadonlyArray<Suspension>, tools: ReadonlyArray<string>): SourceError | null => {
  const suspension = suspensions.find(({ tool }) => tools.includes(tool))
  if (suspension === undefined) return null
  const { code, message } = refusalOf(suspension)
  return { code, message, at: suspension.since, class: suspension.class }
}

export const readSources: Query<Snapshot["sources"]> = Effect.gen(function* () {
  const suspensions = yield* readSuspensions
  return {
    herdr: yield* healthOf("herdr", (yield* readHerdrCache)?.error ?? null),
    mr: yield* healthOf("mr", firstAmong(suspensions, ["gh", "glab"])),
    taiga: yield* healthOf("taiga", firstAmong(suspensions, ["taiga", "linear"])),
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
      sources: yield* readSources,
      conditions: yield* readConditions,
      notices: yield* readNotices,
    }
  })

/** The open waves' snapshot, built once per change. Its `generatedAt` is therefore not the present time. */
export const currentSnapshot: Query<Snapshot> = remembered(readSnapshot({ includeClosed: false }))
