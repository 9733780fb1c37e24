import {
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeSync,
} from "node:fs"
import { dirname, join } from "node:path"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type * as Scope from "effect/Scope"
import type { OrqError } from "../domain/errors.ts"
import { type StoryRef, shortId } from "../domain/waves/refs.ts"
import { ensureDirectory, onFile } from "./files.ts"

const maxFileBytes = 16 * 1024 * 1024
const maxTotalBytes = 1024 * 1024 * 1024
const retention = Duration.toMillis("30 days")

const logsFolder = (stateDir: string): string => join(stateDir, "logs")

/** It is outside the story's work folder, so that the cleanup leaves it. */
export const storyLogFile = (stateDir: string, story: StoryRef): string =>
  join(logsFolder(stateDir), story.project, `${shortId(story)}.log`)

/** Where a full log goes, in place of the one before it. */
export const olderPart = (file: string): string => `${file}.1`

/** Removes the logs that are too old, and the oldest of those that pass the total size. */
const prune = (folder: string): void => {
  const logs = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => /\.log(\.1)?$/.test(name))
    .map((name) => ({ path: join(folder, name), stats: statSync(join(folder, name)) }))
    .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)
  let total = 0
  for (const { path, stats } of logs) {
    total += stats.size
    if (total > maxTotalBytes || Date.now() - stats.mtimeMs > retention) rmSync(path, { force: true })
  }
}

/** Gives a function that appends text. It never throws: a log that cannot be written must not end a paid turn. */
export const openStoryLog = (
  stateDir: string,
  story: StoryRef,
): Effect.Effect<(text: string) => void, OrqError, Scope.Scope> =>
  Effect.gen(function* () {
    const file = storyLogFile(stateDir, story)
    yield* ensureDirectory(dirname(file))
    if (!existsSync(file)) yield* Effect.ignore(Effect.try(() => prune(logsFolder(stateDir))))
    const open = (): { descriptor: number; size: number } => {
      const descriptor = openSync(file, "a", 0o600)
      return { descriptor, size: fstatSync(descriptor).size }
    }
    let current: ReturnType<typeof open> = yield* Effect.acquireRelease(onFile(file, open), () =>
      Effect.sync(() => closeSync(current.descriptor)),
    )
    const append = (text: string): void => {
      current.size += writeSync(current.descriptor, text)
      if (current.size < maxFileBytes) return
      const full = current.descriptor
      renameSync(file, olderPart(file))
      current = open()
      closeSync(full)
    }
    return (text) => void Either.try(() => append(text))
  })
