import { resolveLinks } from "./links.ts"

export interface BuildStamp {
  readonly version: string
  readonly commit?: string | undefined
  /** The git URL that this copy was built from. */
  readonly origin?: string | undefined
}

declare const ORQ_BUILD: BuildStamp | undefined

export const build: BuildStamp = typeof ORQ_BUILD === "undefined" ? { version: "dev" } : ORQ_BUILD

/** The start of a command line that runs this very program, whatever `PATH` holds. */
export const ownCommand = (): readonly [node: string, script: string] => [
  process.execPath,
  resolveLinks(process.argv[1] ?? ""),
]
