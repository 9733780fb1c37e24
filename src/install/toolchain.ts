import { createRequire } from "node:module"
import { delimiter, dirname, join } from "node:path"
import * as Either from "effect/Either"
import { failure, type SourceFailure } from "../domain/sources/source-failure.ts"
import { ownCommand } from "../system/build.ts"
import type { HostSettings, Variables } from "../system/settings.ts"
import { type FoundTool, findTool, isExecutable } from "../system/tools.ts"

type Lookup = Either.Either<FoundTool, SourceFailure>

/** `ORQ_NODE`, or else the Node that is running. */
export const findNode = (settings: HostSettings, running = process.execPath): Lookup => {
  const chosen = settings.value("ORQ_NODE")
  if (chosen === undefined) return Either.right({ path: running, origin: "diretorio" })
  return isExecutable(chosen)
    ? Either.right({ path: chosen, origin: settings.origin("ORQ_NODE") === "orq.env" ? "orq.env" : "variavel" })
    : Either.left(failure("ferramenta_ausente", `ORQ_NODE=${chosen} não é o caminho absoluto de um executável`))
}

/** Version managers keep npm beside its Node, in a directory that no list could name. */
export const findNpm = (settings: HostSettings, running = process.execPath): Lookup => {
  const node = Either.getOrUndefined(findNode(settings, running))?.path ?? running
  const beside = join(dirname(node), "npm")
  return settings.value("ORQ_NPM_BIN") === undefined && isExecutable(beside)
    ? Either.right({ path: beside, origin: "diretorio" })
    : findTool(settings, "npm")
}

/** Where the package at `script` has one of its dependencies. */
export const dependencyOf = (script: string, name: string): string =>
  dirname(createRequire(script).resolve(`${name}/package.json`))

export interface Toolchain {
  readonly node: string
  readonly npm: string
  /** For a build: it uses these two whatever `PATH` holds, and may borrow our SQLite addon. */
  readonly env: Variables
}

export const findToolchain = (settings: HostSettings): Either.Either<Toolchain, SourceFailure> =>
  Either.map(Either.all([findNode(settings), findNpm(settings)]), ([{ path: node }, { path: npm }]) => ({
    node,
    npm,
    env: {
      ...settings.env,
      PATH: [dirname(node), settings.env.PATH].filter(Boolean).join(delimiter),
      ORQ_NODE: node,
      ORQ_NPM_BIN: npm,
      ORQ_SQLITE_PRONTO: Either.getOrUndefined(Either.try(() => dependencyOf(ownCommand()[1], "better-sqlite3"))),
    },
  }))
