import { statSync } from "node:fs"
import { userInfo } from "node:os"
import { delimiter, isAbsolute, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Str from "effect/String"
import { failure, type SourceFailure } from "../domain/sources/source-failure.ts"
import { type ProcessOptions, type ProcessResult, runProcess } from "./process.ts"
import { replaceable } from "./replaceable.ts"
import { type HostSettings, type SettingName, Settings } from "./settings.ts"

export const toolNames = ["herdr", "glab", "gh", "taiga", "git", "docker", "npm", "op", "claude", "codex"] as const
export type ToolName = (typeof toolNames)[number]

export interface FoundTool {
  readonly path: string
  readonly origin: "variavel" | "orq.env" | "HERDR_BIN_PATH" | "diretorio" | "PATH"
}

/** Here `env` is laid over the process's own, and an undefined value removes a variable. */
export type RunOptions = Partial<ProcessOptions>

export const toolVariable = (tool: ToolName): SettingName => `ORQ_${Str.toUpperCase(tool)}_BIN`

export const isExecutable = (path: string): boolean =>
  isAbsolute(path) &&
  Either.getOrElse(
    Either.try(() => {
      const stats = statSync(path, { throwIfNoEntry: false })
      return stats?.isFile() === true && (stats.mode & 0o111) !== 0
    }),
    () => false,
  )

/** These come before `PATH`, so that a shell and a plugin action, which has the server's, agree where they can. */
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
  const firstIn = (candidates: ReadonlyArray<string>): string | undefined =>
    candidates.map((directory) => join(directory, tool)).find(isExecutable)
  const usual = firstIn(directories)
  if (usual) return Either.right({ path: usual, origin: "diretorio" })
  // `isExecutable` passes over relative entries, which would run whatever the current directory holds.
  const onPath = firstIn(settings.env.PATH?.split(delimiter) ?? [])
  if (onPath) return Either.right({ path: onPath, origin: "PATH" })
  const tried = `${directories.join(", ")} e o PATH`
  return Either.left(failure("ferramenta_ausente", `${tool} não encontrado (defina ${variable}); tentei ${tried}`))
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
}) {
  static override readonly DefaultWithoutDependencies = replaceable(this, super.DefaultWithoutDependencies)
}
