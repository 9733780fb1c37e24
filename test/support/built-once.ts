import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"

const built = new Map<string, (dir: string) => unknown>()

/**
 * Runs `build` for the first test of a worker that gives this key. Later ones get a copy of the folders and files that
 * it added to `dir`, with their own path wherever a file named that one, and the same result.
 */
export function builtOnce<T>(key: string, dir: string, build: () => T): T {
  const copy = built.get(key)
  if (copy) return copy(dir) as T
  const list = () => readdirSync(dir, { recursive: true, encoding: "utf8" })
  const before = new Set(list())
  const result = build()
  const entries = list()
    .filter((path) => !before.has(path))
    .map((path) => {
      const stats = statSync(join(dir, path))
      return { path, mode: stats.mode, content: stats.isFile() ? readFileSync(join(dir, path), "latin1") : undefined }
    })
  built.set(key, (into) => {
    for (const { path, mode, content } of entries) {
      if (content === undefined) mkdirSync(join(into, path), { recursive: true })
      else writeFileSync(join(into, path), content.replaceAll(dir, into), { encoding: "latin1", mode })
    }
    return result
  })
  return result
}
