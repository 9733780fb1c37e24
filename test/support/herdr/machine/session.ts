import { basename } from "node:path"
import { type HerdrEvent, type Json, refuse } from "../protocol.ts"
import {
  decodeOrdinal,
  encodeOrdinal,
  type Pane,
  type Place,
  panesOf,
  type Tab,
  type TabPlace,
  type Terminal,
  type Workspace,
} from "./model.ts"
import { Tokens } from "./tokens.ts"
import { clampRatio, type Direction, removeLeaf, replaceLeaf } from "./tree.ts"

export interface SessionOptions {
  now: () => number
  /** Where a shell starts when the request names no directory. */
  home: string
  /** How long a started agent stays `launch_pending`. */
  launchMs: number
}

/** The workspaces, tabs and panes of one server: how they are found, added, removed and focused. */
export class Session {
  readonly options: SessionOptions
  readonly workspaces: Workspace[] = []
  readonly outbox: HerdrEvent[] = []
  /** Kinds of agent whose command a shell does not find. */
  readonly uninstalled = new Set<string>()
  readonly prompts: { paneId: string; target: string; text: string }[] = []
  readonly notifications: { title: string; body?: string }[] = []
  /** The former ids of panes that moved to another workspace. */
  readonly aliases = new Map<string, Pane>()
  active: Workspace | undefined
  lastStateChange = 0
  #lastWorkspaceNumber = 0
  #lastPid = 4000

  constructor(options: SessionOptions) {
    this.options = options
  }

  emit(type: string, data: Json) {
    this.outbox.push({ event: type, data: { type, ...data } })
  }

  tabs(workspaces = this.workspaces): TabPlace[] {
    return workspaces.flatMap((workspace) => workspace.tabs.map((tab) => ({ workspace, tab })))
  }

  places(workspaces = this.workspaces): Place[] {
    return this.tabs(workspaces).flatMap((where) => panesOf(where.tab).map((pane) => ({ ...where, pane })))
  }

  /** The pane that has the focus in a workspace; by default, in the one on screen. */
  focused(workspace = this.active): Place | undefined {
    return workspace && { workspace, tab: workspace.activeTab, pane: workspace.activeTab.focused }
  }

  workspace(id: string): Workspace {
    const position = Number(/^(?:w_)?(\d+)$/.exec(id)?.[1])
    const found = this.workspaces.find((workspace) => workspace.id === id) ?? this.workspaces[position - 1]
    return found ?? refuse("workspace_not_found", `workspace ${id} not found`)
  }

  /** The workspace with this id or, given none, all of them. */
  scope(id: string | undefined): Workspace[] {
    return id === undefined ? this.workspaces : [this.workspace(id)]
  }

  findTab(id: string): TabPlace | undefined {
    return this.tabs().find(({ tab }) => tab.id === id)
  }

  tab(id: string): TabPlace {
    return this.findTab(id) ?? refuse("tab_not_found", `tab ${id} not found`)
  }

  findPane(id: string): Place | undefined {
    return this.places().find(({ pane }) => pane.id === id || pane === this.aliases.get(id))
  }

  /** The pane with this id or, given none, the focused one. */
  pane(id: string | undefined): Place {
    return (id === undefined ? this.focused() : this.findPane(id)) ?? refuse("pane_not_found", `pane ${id} not found`)
  }

  nextPid() {
    return ++this.#lastPid
  }

  /** A shell that has no id until it is placed in a workspace. */
  newPane(cwd: string | undefined): Pane {
    return { id: "", cwd: cwd ?? this.options.home, terminal: this.#newTerminal() }
  }

  addWorkspace(pane: Pane, label?: string, tabLabel?: string): Place {
    const id = `w${encodeOrdinal(++this.#lastWorkspaceNumber)}`
    const tab = newTab(id, 1, pane, tabLabel)
    const workspace: Workspace = {
      id,
      label: label ?? (pane.cwd === this.options.home ? "~" : basename(pane.cwd) || pane.cwd),
      tabs: [tab],
      activeTab: tab,
      tokens: new Tokens(),
      lastTabNumber: 1,
      lastPaneNumber: 0,
    }
    this.workspaces.push(workspace)
    this.active ??= workspace
    return this.#admit({ workspace, tab, pane })
  }

  addTab(workspace: Workspace, pane: Pane, label?: string): Place {
    const tab = newTab(workspace.id, ++workspace.lastTabNumber, pane, label)
    if (workspace.tabs.push(tab) === 1) workspace.activeTab = tab
    return this.#admit({ workspace, tab, pane })
  }

  addBeside(target: Place, pane: Pane, direction: Direction, ratio = 0.5): Place {
    const split = { direction, ratio: clampRatio(ratio), first: { leaf: target.pane }, second: { leaf: pane } }
    target.tab.root = replaceLeaf(target.tab.root, target.pane, split)
    target.tab.zoomed = false
    return this.#admit({ ...target, pane })
  }

  /** Takes the tab too when this was its last pane. An emptied workspace is left for the caller to remove. */
  removePane({ workspace, tab, pane }: Place): { tabRemains: boolean } {
    const root = removeLeaf(tab.root, pane)
    if (!root) {
      this.removeTab({ workspace, tab })
      return { tabRemains: false }
    }
    if (tab.focused === pane) {
      const panes = panesOf(tab)
      const index = panes.indexOf(pane)
      tab.focused = tab.previouslyFocused ?? panes[index + 1] ?? panes[index - 1] ?? pane
      tab.previouslyFocused = undefined
    }
    if (tab.previouslyFocused === pane) tab.previouslyFocused = undefined
    tab.root = root
    tab.zoomed = false
    return { tabRemains: true }
  }

  removeTab({ workspace, tab }: TabPlace) {
    const index = workspace.tabs.indexOf(tab)
    workspace.tabs.splice(index, 1)
    if (workspace.activeTab === tab) workspace.activeTab = workspace.tabs[Math.max(0, index - 1)] ?? tab
  }

  removeWorkspace(workspace: Workspace) {
    const index = this.workspaces.indexOf(workspace)
    this.workspaces.splice(index, 1)
    if (this.active === workspace) this.active = this.workspaces[index] ?? this.workspaces.at(-1)
  }

  /** Bringing a tab on screen counts as having seen every finished agent in it. */
  focus({ workspace, tab, pane }: Place) {
    this.active = workspace
    workspace.activeTab = tab
    if (tab.focused !== pane) [tab.previouslyFocused, tab.focused] = [tab.focused, pane]
    for (const { terminal } of panesOf(tab)) if (terminal.agent?.status === "done") terminal.agent.status = "idle"
  }

  /** Ids, labels and layouts survive. Numbering resumes after the highest survivor, so a closed id can return. */
  restart() {
    for (const { pane } of this.places()) pane.terminal = this.#newTerminal()
    for (const { tab } of this.tabs()) tab.previouslyFocused = undefined
    for (const workspace of this.workspaces) workspace.tokens = new Tokens()
    this.aliases.clear()
    this.lastStateChange = 0
    this.#lastWorkspaceNumber = Math.max(0, ...this.workspaces.map(({ id }) => decodeOrdinal(id.slice(1))))
  }

  #newTerminal(): Terminal {
    const shellPid = this.nextPid()
    return { id: `term_${shellPid.toString(16)}`, shellPid, typed: "", output: [], tokens: new Tokens(), revision: 0 }
  }

  /** A pane keeps its id only within the workspace that gave it. */
  #admit(place: Place): Place {
    const { workspace, pane } = place
    if (pane.id.startsWith(`${workspace.id}:`)) return place
    if (pane.id !== "") this.aliases.set(pane.id, pane)
    pane.id = `${workspace.id}:p${encodeOrdinal(++workspace.lastPaneNumber)}`
    return place
  }
}

const newTab = (workspaceId: string, number: number, pane: Pane, label: string | undefined): Tab => ({
  id: `${workspaceId}:t${encodeOrdinal(number)}`,
  number,
  label,
  root: { leaf: pane },
  focused: pane,
  zoomed: false,
})
