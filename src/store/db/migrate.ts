import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { accessTo, afterMigrating, type Migration, parseMigration, type TrackState } from "../../domain/db/migration.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import {
  extTrack,
  readVersions,
  type Track,
  type TrackName,
  tracks,
  type Versions,
  writeVersion,
} from "./migration-tracks.ts"
import { executeScript, type Query } from "./query.ts"

/** Run when a new database takes the place of one that is gone and has left copies. */
export class AfterDatabaseLoss extends Context.Reference<AfterDatabaseLoss>()("AfterDatabaseLoss", {
  defaultValue: () => (): Effect.Effect<void> => Effect.void,
}) {}

/** Told what a track that is already in use will become, before it is migrated. */
export class BeforeMigration extends Context.Reference<BeforeMigration>()("BeforeMigration", {
  defaultValue:
    () =>
    (_track: TrackName, _next: TrackState): Effect.Effect<void> =>
      Effect.void,
}) {}

const pendingIn = (track: Track, versions: Versions): Either.Either<ReadonlyArray<Migration>, OrqError> => {
  const { version } = versions[track.name]
  return Either.all(track.migrations.slice(version).map((text, index) => parseMigration(version + index + 1, text)))
}

export const isBehind = (versions: Versions): boolean =>
  tracks.some(({ name, migrations }) => versions[name].version < migrations.length)

/** Fails unless this program may do `wanted` with a database at these versions. */
export const checkAccess = (versions: Versions, wanted: "read" | "write"): Either.Either<void, OrqError> => {
  const verdicts = tracks.map(({ name, migrations }) => ({
    access: accessTo(versions[name], migrations.length),
    gap: `o banco está na versão ${versions[name].version}${name === "ext" ? " das tabelas ext" : ""} e este orq conhece até a ${migrations.length}`,
  }))
  const unreadable = verdicts.find(({ access }) => access === "none")
  if (unreadable) return Either.left(problem("versao_do_banco", unreadable.gap))
  const readOnly = wanted === "write" && verdicts.find(({ access }) => access === "read")
  return readOnly ? Either.left(problem("banco_somente_leitura", `${readOnly.gap}: só pode lê-lo`)) : Either.void
}

export const announceMigrations = (versions: Versions): Effect.Effect<void, OrqError> =>
  Effect.gen(function* () {
    const announce = yield* BeforeMigration
    for (const track of tracks) {
      const pending = yield* pendingIn(track, versions)
      const state = versions[track.name]
      if (state.version > 0 && pending.length > 0) yield* announce(track.name, afterMigrating(state, pending))
    }
  })

/** Applies what is pending on both tracks. It rereads the versions, now that the write lock is held. */
export const migrate: Query<void> = Effect.gen(function* () {
  const versions = yield* readVersions
  for (const track of tracks) {
    const pending = yield* pendingIn(track, versions)
    if (pending.length === 0) continue
    for (const { statements } of pending) yield* Effect.forEach(statements, executeScript)
    yield* writeVersion(track.name, afterMigrating(versions[track.name], pending))
  }
})

/** A later Go orq's database, which we may only read, can lack our tables. Empty temporary ones let every query run. */
export const shadowMissingTables = (versions: Versions): Query<void> =>
  Effect.gen(function* () {
    const shadows = new Set<string>()
    for (const statement of (yield* pendingIn(extTrack, versions)).flatMap(({ statements }) => statements)) {
      const [, verb, table = ""] = /^(CREATE|ALTER) TABLE (ext_\w+)/.exec(statement) ?? []
      if (verb === "CREATE") shadows.add(table)
      if (shadows.has(table)) yield* executeScript(statement.replace(/^CREATE/, "CREATE TEMP"))
    }
  })
