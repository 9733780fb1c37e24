import * as Effect from "effect/Effect"
import { AgentPurpose } from "../../domain/dispatch/assignment.ts"
import { isDispatchPane, tabLabel } from "../../domain/dispatch/tab.ts"
import type { OrqError } from "../../domain/errors.ts"
import type { HerdrPane, HerdrSession } from "../../domain/herdr/session.ts"
import { type StoryRef, storyKey } from "../../domain/waves/refs.ts"
import { type Database, read } from "../../store/db/database.ts"
import { openedPanes } from "../../store/dispatch/tabs.ts"
import { resolveLinks } from "../../system/links.ts"

/** The panes that dispatches of this story opened and that are still there, whatever now runs in them. */
export const dispatchPanes = (
  story: StoryRef,
  worktrees: ReadonlyArray<string>,
  session: HerdrSession,
  purposes: ReadonlyArray<AgentPurpose> = AgentPurpose.literals,
): Effect.Effect<ReadonlyArray<HerdrPane>, OrqError, Database> =>
  Effect.gen(function* () {
    const directories = worktrees.map(resolveLinks)
    const histories = yield* Effect.forEach(purposes, (purpose) =>
      Effect.map(read(openedPanes(story, purpose)), (opened) => ({
        label: tabLabel(storyKey(story), purpose),
        opened,
        worktrees: directories,
      })),
    )
    return [...session.panes.values()].filter((pane) => histories.some((history) => isDispatchPane(history, pane)))
  })
