import { statSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { OrqError } from "../../domain/errors.ts"
import { short } from "../../domain/plugin/upgrade.ts"
import { isSameCommit } from "../../domain/plugin/version-report.ts"
import { build } from "../../system/build.ts"
import { findDaemon, foreignDaemon } from "../../system/daemon-lock.ts"
import { resolveLinks } from "../../system/links.ts"
import type { Holder, Stranger } from "../../system/pid-lock.ts"
import { environmentOf, startedAt } from "../../system/procfs.ts"
import { type HostSettings, type SettingName, Settings, settingsFrom, type Variables } from "../../system/settings.ts"
import { probeDaemon } from "../probe.ts"
import { fault, fine, type Item, warning } from "./item.ts"
import { type CheckedTool, checkedTools, lookUp } from "./tools.ts"

const restart = "`orq daemon parar && orq daemon --detach`"
const useEnvFile = `ponha os valores no orq.env, tire-os do ambiente e rode ${restart}`

const daemonItem = (stateDir: string, found: Holder | Stranger | undefined): Effect.Effect<Item, never, Settings> =>
  Effect.gen(function* () {
    if (found === undefined) return fault("daemon", `não está no ar em ${stateDir}`, "rode `orq daemon --detach`")
    if (found._tag === "Stranger")
      return warning("daemon", foreignDaemon(found).message, "confira quem segura o daemon.lock")
    const up = `no ar (pid ${found.pid})`
    if (found.script === undefined) return warning("daemon", `${up}, mas é o do orq em Go`, `troque-o com ${restart}`)
    const commit = (yield* Effect.orElseSucceed(probeDaemon(stateDir, found), () => undefined))?.commit
    return commit && build.commit && !isSameCommit(commit, build.commit)
      ? warning("daemon", `${up} em ${short(commit)}, e este orq está em ${short(build.commit)}`, "rode `orq upgrade`")
      : fine("daemon", up)
  })

const locating = ["HOME", "USER", "HERDR_BIN_PATH", "HERDR_PLUGIN_CONFIG_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME"]

const only = (env: Variables, wanted: (name: string) => boolean): Variables =>
  Object.fromEntries(Object.entries(env).filter(([name]) => wanted(name)))

/** The daemon's settings: its own if it is confirmed, or else those of one that only orq.env would configure. */
interface DaemonSide {
  readonly settings: HostSettings
  readonly confirmed: Holder | undefined
}

const daemonSide = (shell: HostSettings, found: Holder | Stranger | undefined): DaemonSide => {
  const env = found?._tag === "Holder" ? environmentOf(found.pid) : undefined
  return env && found?._tag === "Holder"
    ? {
        settings: settingsFrom(
          only(env, (name) => name.startsWith("ORQ_") || name === "PATH" || locating.includes(name)),
        ),
        confirmed: found,
      }
    : { settings: settingsFrom(only(shell.env, (name) => locating.includes(name))), confirmed: undefined }
}

const toolsItem = (shell: HostSettings, { settings, confirmed }: DaemonSide, used: ReadonlySet<CheckedTool>): Item => {
  const node = confirmed?.script === undefined ? undefined : confirmed.executable
  const paths = checkedTools
    .filter((tool) => used.has(tool))
    .map((tool) => ({
      tool,
      here: Either.getOrUndefined(lookUp(shell, tool))?.path,
      there: Either.getOrUndefined(lookUp(settings, tool, node))?.path,
    }))
  // Herdr hands its plugins the file behind the link that Homebrew or Nix put on the shell's path.
  const differing = paths.filter(({ here, there }) => (here && resolveLinks(here)) !== (there && resolveLinks(there)))
  const missing = paths.filter(({ here, there }) => !here && !there).map(({ tool }) => tool)
  const findings = [
    ...(confirmed
      ? []
      : [["simulação, só com o orq.env: o daemon em execução não foi conferido", "suba o daemon e repita"]]),
    ...differing.map(({ tool, here, there }) => [
      `${tool}: ${there ?? "ausente"} no daemon, ${here ?? "ausente"} no shell`,
      useEnvFile,
    ]),
    ...(missing.length > 0 ? [[`nenhum dos dois acha ${missing.join(", ")}`, "instale-as"]] : []),
  ]
  return findings.length === 0
    ? fine("daemon e shell", "os dois usam as mesmas ferramentas")
    : warning(
        "daemon e shell",
        findings.map(([detail]) => detail).join("; "),
        [...new Set(findings.map(([, fix]) => fix))].join("; "),
      )
}

const shown = (path: Either.Either<string, OrqError>): string => Either.getOrElse(path, ({ message }) => message)

const roots: ReadonlyArray<readonly [SettingName, (settings: HostSettings) => string]> = [
  ["ORQ_STATE_DIR", ({ stateDir }) => shown(stateDir)],
  ["ORQ_TRABALHO_DIR", ({ workRoot }) => shown(workRoot)],
  ["ORQ_TMP_DIR", ({ tmpRoot }) => shown(tmpRoot)],
  ["ORQ_LIMPEZA_AUTOMATICA", ({ isOn }) => (isOn("ORQ_LIMPEZA_AUTOMATICA", true) ? "ligada" : "desligada")],
]

const rootItems = (shell: HostSettings, daemon: HostSettings): ReadonlyArray<Item> => {
  const items = roots.map(([name, effective]) => {
    const side = (settings: HostSettings): string => `${effective(settings)} (${settings.origin(name)})`
    const detail = `daemon: ${side(daemon)}; shell: ${side(shell)}`
    return effective(daemon) === effective(shell)
      ? fine(`raiz ${name}`, detail)
      : warning(`raiz ${name}`, detail, useEnvFile)
  })
  return items.every(({ state }) => state === "ok")
    ? items
    : [...items, warning("raízes", "o daemon e o coordenador precisam das mesmas raízes", useEnvFile)]
}

const staleEnvFile = ({ settings: { envFile }, confirmed }: DaemonSide): ReadonlyArray<Item> => {
  const savedAt = Either.getOrElse(
    Either.try(() => statSync(envFile ?? "").mtimeMs),
    () => 0,
  )
  return confirmed && savedAt > startedAt(confirmed)
    ? [warning("orq.env e daemon", "o orq.env mudou depois que o daemon subiu", `rode ${restart}`)]
    : []
}

const settingItems = ({ faults, warnings }: HostSettings): ReadonlyArray<Item> => [
  ...faults.map(({ message, recovery = "" }) => fault("configuração", message, recovery)),
  ...warnings.map((message) => warning("configuração", message, "corrija o nome, ou apague a linha")),
]

/** The daemon, and whether it and this shell agree on tools and directories. */
export const daemonItems = (used: ReadonlySet<CheckedTool>): Effect.Effect<ReadonlyArray<Item>, never, Settings> =>
  Effect.gen(function* () {
    const shell = yield* Settings
    const { item, found } = yield* Effect.gen(function* () {
      const stateDir = yield* shell.stateDir
      const holder = yield* findDaemon(stateDir)
      return { item: yield* daemonItem(stateDir, holder), found: holder }
    }).pipe(
      Effect.catchAll(({ message, recovery = "" }) =>
        Effect.succeed({ item: fault("estado", message, recovery), found: undefined }),
      ),
    )
    const side = daemonSide(shell, found)
    return [
      ...settingItems(shell),
      item,
      toolsItem(shell, side, used),
      ...rootItems(shell, side.settings),
      ...staleEnvFile(side),
    ]
  })
