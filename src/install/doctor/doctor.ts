import { existsSync } from "node:fs"
import * as Effect from "effect/Effect"
import type { Herdr } from "../../adapters/herdr/herdr.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import {
  type Action,
  agentsHidingToken,
  agentsPanel,
  keysFor,
  type Panel,
  showsToasts,
  showsToken,
  spacesPanel,
} from "../../domain/plugin/herdr-config.ts"
import { isGo } from "../../domain/plugin/upgrade.ts"
import { type SourceHealth, SourceName } from "../../domain/sources/observation.ts"
import { shellWord } from "../../domain/text.ts"
import { Database } from "../../store/db/database.ts"
import { readVersions } from "../../store/db/migration-tracks.ts"
import { readSnapshot } from "../../store/snapshot.ts"
import { type HostSettings, Settings } from "../../system/settings.ts"
import { configPath, readConfig } from "../config-file.ts"
import {
  centralOffer,
  isCentralAutomatic,
  type SkillCopy,
  skillCopies,
  skillOffer,
  toastsOff,
  turnToastsOn,
} from "../extras.ts"
import { launcherOf, registeredPlugin } from "../herdr-plugin.ts"
import { probe } from "../probe.ts"
import { daemonItems } from "./daemon.ts"
import { fault, fine, type Item, warning } from "./item.ts"
import { toolItems, versionItems } from "./tools.ts"
import { readUsage, type ToolUsage } from "./usage.ts"

type Items<R = never> = Effect.Effect<ReadonlyArray<Item>, never, R | Settings>

const configure = "rode `orq plugin configurar`"

const asFault =
  (name: string) =>
  ({ message, recovery }: OrqError): Effect.Effect<ReadonlyArray<Item>> =>
    Effect.succeed([fault(name, message, recovery ?? "resolva a causa e repita")])

const envFileItem = ({ envFile }: HostSettings): Item =>
  envFile === undefined
    ? warning("orq.env", "não há um diretório de configuração", "defina HOME ou XDG_CONFIG_HOME")
    : fine("orq.env", existsSync(envFile) ? envFile : `${envFile} (não existe; valem os padrões)`)

const pluginItem: Effect.Effect<Item, never, Herdr | Settings> = Effect.gen(function* () {
  const plugin = yield* registeredPlugin
  const install = "rode `herdr plugin install <dono>/<repo>/plugin`, ou `herdr plugin link <clone>/plugin`"
  if (plugin === undefined) return fault("plugin", "não está registrado no Herdr", install)
  if (!plugin.enabled) return fault("plugin", `está desabilitado (${plugin.root})`, "rode `herdr plugin enable orq`")
  return yield* Effect.match(probe([launcherOf(plugin)]), {
    onFailure: ({ message }) =>
      fault("plugin", `o bin/orq não roda: ${message}`, `rode \`sh ${shellWord(plugin.root)}/build.sh\``),
    onSuccess: (report) =>
      isGo(report) ? warning("plugin", `${plugin.root} é o do orq em Go`, install) : fine("plugin", plugin.root),
  })
}).pipe(
  Effect.catchAll(({ message }) => Effect.succeed(fault("plugin", message, "confira se `herdr plugin list` funciona"))),
)

const configItems = (chosen: string | undefined): Items =>
  Effect.gen(function* () {
    const path = yield* configPath(yield* Settings, chosen)
    const { bytes, toml } = yield* readConfig(path)
    if (bytes === undefined) return yield* problem("config_invalida", `${path} não existe`, configure)
    const sidebar = (name: string, panel: Panel): Item => {
      const rows = `${panel.table.join(".")}.rows`
      return showsToken(toml.value, panel)
        ? fine(name, `${panel.token} em ${rows}`)
        : fault(name, `falta ${panel.token} em ${rows}`, configure)
    }
    const binding = (action: Action, report: typeof fault): Item => {
      const name = action.replace("orq.", "tecla ")
      const keys = keysFor(toml.value, action)
      return keys.length > 0 ? fine(name, keys.join(", ")) : report(name, `nenhuma tecla chama ${action}`, configure)
    }
    return [
      sidebar("sidebar agentes", agentsPanel),
      sidebar("sidebar espaços", spacesPanel),
      binding("orq.popup-todos", fault),
      binding("orq.abrir-central", warning),
      showsToasts(toml.value) ? fine("toasts", "ligados") : warning("toasts", toastsOff, turnToastsOn(path)),
      ...agentsHidingToken(toml.value).map((agent) =>
        warning(
          "sidebar",
          `rows_by_agent.${agent} esconde o $orq`,
          `acrescente ["$orq"] às linhas de ${agent} em ${path}`,
        ),
      ),
    ]
  }).pipe(Effect.catchAll(asFault("config")))

/** Doing without these is no fault, so each is only offered. */
const extraItems: Items = Effect.gen(function* () {
  const copies = yield* skillCopies
  const filesThatAre = (wanted: SkillCopy["state"]): string =>
    copies
      .filter(({ state }) => state === wanted)
      .map(({ file }) => file)
      .join(", ")
  return [
    filesThatAre("different")
      ? warning("skill", `${filesThatAre("different")} não é a desta versão`, `rode \`orq plugin configurar --skill\``)
      : fine("skill", filesThatAre("current") || `não instalada; ${skillOffer}`),
    fine("central automática", isCentralAutomatic(yield* Settings) ? "ligada" : `desligada; ${centralOffer}`),
  ]
})

const sourceItem = (source: SourceName, { error, updatedAt }: SourceHealth, { sources }: ToolUsage): Item => {
  const name = `fonte ${source}`
  const refresh = `\`orq atualizar --fonte ${source} --forcar\``
  if (!sources[source]) return fine(name, "não há o que consultar")
  if (error) return warning(name, `${error.code}: ${error.message}`, `resolva a causa e rode ${refresh}`)
  return updatedAt
    ? fine(name, `atualizada em ${updatedAt}`)
    : warning(name, "ainda não trouxe um valor", `havendo o que consultar, rode ${refresh}`)
}

const databaseItems = (usage: ToolUsage): Items =>
  Effect.gen(function* () {
    const { path, read, ensureWritable } = yield* Database
    const [{ central, ext }, { sources }] = yield* read(
      Effect.all([readVersions, readSnapshot({ includeClosed: false })]),
    )
    const detail = `${path} (schema ${central.version}, ext ${ext.version})`
    const database = yield* Effect.match(ensureWritable, {
      onSuccess: () => fine("banco", detail),
      onFailure: ({ message, recovery = "resolva a causa e repita" }) =>
        warning("banco", `${detail}: ${message}`, recovery),
    })
    return [database, ...SourceName.literals.map((source) => sourceItem(source, sources[source], usage))]
  }).pipe(Effect.provide(Database.Default), Effect.catchAll(asFault("banco")))

/** Every check, in the order of the report. None can fail the others. */
export const examine = (config: string | undefined): Items<Herdr> =>
  Effect.gen(function* () {
    const settings = yield* Settings
    const usage = yield* readUsage
    const ofHerdr = usage.tools.has("herdr") || config ? [pluginItem, configItems(config), extraItems] : []
    const groups = yield* Effect.all([versionItems, daemonItems(usage.tools), ...ofHerdr, databaseItems(usage)], {
      concurrency: "unbounded",
    })
    return [envFileItem(settings), ...toolItems(settings, usage.tools), ...groups.flat()]
  })
