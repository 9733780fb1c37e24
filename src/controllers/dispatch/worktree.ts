import * as Effect from "effect/Effect"
import { hasWorktree } from "../../adapters/git/story-checkout.ts"
import type { Stacking } from "../../domain/dispatch/brief.ts"
import { problem } from "../../domain/errors.ts"
import type { StoryText } from "../../domain/motor/brief.ts"
import { CauseKind, nextTurn } from "../../domain/motor/turn.ts"
import type { Work } from "../../domain/motor/work.ts"
import type { Story } from "../../domain/waves/story.ts"
import { recordResources } from "../../store/cleanup/resources.ts"
import { read, write } from "../../store/db/database.ts"
import { factsOf } from "../../store/motor/facts.ts"
import { closeTurns, dropOpenCauses } from "../../store/motor/turns.ts"
import { amendWork } from "../../store/motor/work.ts"
import { readInstructionsFile } from "../../store/projects/instructions-file.ts"
import { getStory } from "../../store/waves/stories.ts"
import { prepare } from "../motor/actions/checks.ts"
import { claimTicket, reopenResources, resumeWork } from "../motor/actions/claim.ts"
import type { Context } from "../motor/actions/context.ts"
import { openWorkspace } from "../motor/actions/open-workspace.ts"
import { takeIn } from "../motor/actions/take-in.ts"
import type { Task } from "../motor/services.ts"
import { type StoryWorkspace, textOf } from "../motor/workspace.ts"
import { refresh } from "../refresh.ts"

export interface Readied {
  readonly text: StoryText
  readonly instructions: string | undefined
  readonly stacking: Stacking
}

/** The motor's first actions, for an agent that a person will talk to: a worktree with the dependencies' code. */
export const readyWorktree = (story: Story, workspace: StoryWorkspace, work: Work, agentName: string): Task<Readied> =>
  Effect.gen(function* () {
    const { project, checkout, tickets } = workspace
    const ticket = tickets && (yield* tickets.read(story.ref))
    const text = yield* textOf(story, ticket)
    if (text === undefined) return yield* problem("us_sem_texto", `${story.key} não tem título nem descrição`)
    const instructions = yield* readInstructionsFile(project)
    // A coordinator may well dispatch a story that the tracker gives to a teammate.
    if (ticket && !tickets?.obstacle(ticket)) yield* claimTicket(story, workspace, ticket)

    const context: Task<Context> = Effect.map(read(Effect.flatMap(getStory(story), factsOf)), (facts) => ({
      ...facts,
      ...workspace,
      work: facts.work ?? work,
      text,
      forge: undefined,
    }))
    const isNew = !hasWorktree(checkout)
    if (isNew && (yield* context).parents.some(({ state }) => state === "open"))
      yield* Effect.ignore(refresh(["mr"], true))
    yield* reopenResources(story, work)
    // What the motor had begun is now this agent's to finish.
    const handOver = [
      resumeWork(story, work),
      amendWork(story, { announcedHead: null }),
      closeTurns(story),
      dropOpenCauses(story, CauseKind.literals),
    ]
    yield* write(Effect.all(handOver))
    yield* recordResources(story, { panes: [agentName] })

    yield* Effect.flatMap(context, openWorkspace)
    const opened = yield* context
    if (isNew && opened.work.syncedWith === null) yield* takeIn(opened)
    const merged = yield* context
    const conflict = nextTurn(merged.causes)?.causes[0]?.text
    if (conflict === undefined && merged.project.prepare) yield* prepare(merged, merged.project.prepare)
    yield* write(dropOpenCauses(story, ["conflito"]))

    const parents = merged.parents.filter(({ state, hasOpenChild }) => state === "open" && !hasOpenChild)
    const branches = parents.flatMap(({ delivery }) => delivery.sourceBranch ?? [])
    const dropped = merged.parents
      .filter(({ state, hasOpenChild }) => state === "dropped" && !hasOpenChild)
      .map(({ key }) => key)
    const stacking = { branches, target: merged.work.target, base: checkout.base, conflict, dropped }
    return { text, instructions, stacking }
  })
