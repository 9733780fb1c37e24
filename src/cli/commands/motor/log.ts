import { closeSync, openSync, readSync, statSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { OrqError } from "../../../domain/errors.ts"
import { withoutUnsafe } from "../../../domain/text.ts"
import { storyPaths } from "../../../store/cleanup/resources.ts"
import { Database } from "../../../store/db/database.ts"
import { resolveRef } from "../../../store/waves/stories.ts"
import { decodeText, onFile } from "../../../system/files.ts"
import { motorLogFile } from "../../../system/motor-files.ts"
import { olderPart, storyLogFile } from "../../../system/story-log.ts"
import { command } from "../../kit/command.ts"
import { toned } from "../../kit/doc.ts"
import { flagOr, optionalArgument, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

/** Gives the whole lines added since it last ran. After a rotation, the rest of the older part comes first. */
const newLinesOf = (file: string): Effect.Effect<ReadonlyArray<string>, OrqError> => {
  let position = { inode: 0, offset: 0 }
  const readOn = (path: string): ReadonlyArray<string> => {
    const stats = statSync(path, { throwIfNoEntry: false })
    if (stats === undefined) return []
    const offset = stats.ino === position.inode && stats.size >= position.offset ? position.offset : 0
    const bytes = Buffer.alloc(stats.size - offset)
    const descriptor = openSync(path, "r")
    try {
      readSync(descriptor, bytes, 0, bytes.length, offset)
    } finally {
      closeSync(descriptor)
    }
    const length = bytes.lastIndexOf("\n") + 1
    position = { inode: stats.ino, offset: offset + length }
    return decodeText(bytes.subarray(0, length)).split("\n").slice(0, -1)
  }
  return onFile(file, () => {
    const rotated = statSync(olderPart(file), { throwIfNoEntry: false })?.ino === position.inode
    return [...(rotated ? readOn(olderPart(file)) : []), ...readOn(file)]
  })
}

const harmless = (line: string): string => `${withoutUnsafe(line.replaceAll("\t", "    "))}\n`

export const log = command({
  summary: "Mostra o log do motor, de qualquer dos modos, ou o que o agente de uma US escreveu.",
  details: "A saída é sempre texto.",
  example: "orq motor log --seguir",
  runsUntilSignal: true,
  input: {
    ref: optionalArgument("ref", Value.storyRef, "a US"),
    count: flagOr("linhas", Value.positive, "200", "quantas linhas do fim"),
    follow: toggle("seguir", "continua mostrando o que chegar", { short: "f" }),
  },
  services: Database.Default,
  run: ({ ref, count, follow }, { printRaw, note }) =>
    Effect.gen(function* () {
      const { stateDir, read } = yield* Database
      const story = ref && (yield* read(resolveRef(ref)))
      const file = story ? storyLogFile(stateDir, story) : motorLogFile(stateDir)
      // Release 1.0.0 kept a story's log in its work folder.
      const earlier = story ? [join((yield* storyPaths(story)).workFolder, "agente.log"), olderPart(file)] : []
      const next = newLinesOf(file)
      const show = (lines: ReadonlyArray<string>): Effect.Effect<void> =>
        lines.length === 0 ? Effect.void : printRaw(lines.map(harmless).join(""))
      let lines = yield* next
      for (const part of earlier.toReversed()) {
        if (lines.length < count) lines = (yield* newLinesOf(part)).concat(lines)
      }
      yield* lines.length === 0 ? note([toned("dim", `ainda não há nada em ${file}`)]) : show(lines.slice(-count))
      if (follow) yield* Effect.forever(Effect.delay(Effect.flatMap(next, show), "200 millis"))
    }),
})
