import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Snapshot } from "../../domain/snapshot.ts"
import { type Query, select, selectFirst } from "../db/query.ts"
import { record } from "../waves/journal.ts"

const Tone = Schema.Struct({ project: Schema.String, tone: Schema.Int })

export const readTones: Query<Snapshot["projects"]> = select(Tone)`
  SELECT projeto AS project, indice AS tone FROM projeto_tom ORDER BY indice`

/** A project keeps for ever the tone that it got on first being named. */
export const assignTones = (projects: Iterable<string>, signer: string): Query<void> =>
  Effect.gen(function* () {
    for (const project of new Set(projects)) {
      const assigned = yield* selectFirst(Tone)`
        INSERT OR IGNORE INTO projeto_tom (projeto, indice) SELECT ${project}, coalesce(max(indice) + 1, 0) FROM projeto_tom
        RETURNING projeto AS project, indice AS tone`
      if (assigned) yield* record("projeto.tom", { signer, project }, { projeto: project, indice: assigned.tone })
    }
  })
