import * as Arr from "effect/Array"
import * as Predicate from "effect/Predicate"
import { defaultBindings, overlap } from "./keys.ts"
import type { Path } from "./toml.ts"

/** A panel of Herdr's sidebar, and the token of ours that it should show. */
export interface Panel {
  readonly table: ReadonlyArray<string>
  readonly token: string
}

export const agentsPanel: Panel = { table: ["ui", "sidebar", "agents"], token: "$orq" }
export const spacesPanel: Panel = { table: ["ui", "sidebar", "spaces"], token: "$orq_mrs" }
export const panels: ReadonlyArray<Panel> = [agentsPanel, spacesPanel]

export type Action = "orq.popup-todos" | "orq.abrir-central"

/** Only a few places of the file are read, and Herdr is the judge of its shape. */
const valueAt = (value: unknown, path: Path): unknown =>
  path.reduce((inner, part) => (Predicate.hasProperty(inner, part) ? inner[part] : undefined), value)

const listAt = (value: unknown, path: Path): ReadonlyArray<unknown> => Arr.ensure(valueAt(value, path) ?? [])

const entriesAt = (value: unknown, path: Path): ReadonlyArray<readonly [string, unknown]> => {
  const table = valueAt(value, path)
  return Predicate.isRecord(table) ? Object.entries(table) : []
}

const hasToken = (rows: unknown, token: string): boolean =>
  listAt(rows, [])
    .flat()
    .some((item) => item === token || valueAt(item, ["token"]) === token)

export const rowsOf = (config: unknown, { table }: Panel): unknown => valueAt(config, [...table, "rows"])

export const showsToken = (config: unknown, panel: Panel): boolean => hasToken(rowsOf(config, panel), panel.token)

/** The kinds of agent whose own rows replace the common ones and leave our token out. */
export const agentsHidingToken = (config: unknown): ReadonlyArray<string> =>
  entriesAt(config, [...agentsPanel.table, "rows_by_agent"])
    .filter(([, rows]) => !hasToken(rows, agentsPanel.token))
    .map(([agent]) => agent)

const keysAt = (value: unknown, path: Path): ReadonlyArray<string> =>
  listAt(value, path).filter(Predicate.isString).filter(Boolean)

export interface KeyCommand {
  readonly keys: ReadonlyArray<string>
  readonly command: string
  readonly isAction: boolean
}

export const keyCommands = (config: unknown): ReadonlyArray<KeyCommand> =>
  listAt(config, ["keys", "command"]).map((entry) => ({
    keys: keysAt(entry, ["key"]),
    command: String(valueAt(entry, ["command"])),
    isAction: valueAt(entry, ["type"]) === "plugin_action",
  }))

export const keysFor = (config: unknown, action: Action): ReadonlyArray<string> =>
  keyCommands(config).flatMap(({ keys, command, isAction }) => (isAction && command === action ? keys : []))

/** What the key does already, if anything. */
export const ownerOfKey = (config: unknown, key: string): string | undefined => {
  const own = new Map(entriesAt(config, ["keys"]))
  const bindings = [
    ...keyCommands(config).map(({ keys, command }) => ({ keys, owner: command })),
    ...Array.from(own, ([name, value]) => ({ keys: keysAt(value, []), owner: `keys.${name}` })),
    ...Array.from(defaultBindings, ([name, value]) => ({
      keys: own.has(name) ? [] : [value],
      owner: `${name} (padrão do Herdr)`,
    })),
  ]
  return bindings.find(({ keys }) => keys.some((taken) => overlap(taken, key)))?.owner
}

/** A panel's `rows`, as the commented output of `herdr --default-config` writes them. */
export const defaultRows = (defaultConfig: string, { table }: Panel): string | undefined =>
  defaultConfig
    .replace(/^# ?/gm, "")
    .split(`\n[${table.join(".")}]\n`)[1]
    ?.match(/^rows = (\[.*?\][\s,]*\])/ms)?.[1]
    ?.replace(/\s+/g, " ")

/** Herdr's default is to show none. */
export const showsToasts = (config: unknown): boolean =>
  (valueAt(config, ["ui", "toast", "delivery"]) ?? "off") !== "off"
