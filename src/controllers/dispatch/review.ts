import { existsSync } from "node:fs"
import * as Effect from "effect/Effect"
import type { ReviewTerms } from "../../domain/dispatch/brief.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import type { StoryText } from "../../domain/motor/brief.ts"
import type { Work } from "../../domain/motor/work.ts"
import type { Story } from "../../domain/waves/story.ts"
import { readResources, recordResources } from "../../store/cleanup/resources.ts"
import { readInstructionsFile } from "../../store/projects/instructions-file.ts"
import type { Settings } from "../../system/settings.ts"
import type { Task } from "../motor/services.ts"
import { type StoryWorkspace, textOf } from "../motor/workspace.ts"

export interface Place {
  readonly worktree: string
  readonly branch: string
}

/** The worktree that orq made for the story, or else one that a coordinator made and recorded. */
export const placeToReview = (story: Story, { checkout }: StoryWorkspace): Effect.Effect<Place, OrqError, Settings> =>
  Effect.gen(function* () {
    const recorded = (yield* readResources(story))?.resources.checkouts ?? []
    const place = [checkout, ...recorded].find(({ worktree }) => existsSync(worktree))
    if (place) return { worktree: place.worktree, branch: place.branch }
    const recovery = `grave-o com \`orq recursos gravar ${story.key} --repo R --worktree W --branch B\``
    return yield* problem("us_nao_liberada", `${story.key} não tem um worktree para revisar`, recovery)
  })

export interface ReadiedReview extends ReviewTerms {
  readonly text: StoryText
  readonly instructions: string | undefined
}

/** It touches neither the worktree nor the ticket. */
export const readyReview = (
  story: Story,
  { project, checkout, tickets }: StoryWorkspace,
  work: Work,
  agentName: string,
): Task<ReadiedReview> =>
  Effect.gen(function* () {
    const text = yield* textOf(story, tickets && (yield* tickets.read(story.ref)))
    if (text === undefined) return yield* problem("us_sem_texto", `${story.key} não tem título nem descrição`)
    yield* recordResources(story, { panes: [agentName] })
    return {
      text,
      instructions: yield* readInstructionsFile(project),
      against: `${checkout.remote}/${work.target ?? checkout.base}`,
    }
  })
