import { statSync } from "node:fs"
import { userInfo } from "node:os"
import { isAbsolute, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { failure, type SourceFailure } from "../domain/sources/source-failure.ts"
import { type ProcessOptions, type ProcessResult, runProcess } from "./process.ts"
import { type HostSettings, type SettingName, Settings } from "./settings.ts"

export const toolNames = ["herdr", "glab", "gh", "taiga", "git", "docker", "npm", "op", "claude", "codex"] as const
export type ToolName = (typeof toolNames)[number]

export interface FoundTool {
  readonly path: string
  readonly origin: "variavel" | "orq.env" | "HERDR_BIN_PATH" | "diretorio"
}

/** Here `env` is laid over the process's own, and an undefined value removes a variable. */
export type RunOptions = Partial<ProcessOptions>

export const toolVariable = (tool: ToolName): SettingName => `ORQ_${tool.toUpperCase()}_BIN`

export const isExecutable = (path: string): boolean =>
  isAbsolute(path) &&
  Either.getOrElse(
    Either.try(() => {
      const stats = statSync(path, { throwIfNoEntry: false })
      return stats?.isFile() === true && (stats.mode & 0o111) !== 0
    }),
    () => false,
  )

/** `PATH` is not consulted: a pane or a plugin action has the server's, not the person's. */
const searchDirectories = ({ home, env }: HostSettings): ReadonlyArray<string> => {
  const user = env.USER || Either.getOrUndefined(Either.try(() => userInfo().username))
  return [
    ...(home ? [".local/bin", "go/bin", "bin", ".nix-profile/bin"].map((path) => join(home, path)) : []),
    ...(user ? [`/etc/profiles/per-user/${user}/bin`] : []),
    "/nix/var/nix/profiles/default/bin",
    "/run/current-system/sw/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    "/opt/homebrew/bin",
    "/usr/local/bin",
    "/usr/bin",
    "/bin",
  ]
}

export const findTool = (settings: HostSettings, tool: ToolName): Either.Either<FoundTool, SourceFailure> => {
  const variable = toolVariable(tool)
  const chosen = settings.value(variable)
  if (chosen !== undefined) {
    return isExecutable(chosen)
      ? Either.right({ path: chosen, origin: settings.origin(variable) === "orq.env" ? "orq.env" : "variavel" })
      : Either.left(failure("ferramenta_ausente", `${variable}=${chosen} não é o caminho absoluto de um executável`))
  }
  const fromHerdr = tool === "herdr" ? settings.env.HERDR_BIN_PATH : undefined
  if (fromHerdr && isExecutable(fromHerdr)) return Either.right({ path: fromHerdr, origin: "HERDR_BIN_PATH" })

  const directories = searchDirectories(settings)
  const path = directories.map((directory) => join(directory, tool)).find(isExecutable)
  return path === undefined
    ? Either.left(
        failure("ferramenta_ausente", `${tool} não encontrado (defina ${variable}); tentei ${directories.join(", ")}`),
      )
    : Either.right({ path, origin: "diretorio" })
}

/** Finds and runs outside programs. The lookup is repeated on every call, so a tool installed later is seen. */
export class Tools extends Effect.Service<Tools>()("Tools", {
  effect: Effect.map(Settings, (settings) => {
    const find = (tool: ToolName): Effect.Effect<FoundTool, SourceFailure> =>
      Effect.suspend(() => findTool(settings, tool))

    const run = (
      tool: ToolName,
      args: ReadonlyArray<string>,
      options: RunOptions = {},
    ): Effect.Effect<ProcessResult, SourceFailure> =>
      Effect.flatMap(find(tool), ({ path }) =>
        runProcess(path, args, { ...options, env: { ...settings.env, ...options.env } }),
      )

    return { find, run }
  }),
  dependencies: [Settings.Default],
}) {}
