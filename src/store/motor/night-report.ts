import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type LastFailure, type NightReport, reportOf } from "../../domain/motor/night-report.ts"
import { type MotorView, motorCoordinator } from "../../domain/motor/state.ts"
import { timestamp } from "../../domain/time.ts"
import { storyOfKey } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import { readWaveFacts } from "../attention/facts.ts"
import { now, type Query, select } from "../db/query.ts"
import { pairsOf } from "../waves/among.ts"
import { storiesAmong } from "../waves/stories.ts"
import { getWave, listHeaders } from "../waves/waves.ts"
import { readFacts } from "./facts.ts"
import { readMotorView } from "./view.ts"

export interface ReportFilter {
  readonly waveId?: number | undefined
  readonly since?: string | undefined
}

const night = Duration.toMillis("24 hours")

/** A story may have changed waves since, so the one that holds it now counts too. */
const wavesWorkedOn = (since: string): Query<ReadonlyArray<number>> =>
  Effect.map(
    select(Schema.Struct({ id: Schema.Int }))`
      WITH worked AS (SELECT DISTINCT onda_id, projeto, ref FROM evento WHERE ts >= ${since} AND tipo LIKE 'motor.%')
      SELECT onda_id AS id FROM worked WHERE onda_id IS NOT NULL
      UNION SELECT us.onda_id FROM worked JOIN us USING (projeto, ref)`,
    (rows) => rows.map(({ id }) => id),
  )

/** A run that met an outage at once has left no other trace in its waves. */
const wavesOfRun = ({ mode, waveId, list }: NonNullable<MotorView["run"]>): Query<ReadonlyArray<number>> =>
  Effect.gen(function* () {
    if (waveId !== null) return [waveId]
    if (mode === "A") return (yield* storiesAmong(list.map(storyOfKey))).map((story) => story.waveId)
    return (yield* listHeaders({ onlyOpen: true, coordinator: motorCoordinator })).map(({ id }) => id)
  })

/** Without `since`, the waves of the day that ended with the latest run, however long ago that was. */
const recentWaves = ({ run }: MotorView, since: string | undefined): Query<ReadonlyArray<number>> =>
  Effect.gen(function* () {
    const end = run?.endedAt ?? (yield* now)
    const from = since ?? timestamp(Date.parse(end) - night)
    const ofRun = run && end >= from ? yield* wavesOfRun(run) : []
    return [...new Set([...ofRun, ...(yield* wavesWorkedOn(from))])].sort((a, b) => a - b)
  })

const Failure = Schema.Struct({ story: Schema.String, kind: Schema.String, message: Schema.String })

const readLastFailures = (stories: ReadonlyArray<Story>): Query<ReadonlyMap<string, LastFailure>> =>
  Effect.map(
    select(Failure)`
      SELECT projeto || '/' || ref AS story, detalhe ->> 'tipo' AS kind, detalhe ->> 'motivo' AS message
      FROM evento WHERE tipo = 'motor.falha' AND (projeto, ref) IN ${pairsOf(stories)} ORDER BY id`,
    (rows) => new Map(rows.map((row) => [row.story, row])),
  )

/** From the database alone, so it holds after the motor has exited and the wave has closed. */
export const readReport = ({ waveId, since }: ReportFilter = {}): Query<NightReport> =>
  Effect.gen(function* () {
    const motor = yield* readMotorView([])
    const waves = yield* Effect.forEach(waveId === undefined ? yield* recentWaves(motor, since) : [waveId], getWave)
    const stories = waves.flatMap((wave) => wave.stories)
    return reportOf({
      waves: yield* Effect.forEach(waves, readWaveFacts),
      stories: yield* readFacts(stories),
      lastFailures: yield* readLastFailures(stories),
      motor,
      since,
    })
  })
