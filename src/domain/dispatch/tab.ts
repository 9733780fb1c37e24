import { isInside } from "../cleanup/facts.ts"
import type { HerdrPane } from "../herdr/session.ts"
import type { AgentPurpose } from "./assignment.ts"

/** The pane of a tab that a dispatch opened. */
export interface OpenedPane {
  readonly paneId: string
  readonly terminalId: string
}

export const tabLabel = (storyKey: string, purpose: AgentPurpose): string =>
  purpose === "revisao" ? `${storyKey} revisão` : storyKey

/** Of one of a story's agents. */
export interface DispatchHistory {
  readonly label: string
  readonly opened: ReadonlyArray<OpenedPane>
  /** With links resolved, as Herdr reports directories. */
  readonly worktrees: ReadonlyArray<string>
}

export const worksIn = (pane: HerdrPane, worktree: string): boolean =>
  isInside(pane.foregroundCwd ?? pane.cwd ?? "", worktree)

/**
 * A terminal is known for as long as Herdr runs, however it is moved or renamed. After a restart, ids may have been given
 * again and labels are anybody's, so it takes the label and either the recorded id or the story's worktree. The worktree
 * also finds the tab of a dispatch that was killed before recording it.
 */
export const isDispatchPane = ({ label, opened, worktrees }: DispatchHistory, pane: HerdrPane): boolean =>
  opened.some(({ terminalId }) => terminalId === pane.terminalId) ||
  (pane.tabLabel === label &&
    (opened.some(({ paneId }) => paneId === pane.id) || worktrees.some((worktree) => worksIn(pane, worktree))))
