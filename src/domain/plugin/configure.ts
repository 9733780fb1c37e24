import * as Either from "effect/Either"
import { getStaticTOMLValue } from "toml-eslint-parser"
import { type OrqError, problem } from "../errors.ts"
import { quoted } from "../text.ts"
import {
  type Action,
  defaultRows,
  keyCommands,
  keysFor,
  ownerOfKey,
  type Panel,
  panels,
  rowsOf,
  showsToken,
} from "./herdr-config.ts"
import { arrayAt, parseToml, type Toml, tablesOf } from "./toml.ts"
import { addEntry, appendElement, appendTable, marksAbove, removeElement, removeTable } from "./toml-edits.ts"

/** A config.toml, and what has been done to it so far. */
export interface Edited {
  readonly toml: Toml
  readonly changes: ReadonlyArray<string>
}

type Result = Either.Either<Edited, OrqError>
type ConfigEdit = (edited: Edited) => Result

/** An empty key leaves its action unbound. */
export type Keys = Readonly<Record<Action, string>>

const maxRows = 16
const mark = "# orq:"

const descriptions: ReadonlyArray<readonly [Action, string]> = [
  ["orq.popup-todos", "orq: ondas de todos os coordenadores"],
  ["orq.abrir-central", "orq: abrir a Central"],
]

const unsupported = (cause: string): Either.Either<never, OrqError> =>
  Either.left(problem("config_nao_suportada", cause))

const apply = ({ changes }: Edited, text: string, ...change: ReadonlyArray<string>): Result =>
  Either.match(parseToml(text), {
    onLeft: ({ message }) => unsupported(`depois da edição, o arquivo ${message}`),
    onRight: (toml) => Either.right({ toml, changes: [...changes, ...change] }),
  })

const inTurn = (toml: Toml, steps: ReadonlyArray<ConfigEdit>): Result =>
  steps.reduce<Result>((result, step) => Either.flatMap(result, step), Either.right({ toml, changes: [] }))

const rowsPath = ({ table }: Panel): ReadonlyArray<string> => [...table, "rows"]
const ourRow = ({ token }: Panel): string => `[{ token = "${token}" }]`

/** Setting `rows` replaces Herdr's own, so a file that has none gets those first. */
const createRows =
  (panel: Panel, defaultConfig: string): ConfigEdit =>
  (edited) => {
    if (rowsOf(edited.toml.value, panel) !== undefined) return Either.right(edited)
    const rows = defaultRows(defaultConfig, panel)
    if (rows === undefined) return unsupported(`\`herdr --default-config\` não traz ${rowsPath(panel).join(".")}`)
    return Either.flatMap(addEntry(edited.toml, panel.table, `rows = ${rows}`), (text) => apply(edited, text))
  }

const addRow =
  (panel: Panel): ConfigEdit =>
  (edited) => {
    const name = rowsPath(panel).join(".")
    const rows = arrayAt(edited.toml, rowsPath(panel))
    if (showsToken(edited.toml.value, panel)) return Either.right(edited)
    if (rows === undefined) return unsupported(`${name} não é uma lista`)
    if (rows.elements.length >= maxRows) {
      return unsupported(`${name} já tem as ${maxRows} linhas que o Herdr aceita; ponha "${panel.token}" numa delas`)
    }
    return apply(edited, appendElement(edited.toml, rows, ourRow(panel)), `${name}: + ${ourRow(panel)}`)
  }

const bind =
  (action: Action, description: string, key: string): ConfigEdit =>
  (edited) => {
    const { toml } = edited
    if (key === "" || keysFor(toml.value, action).length > 0) return Either.right(edited)
    const owner = ownerOfKey(toml.value, key)
    if (owner !== undefined) return Either.left(problem("tecla_ocupada", `a tecla ${key} já é de ${owner}`))
    const lines = [
      `${mark} \`orq plugin desconfigurar\` remove este bloco`,
      "[[keys.command]]",
      `key = ${quoted(key)}`,
      'type = "plugin_action"',
      `command = "${action}"`,
      `description = "${description}"`,
    ]
    return Either.flatMap(appendTable(toml, ["keys", "command"], lines), (text) =>
      apply(edited, text, `keys.command: ${key} → ${action}`),
    )
  }

export const needsDefaultRows = (toml: Toml): boolean => panels.some((panel) => rowsOf(toml.value, panel) === undefined)

/** Adds our sidebar rows and keys where they are missing. `defaultConfig` is what `herdr --default-config` prints. */
export const configure = (toml: Toml, keys: Keys, defaultConfig: string): Result =>
  inTurn(toml, [
    ...panels.flatMap((panel) => [createRows(panel, defaultConfig), addRow(panel)]),
    ...descriptions.map(([action, description]) => bind(action, description, keys[action])),
  ])

const removeRows =
  (panel: Panel): ConfigEdit =>
  (edited) => {
    const rows = arrayAt(edited.toml, rowsPath(panel))
    const ours = JSON.stringify([{ token: panel.token }])
    const row = rows?.elements.findLast((element) => JSON.stringify(getStaticTOMLValue(element)) === ours)
    if (!rows || !row) return Either.right(edited)
    const change = `${rowsPath(panel).join(".")}: - ${ourRow(panel)}`
    return Either.flatMap(apply(edited, removeElement(edited.toml, rows, row), change), removeRows(panel))
  }

const unbind: ConfigEdit = (edited) => {
  const { toml } = edited
  const commands = keyCommands(toml.value)
  const [ours] = tablesOf(toml).flatMap((table) => {
    const [group, name, index] = table.resolvedKey
    const binding = group === "keys" && name === "command" ? commands[Number(index)] : undefined
    const [first] = marksAbove(toml, table, mark)
    return first && binding?.command.startsWith("orq.") ? [{ table, first, ...binding }] : []
  })
  if (ours === undefined) return Either.right(edited)
  const change = `keys.command: - ${ours.keys.join(", ")} → ${ours.command}`
  return Either.flatMap(apply(edited, removeTable(toml, ours.first, ours.table), change), unbind)
}

/** Takes out only what `configure` puts in. Rows that it created from nothing stay, with Herdr's defaults. */
export const unconfigure = (toml: Toml): Result => inTurn(toml, [...panels.map(removeRows), unbind])
