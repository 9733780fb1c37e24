import { isInside } from "../cleanup/facts.ts"
import type { HerdrPane } from "../herdr/session.ts"

/** The pane of a tab that a dispatch opened. */
export interface OpenedPane {
  readonly paneId: string
  readonly terminalId: string
}

export interface DispatchHistory {
  /** Which is also the label of its tabs. */
  readonly storyKey: string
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
export const isDispatchPane = ({ storyKey, opened, worktrees }: DispatchHistory, pane: HerdrPane): boolean =>
  opened.some(({ terminalId }) => terminalId === pane.terminalId) ||
  (pane.tabLabel === storyKey &&
    (opened.some(({ paneId }) => paneId === pane.id) || worktrees.some((worktree) => worksIn(pane, worktree))))
