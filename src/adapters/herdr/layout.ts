import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Foreground } from "../../domain/herdr/central.ts"
import type { Direction, Layout, Resize } from "../../domain/herdr/grid.ts"
import { key, maybe } from "../../domain/schema.ts"
import { failure, type SourceFailure } from "../../domain/sources/source-failure.ts"
import { Herdr, type Params } from "./herdr.ts"

type Call<A> = Effect.Effect<A, SourceFailure, Herdr>

const ask = <A, I>(method: string, params: Params, result: Schema.Schema<A, I>): Call<A> =>
  Effect.flatMap(Herdr, (herdr) => herdr.request(method, params, result))

const tell = (method: string, params: Params): Call<void> => Effect.asVoid(ask(method, params, Schema.Unknown))

const Workspace = Schema.Struct({
  id: key("workspace_id", Schema.String),
  label: maybe(Schema.String),
  activeTabId: key("active_tab_id", Schema.String),
})
export type Workspace = typeof Workspace.Type

const Pane = Schema.Struct({
  id: key("pane_id", Schema.String),
  tabId: key("tab_id", Schema.String),
  label: maybe(Schema.String),
  focused: Schema.Boolean,
})
export type Pane = typeof Pane.Type

/** Where a new pane's shell starts. */
export interface Shell {
  readonly cwd: string | undefined
  readonly env: Readonly<Record<string, string>>
}

export const listWorkspaces: Call<ReadonlyArray<Workspace>> = Effect.map(
  ask("workspace.list", {}, Schema.Struct({ workspaces: Schema.Array(Workspace) })),
  ({ workspaces }) => workspaces,
)

export const createWorkspace = (label: string, shell: Shell): Call<Workspace> =>
  Effect.map(
    ask("workspace.create", { label, ...shell, focus: false }, Schema.Struct({ workspace: Workspace })),
    ({ workspace }) => workspace,
  )

export const renameWorkspace = (workspace_id: string, label: string): Call<void> =>
  tell("workspace.rename", { workspace_id, label })

export const focusWorkspace = (workspace_id: string): Call<void> => tell("workspace.focus", { workspace_id })

export const focusTab = (tab_id: string): Call<void> => tell("tab.focus", { tab_id })

export const listPanes = (workspace_id: string): Call<ReadonlyArray<Pane>> =>
  Effect.map(ask("pane.list", { workspace_id }, Schema.Struct({ panes: Schema.Array(Pane) })), ({ panes }) => panes)

export const renamePane = (pane_id: string, label: string): Call<void> => tell("pane.rename", { pane_id, label })

const ProcessInfo = Schema.Struct({
  process_info: Schema.Struct({
    shell_pid: maybe(Schema.Number),
    foreground_process_group_id: maybe(Schema.Number),
    foreground_processes: maybe(
      Schema.Array(Schema.Struct({ name: Schema.String, argv: maybe(Schema.Array(Schema.String)) })),
    ),
  }),
})

export const foregroundOf = (pane_id: string): Call<Foreground> =>
  Effect.map(ask("pane.process_info", { pane_id }, ProcessInfo), ({ process_info: info }) => ({
    isFirstProcess: info.shell_pid !== undefined && info.shell_pid === info.foreground_process_group_id,
    processes: info.foreground_processes?.map(({ name, argv }) => argv ?? [name]) ?? [],
  }))

/** Erases whatever was left typed at the prompt, which would otherwise become the start of the command. */
export const runInShell = (pane_id: string, line: string): Call<void> =>
  Effect.zipRight(
    tell("pane.send_input", { pane_id, keys: ["ctrl+u"] }),
    tell("pane.send_input", { pane_id, text: line, keys: ["Enter"] }),
  )

type Node =
  | { readonly pane_id: string }
  | { readonly direction: Direction; readonly ratio: number; readonly first: Node; readonly second: Node }

const Node: Schema.Schema<Node> = Schema.Union(
  Schema.Struct({ pane_id: Schema.String }),
  Schema.Struct({
    direction: Schema.Literal("right", "down"),
    ratio: Schema.Number,
    first: Schema.suspend(() => Node),
    second: Schema.suspend(() => Node),
  }),
)

const layoutOf = (node: Node): Layout =>
  "pane_id" in node ? node.pane_id : { ...node, first: layoutOf(node.first), second: layoutOf(node.second) }

const TabResult = Schema.Struct({
  layout: Schema.Struct({ zoomed: Schema.Boolean, focused_pane_id: Schema.String, root: Node }),
})

export interface Tab {
  readonly id: string
  readonly layout: Layout
  /** The pane that fills the tab, if one does. */
  readonly zoomedPane: string | undefined
}

export const readTab = (id: string): Call<Tab> =>
  Effect.map(ask("layout.export", { tab_id: id }, TabResult), ({ layout }) => ({
    id,
    layout: layoutOf(layout.root),
    zoomedPane: layout.zoomed ? layout.focused_pane_id : undefined,
  }))

/** A shell in a new tab. Unlike a split it is born with its label, so no crash can leave it unrecognisable. */
export const createPane = (workspace_id: string, label: string, shell: Shell): Call<string> =>
  Effect.map(
    ask("layout.apply", { workspace_id, focus: false, root: { type: "pane", label, ...shell } }, TabResult),
    ({ layout }) => layout.focused_pane_id,
  )

const MoveResult = Schema.Struct({
  move_result: Schema.Struct({ changed: Schema.Boolean, reason: maybe(Schema.String) }),
})

/** Herdr reports a move that it declines as a success. */
const move = (pane_id: string, destination: Params): Call<void> =>
  Effect.flatMap(ask("pane.move", { pane_id, destination, focus: false }, MoveResult), ({ move_result }) =>
    move_result.changed ? Effect.void : failure("indisponivel", `o Herdr não moveu ${pane_id}: ${move_result.reason}`),
  )

export const parkPane = (paneId: string, workspace_id: string): Call<void> =>
  move(paneId, { type: "new_tab", workspace_id })

export const placePane = (paneId: string, tab_id: string, target_pane_id: string, split: Direction): Call<void> =>
  move(paneId, { type: "tab", tab_id, target_pane_id, split })

export const resize = (tab_id: string, divider: Resize): Call<void> =>
  tell("layout.set_split_ratio", { tab_id, ...divider })

/** Takes the focus, whether we want it or not. */
export const unzoom = (pane_id: string): Call<void> => tell("pane.zoom", { pane_id, mode: "off" })
