import { chmodSync, copyFileSync, cpSync, mkdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { OrqError } from "../../domain/errors.ts"
import { isSameCommit } from "../../domain/plugin/version-report.ts"
import { onFile } from "../../system/files.ts"
import type { Holder } from "../../system/pid-lock.ts"
import type { Settings } from "../../system/settings.ts"
import { fileOf, packageRootOf } from "../copies.ts"
import { type Launch, probe, probeDaemon } from "../probe.ts"
import { dependencyOf } from "../toolchain.ts"

const folderIn = (stateDir: string): string => join(stateDir, "upgrade")

export const discardPrevious = (stateDir: string): Effect.Effect<void, OrqError> =>
  onFile(folderIn(stateDir), () => rmSync(folderIn(stateDir), { recursive: true, force: true }))

/** Only what running needs: the bundle, the launcher and the two addons. */
const copyPackage = (script: string, target: string): void => {
  const root = packageRootOf(script) ?? script
  const copy = (from: string, to: string): void =>
    cpSync(from, join(target, to), { recursive: true, dereference: true })
  for (const part of ["dist", "plugin", "package.json"]) copy(join(root, part), part)
  copy(dependencyOf(script, "fs-ext-extra-prebuilt"), "node_modules/fs-ext-extra-prebuilt")
  for (const part of ["package.json", "build/Release/better_sqlite3.node"]) {
    copy(join(dependencyOf(script, "better-sqlite3"), part), join("node_modules/better-sqlite3", part))
  }
}

/** Copies the running daemon's program out of the installers' reach, and gives the way to start it again. */
export const keepPrevious = (stateDir: string, daemon: Holder): Effect.Effect<Launch, OrqError, Settings> =>
  Effect.gen(function* () {
    const kept = join(folderIn(stateDir), "orq-anterior")
    const launch: Launch = daemon.script === undefined ? [kept] : [daemon.executable, join(kept, "dist/orq.cjs")]
    // After an upgrade that failed, the copy made then is all that is left of this version.
    const isKept = yield* Effect.all([probe(launch), probeDaemon(stateDir, daemon)]).pipe(
      Effect.map(([copy, running]) => isSameCommit(copy.commit, running.commit)),
      Effect.orElseSucceed(() => false),
    )
    const file = fileOf(daemon)
    if (isKept || file.startsWith(kept)) return launch
    yield* discardPrevious(stateDir)
    yield* onFile(file, () => {
      mkdirSync(folderIn(stateDir), { mode: 0o700 })
      if (daemon.script !== undefined) return copyPackage(file, kept)
      copyFileSync(`/proc/${daemon.pid}/exe`, kept)
      chmodSync(kept, 0o700)
    })
    return launch
  })
