import { realpathSync } from "node:fs"
import * as Either from "effect/Either"

export interface BuildStamp {
  readonly version: string
  readonly commit?: string | undefined
  /** The git URL that this copy was built from. */
  readonly origin?: string | undefined
}

declare const ORQ_BUILD: BuildStamp | undefined

export const build: BuildStamp = typeof ORQ_BUILD === "undefined" ? { version: "dev" } : ORQ_BUILD

/** The path with its links resolved, or as it is if nothing is there any more. */
export const realPath = (path: string): string =>
  Either.getOrElse(
    Either.try(() => realpathSync(path)),
    () => path,
  )

/** The start of a command line that runs this very program, whatever `PATH` holds. */
export const ownCommand = (): readonly [node: string, script: string] => [
  process.execPath,
  realPath(process.argv[1] ?? ""),
]
