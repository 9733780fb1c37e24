import type { AgentStatus } from "../protocol.ts"
import type { AgentScreen } from "../stand-ins/agent-screen.mjs"
import type { Tokens } from "./tokens.ts"
import { leaves, type Tree } from "./tree.ts"

export interface Workspace {
  id: string
  label: string
  tabs: Tab[]
  activeTab: Tab
  tokens: Tokens
  /** Counters only go up, so an id is never reused inside one workspace. */
  lastTabNumber: number
  lastPaneNumber: number
}

export interface Tab {
  id: string
  number: number
  label: string | undefined
  root: Tree<Pane>
  focused: Pane
  previouslyFocused?: Pane
  zoomed: boolean
}

export interface Pane {
  id: string
  label?: string
  cwd: string
  terminal: Terminal
}

/** The part of a pane that a server restart loses. */
export interface Terminal {
  id: string
  shellPid: number
  env?: Record<string, string>
  /** Typed at the shell, and waiting for Enter. */
  typed: string
  /** What the shell has printed, and the commands that Herdr typed at it. */
  output: string[]
  foreground?: { pid: number; argv: string[]; screen?: AgentScreen }
  agent?: Agent
  tokens: Tokens
  revision: number
}

export interface Agent {
  /** Absent until a launched agent has been detected. */
  kind?: string
  name?: string
  status: AgentStatus
  stateChangeSeq: number
  launch?: { kind: string; readyAt: number; deadline: number }
  interactiveReady?: true
}

export interface TabPlace {
  workspace: Workspace
  tab: Tab
}

export interface Place extends TabPlace {
  pane: Pane
}

export const panesOf = (tab: Tab) => leaves(tab.root)

export const statusOf = (pane: Pane): AgentStatus => pane.terminal.agent?.status ?? "unknown"

const ID_DIGITS = "123456789ABCDEFGHJKMNPQRSTVWXYZ0"

/** Bijective base 32: the tenth is `A`, the 32nd `0`, the 33rd `11`. */
export const encodeOrdinal = (ordinal: number): string =>
  ordinal === 0 ? "" : encodeOrdinal(Math.floor((ordinal - 1) / 32)) + ID_DIGITS[(ordinal - 1) % 32]

export const decodeOrdinal = (digits: string) =>
  [...digits].reduce((ordinal, digit) => ordinal * 32 + ID_DIGITS.indexOf(digit) + 1, 0)
