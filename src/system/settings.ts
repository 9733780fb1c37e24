import { readFileSync } from "node:fs"
import { isAbsolute, join, resolve } from "node:path"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type OrqError, problem } from "../domain/errors.ts"
import { parseEnvFile } from "./env-file.ts"

export type Variables = Readonly<Record<string, string | undefined>>

/** The process's variables. Tests provide their own. */
export class Environment extends Context.Reference<Environment>()("Environment", {
  defaultValue: (): Variables => process.env,
}) {}

export type SettingName = `ORQ_${string}`
export type SettingOrigin = "processo" | "orq.env" | "padrão"

export interface HostSettings {
  /** What child processes inherit; `orq.env` is not part of it. */
  readonly env: Variables
  readonly home: string | undefined
  /** Herdr's own configuration directory, which holds its socket and `config.toml`. */
  readonly herdrDir: string | undefined
  /** The plugin's configuration directory, which holds `orq.env`. */
  readonly configDir: string | undefined
  readonly envFile: string | undefined
  /** The process wins over `orq.env`; an empty value counts as unset. */
  readonly value: (name: SettingName) => string | undefined
  readonly origin: (name: SettingName) => SettingOrigin
  readonly isOn: (name: SettingName, byDefault: boolean) => boolean
  readonly stateDir: Either.Either<string, OrqError>
  readonly workRoot: Either.Either<string, OrqError>
  readonly tmpRoot: Either.Either<string, OrqError>
}

const off = new Set(["0", "false", "nao", "não", "off", "desligada", "desligado"])

const absolute = (path: string | undefined): string | undefined => (path && isAbsolute(path) ? path : undefined)

const under = (base: string | undefined, path: string): string | undefined => base && join(base, path)

const readEnvFile = (path: string | undefined): ReadonlyMap<string, string> =>
  parseEnvFile(
    path === undefined
      ? ""
      : Either.getOrElse(
          Either.try(() => readFileSync(path, "utf8")),
          () => "",
        ),
  )

const root = (name: SettingName, path: string | undefined): Either.Either<string, OrqError> => {
  if (path === undefined) return Either.left(problem("sem_home", `sem HOME, não há um padrão para ${name}`))
  return isAbsolute(path) && resolve(path) !== "/"
    ? Either.right(resolve(path))
    : Either.left(problem("raiz_invalida", `${name}=${path} não serve de raiz`))
}

/** The settings that a process with these variables would have. */
export const settingsFrom = (env: Variables): HostSettings => {
  const home = env.HOME || undefined
  const herdrDir = under(absolute(env.XDG_CONFIG_HOME) ?? under(home, ".config"), "herdr")
  const configDir = env.HERDR_PLUGIN_CONFIG_DIR || under(herdrDir, "plugins/config/orq")
  const envFile = under(configDir, "orq.env")
  const file = readEnvFile(envFile)
  const value = (name: SettingName): string | undefined => env[name] || file.get(name) || undefined
  const stateDir = value("ORQ_STATE_DIR") ?? under(absolute(env.XDG_STATE_HOME) ?? under(home, ".local/state"), "orq")

  return {
    env,
    home,
    herdrDir,
    configDir,
    envFile,
    value,
    origin: (name) => (env[name] ? "processo" : file.get(name) ? "orq.env" : "padrão"),
    isOn: (name, byDefault) => {
      const setting = value(name)?.trim().toLowerCase()
      return setting ? !off.has(setting) : byDefault
    },
    stateDir:
      stateDir === undefined
        ? Either.left(problem("estado_indisponivel", "sem HOME, não há diretório de estado", "defina ORQ_STATE_DIR"))
        : Either.right(resolve(stateDir)),
    workRoot: root("ORQ_TRABALHO_DIR", value("ORQ_TRABALHO_DIR") ?? under(home, "tmp/orquestrador")),
    tmpRoot: root("ORQ_TMP_DIR", value("ORQ_TMP_DIR") ?? "/tmp/orq"),
  }
}

export class Settings extends Effect.Service<Settings>()("Settings", {
  effect: Effect.map(Environment, settingsFrom),
}) {}
