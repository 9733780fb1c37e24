import * as Arr from "effect/Array"
import * as Order from "effect/Order"
import * as Schema from "effect/Schema"
import { key, NullableString, Strings } from "../schema.ts"
import { excerpt, shellWord } from "../text.ts"

const PaneReport = Schema.Struct({
  coordinator: key("coordenador", Schema.String),
  paneId: key("pane_id", Schema.String),
  action: key("acao", Schema.Literal("criado", "mantido", "relancado", "ocupado", "fechado")),
  detail: key("detalhe", NullableString),
})
export type PaneReport = typeof PaneReport.Type

export const CentralReport = Schema.Struct({
  workspace: Schema.String,
  workspaceId: key("workspace_id", NullableString),
  created: key("criado", Schema.Boolean),
  focused: key("focado", Schema.Boolean),
  panes: Schema.Array(PaneReport),
  warnings: key("avisos", Strings),
})
export type CentralReport = typeof CentralReport.Type

const labelPrefix = "orq · "

export const ownLabel = (name: string): string => labelPrefix + name

/** Undefined for a pane that is not the Central's. */
export const coordinatorOfLabel = (label: string | undefined): string | undefined =>
  label?.startsWith(labelPrefix) ? label.slice(labelPrefix.length) : undefined

const idDigits = "123456789ABCDEFGHJKMNPQRSTVWXYZ0"

/** Herdr numbers a workspace's panes as it creates them. No move changes that, so the order survives any crash. */
export const creationOrder: Order.Order<string> = Order.combineAll([
  Order.mapInput(Order.number, (id: string) => id.length),
  Order.mapInput(Order.array(Order.number), (id: string) => Array.from(id, (digit) => idDigits.indexOf(digit))),
  Order.string,
])

export interface Foreground {
  /** The process that the pane was opened with is the one in front. */
  readonly isFirstProcess: boolean
  /** Each process's argv; empty when Herdr cannot tell. */
  readonly processes: ReadonlyArray<ReadonlyArray<string>>
}

export type Occupant = { readonly _tag: "Tui" | "Shell" } | { readonly _tag: "Other"; readonly description: string }

/** A name that starts with a dash would be read as a flag. */
const tuiArguments = (coordinator: string): ReadonlyArray<string> =>
  coordinator.startsWith("-") ? ["tui", `--coord=${coordinator}`] : ["tui", "--coord", coordinator]

/** The state directory goes in the line itself, because a pane loses its variables when Herdr restarts. */
export const launchLine = (program: ReadonlyArray<string>, stateDir: string, coordinator: string): string =>
  `ORQ_STATE_DIR=${[stateDir, ...program, ...tuiArguments(coordinator)].map(shellWord).join(" ")}`

/** After `exec ssh` or `exec claude` the first process is still in front, but is nothing to type a command into. */
const shellProgram = /(^-?|\/)((a|ba|c|da|elvi|fi|k|mk|o|pw|tc|xon|y|ya|z)?sh|nu)$/

export const occupantOf = (coordinator: string, { isFirstProcess, processes }: Foreground): Occupant => {
  const expected = tuiArguments(coordinator)
  const isTui = (argv: ReadonlyArray<string>): boolean =>
    expected.every((word, at) => argv.at(at - expected.length) === word)
  const isShell = (argv: ReadonlyArray<string>): boolean => shellProgram.test(argv[0] ?? "")
  if (processes.some(isTui)) return { _tag: "Tui" }
  if (isFirstProcess && processes.some(isShell)) return { _tag: "Shell" }
  return { _tag: "Other", description: excerpt(processes[0]?.join(" ") || "processo desconhecido", 120) }
}

export interface CentralPane {
  readonly id: string
  readonly coordinator: string
  readonly occupant: Occupant
}

export interface PanePlan {
  /** Coordinators that have no pane yet. */
  readonly missing: ReadonlyArray<string>
  readonly existing: ReadonlyArray<PaneReport>
}

/** What becomes of each pane, given the coordinators that have an open wave. A second pane for one is surplus. */
export const planPanes = (wanted: ReadonlyArray<string>, panes: ReadonlyArray<CentralPane>): PanePlan => {
  const oldestFirst = Arr.sortWith(panes, ({ id }) => id, creationOrder)
  const paneOf = (name: string): CentralPane | undefined => oldestFirst.find(({ coordinator }) => coordinator === name)
  const decide = (pane: CentralPane): Pick<PaneReport, "action" | "detail"> => {
    if (pane.occupant._tag === "Other") return { action: "ocupado", detail: pane.occupant.description }
    if (!wanted.includes(pane.coordinator) || paneOf(pane.coordinator) !== pane)
      return { action: "fechado", detail: null }
    return { action: pane.occupant._tag === "Tui" ? "mantido" : "relancado", detail: null }
  }
  return {
    missing: wanted.filter((name) => paneOf(name) === undefined),
    existing: oldestFirst.map((pane) => ({ coordinator: pane.coordinator, paneId: pane.id, ...decide(pane) })),
  }
}

/** Coordinators with an open wave first, then by name. */
export const inReportOrder = (
  wanted: ReadonlyArray<string>,
  panes: ReadonlyArray<PaneReport>,
): ReadonlyArray<PaneReport> =>
  Arr.sortWith(
    panes,
    ({ coordinator }) => [!wanted.includes(coordinator), coordinator] as const,
    Order.tuple(Order.boolean, Order.string),
  )
