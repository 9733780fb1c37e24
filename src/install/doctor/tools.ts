import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { runProcess } from "../../system/process.ts"
import { type HostSettings, Settings } from "../../system/settings.ts"
import { type FoundTool, findTool, toolVariable } from "../../system/tools.ts"
import { findNode, findNpm } from "../toolchain.ts"
import { fault, fine, type Item, warning } from "./item.ts"

export const checkedTools = ["herdr", "glab", "gh", "taiga", "git", "docker", "node", "npm"] as const
export type CheckedTool = (typeof checkedTools)[number]

/** What a process with these settings, running under `node`, would call. */
export const lookUp = (
  settings: HostSettings,
  tool: CheckedTool,
  node?: string,
): Either.Either<FoundTool, SourceFailure> =>
  tool === "node" ? findNode(settings, node) : tool === "npm" ? findNpm(settings, node) : findTool(settings, tool)

export const toolItems = (settings: HostSettings, used: ReadonlySet<CheckedTool>): ReadonlyArray<Item> =>
  checkedTools.map((tool) =>
    Either.match(lookUp(settings, tool), {
      onRight: ({ path, origin }) => ({ ...fine(`binario ${tool}`, path), origin }),
      onLeft: ({ message }) =>
        !used.has(tool)
          ? fine(`binario ${tool}`, "ausente, e nenhum projeto precisa dele")
          : (tool === "herdr" ? fault : warning)(
              `binario ${tool}`,
              message,
              `instale o ${tool} ou aponte ${tool === "node" ? "ORQ_NODE" : toolVariable(tool)} para ele no orq.env`,
            ),
    }),
  )

const minimums = [
  { tool: "herdr", minimum: "0.8.2", report: fault, need: "o plugin" },
  { tool: "git", minimum: "2.38.0", report: warning, need: "a limpeza" },
  { tool: "node", minimum: "20.19.0", report: fault, need: "o orq" },
] as const

/** A tool that is missing has its item already. */
export const versionItems: Effect.Effect<ReadonlyArray<Item>, never, Settings> = Effect.flatMap(Settings, (settings) =>
  Effect.forEach(
    minimums,
    ({ tool, minimum, report, need }) =>
      Effect.gen(function* () {
        const found = lookUp(settings, tool)
        if (Either.isLeft(found)) return []
        const { path } = found.right
        const name = `versao ${tool}`
        const version = yield* runProcess(path, ["--version"], { env: settings.env, timeout: "10 seconds" }).pipe(
          Effect.map(({ stdout }) => /\d+\.\d+\.\d+/.exec(stdout)?.[0]),
          Effect.orElseSucceed(() => undefined),
        )
        if (version === undefined)
          return [warning(name, `\`${path} --version\` não disse a versão`, `reinstale o ${tool}`)]
        return version.localeCompare(minimum, "en", { numeric: true }) >= 0
          ? [fine(name, version)]
          : [report(name, `${version}; ${need} precisa da ${minimum} ou mais nova`, `atualize o ${tool}`)]
      }),
    { concurrency: "unbounded" },
  ),
).pipe(Effect.map((items) => items.flat()))
