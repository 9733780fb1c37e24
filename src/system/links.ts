import { realpathSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import * as Either from "effect/Either"

/** The path with its links resolved, as far as it exists. */
export const resolveLinks = (path: string): string =>
  Either.getOrElse(
    Either.try(() => realpathSync(path)),
    () => (dirname(path) === path ? path : join(resolveLinks(dirname(path)), basename(path))),
  )
