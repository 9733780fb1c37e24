import type { AgentStatus } from "../sources/observation.ts"
import type { PaneMoves } from "./pane-moves.ts"

export type Tokens = Readonly<Record<string, string>>

export interface HerdrPane {
  readonly id: string
  /** Unlike the id, it stays the same when the pane moves. A restart of the server changes it. */
  readonly terminalId: string | undefined
  readonly workspaceId: string
  readonly tabId: string | undefined
  readonly tabLabel?: string | undefined
  readonly label: string | undefined
  /** It has the keyboard of whoever is attached to Herdr. */
  readonly focused?: boolean | undefined
  readonly status: AgentStatus
  /** The agent's kind, such as `claude`; undefined in a plain shell. */
  readonly agent: string | undefined
  /** The agent's name, which Herdr forgets when the agent exits. */
  readonly name: string | undefined
  /** Herdr has typed an agent's command, and has not yet seen it idle or given up on it. */
  readonly launching?: boolean | undefined
  /** Changes whenever the agent's status does. */
  readonly statusVersion?: number | undefined
  readonly cwd: string | undefined
  readonly foregroundCwd: string | undefined
  readonly tokens: Tokens
}

export interface HerdrWorkspace {
  readonly id: string
  readonly label: string | undefined
  readonly tokens: Tokens
}

/** One consistent read of a Herdr server, in Herdr's order. */
export interface HerdrSession {
  readonly panes: ReadonlyMap<string, HerdrPane>
  readonly workspaces: ReadonlyMap<string, HerdrWorkspace>
}

/** The part of a session that decides tokens. The cached copy has it too. */
export interface TokenHolders {
  readonly panes: ReadonlyMap<string, Pick<HerdrPane, "workspaceId" | "status" | "tokens">>
  readonly workspaces: ReadonlyMap<string, Pick<HerdrWorkspace, "tokens">>
  readonly moves: PaneMoves
}
