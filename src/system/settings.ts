import { isAbsolute, join, resolve } from "node:path"
import * as Arr from "effect/Array"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type OrqError, type Parsed, problem } from "../domain/errors.ts"
import { readEnvFile } from "./env-file.ts"
import { defaultTmpRoot } from "./roots.ts"
import { isSettingName, misspelling, type SettingName, settingTable, switchedOn } from "./setting-table.ts"

export type Variables = Readonly<Record<string, string | undefined>>

/** The process's variables. Tests provide their own. */
export class Environment extends Context.Reference<Environment>()("Environment", {
  defaultValue: (): Variables => process.env,
}) {}

export type { SettingName }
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
  /** Every line of `orq.env`. People keep other programs' tokens there too, and an agent can read them. */
  readonly fileVariables: Variables
  /** The process wins over `orq.env`; an empty value counts as unset. */
  readonly value: (name: SettingName) => string | undefined
  readonly origin: (name: SettingName) => SettingOrigin
  readonly isOn: (name: SettingName, byDefault: boolean) => boolean
  readonly stateDir: Either.Either<string, OrqError>
  readonly workRoot: Either.Either<string, OrqError>
  readonly tmpRoot: Either.Either<string, OrqError>
  /** The values, and the lines of `orq.env`, that orq does not understand. */
  readonly faults: ReadonlyArray<OrqError>
  /** About the names in `orq.env` that look like settings and are not. */
  readonly warnings: ReadonlyArray<string>
}

const absolute = (path: string | undefined): string | undefined => (path && isAbsolute(path) ? path : undefined)

const under = (base: string | undefined, path: string): string | undefined => base && join(base, path)

const root = (name: SettingName, path: string | undefined): Either.Either<string, OrqError> => {
  if (path === undefined) return Either.left(problem("sem_home", `sem HOME, não há um padrão para ${name}`))
  return isAbsolute(path) && resolve(path) !== "/"
    ? Either.right(resolve(path))
    : Either.left(problem("raiz_invalida", `${name}=${path} não serve de raiz`))
}

interface Reading {
  readonly origin: SettingOrigin
  readonly typed: string
  readonly value: Parsed<string>
}

/** `place` is the file and line of a value from `orq.env`. */
const readSetting = (name: SettingName, typed: string, home: string | undefined, place?: string): Reading => ({
  origin: place ? "orq.env" : "processo",
  typed,
  value: Either.mapLeft(settingTable[name](typed, { home, inFile: place !== undefined }), ({ message, recovery }) =>
    problem("uso", `${place ? `${place}: ` : ""}${name}: ${message}`, recovery ?? "corrija o valor, ou tire-o"),
  ),
})

/** The settings that a process with these variables would have. */
export const settingsFrom = (env: Variables): HostSettings => {
  const home = env.HOME || undefined
  const herdrDir = under(absolute(env.XDG_CONFIG_HOME) ?? under(home, ".config"), "herdr")
  const configDir = env.HERDR_PLUGIN_CONFIG_DIR || under(herdrDir, "plugins/config/orq")
  const envFile = under(configDir, "orq.env")
  const file = readEnvFile(envFile)
  const readings = new Map<SettingName, Reading>()
  const inherited = { ...env }
  for (const name of Object.keys(settingTable).filter(isSettingName)) {
    const [own, line] = [env[name], file.assignments.get(name)]
    if (own?.trim()) {
      const reading = readSetting(name, own, home)
      readings.set(name, reading)
      // A child in another directory must take a relative path for the same place.
      inherited[name] = Either.getOrElse(reading.value, () => own)
    } else if (line?.value) {
      readings.set(name, readSetting(name, line.value, home, line.place))
    }
  }
  const value = (name: SettingName): string | undefined => {
    const reading = readings.get(name)
    // A faulty value stays as typed, so that nothing takes it for unset and acts on the default.
    return reading && Either.getOrElse(reading.value, () => reading.typed)
  }
  const defaultStateDir = under(absolute(env.XDG_STATE_HOME) ?? under(home, ".local/state"), "orq")
  const stateDir =
    readings.get("ORQ_STATE_DIR")?.value ??
    (defaultStateDir === undefined
      ? Either.left(problem("estado_indisponivel", "sem HOME, não há diretório de estado", "defina ORQ_STATE_DIR"))
      : Either.right(resolve(defaultStateDir)))

  return {
    env: inherited,
    home,
    herdrDir,
    configDir,
    envFile,
    fileVariables: Object.fromEntries(Array.from(file.assignments, ([name, line]) => [name, line.value])),
    value,
    origin: (name) => readings.get(name)?.origin ?? "padrão",
    isOn: (name, byDefault) => (readings.has(name) ? value(name) === switchedOn : byDefault),
    faults: [...file.faults, ...Arr.getLefts(Array.from(readings.values(), (reading) => reading.value))],
    warnings: [...file.assignments].flatMap(([name, { place }]) =>
      Arr.fromNullable(misspelling(name)).map((warning) => `${place}: ${warning}`),
    ),
    stateDir,
    workRoot: root("ORQ_TRABALHO_DIR", value("ORQ_TRABALHO_DIR") ?? under(home, "tmp/orquestrador")),
    tmpRoot: root("ORQ_TMP_DIR", value("ORQ_TMP_DIR") ?? Either.getOrUndefined(Either.map(stateDir, defaultTmpRoot))),
  }
}

export class Settings extends Effect.Service<Settings>()("Settings", {
  effect: Effect.map(Environment, settingsFrom),
}) {}
