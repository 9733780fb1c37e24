import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import type { StoryCheckout } from "../../adapters/git/story-checkout.ts"
import { Secrets } from "../../adapters/secrets.ts"
import type { OrqError } from "../../domain/errors.ts"
import type { StoryText } from "../../domain/motor/brief.ts"
import { type Work, workToResume, worktreeName } from "../../domain/motor/work.ts"
import { baseOfOlderWork, type DeclaredProject, type Project } from "../../domain/projects/projects.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import type { Ticket } from "../../domain/sources/tracker.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import { type StoryPaths, storyPaths } from "../../store/cleanup/resources.ts"
import { read } from "../../store/db/database.ts"
import { findWork } from "../../store/motor/work.ts"
import { Projects } from "../../store/projects/projects.ts"
import type { GuardOptions } from "../../store/sources/suspensions.ts"
import { readStoryTexts } from "../../store/waves/story-texts.ts"
import type { Variables } from "../../system/settings.ts"
import { projectEnvironment } from "../projects/environment.ts"
import { withBase } from "../projects/load.ts"
import { withoutPane } from "./programs.ts"
import type { MotorServices } from "./services.ts"
import { openTickets, type Tickets } from "./tickets.ts"

/** Where a story is worked on, and with what. It stays the same for as long as the story is claimed. */
export interface StoryWorkspace {
  readonly project: Project
  readonly paths: StoryPaths
  readonly checkout: StoryCheckout
  readonly credentials: Variables
  /** Laid over the environment of whatever runs the story's code, git's hooks included. */
  readonly env: Variables
  /** The same for a push, whose credential helper may need the forge's token. */
  readonly pushEnv: Variables
  readonly tickets: Tickets | undefined
  readonly guardOptions: GuardOptions
}

const baseOf = (project: DeclaredProject, { base }: Work): string =>
  base === null ? baseOfOlderWork(project) : (project.declaredBase ?? base)

export const checkoutFor = (
  project: DeclaredProject,
  story: StoryRef,
  paths: StoryPaths,
  work: Work,
): StoryCheckout => ({
  repo: project.repo,
  remote: project.remote,
  base: baseOf(project, work),
  branch: work.branch,
  worktree: join(dirname(paths.workFolder), "worktrees", worktreeName(story, work)),
})

/** Gives the work to go on with, too. It changes nothing, here or outside, so a failure leaves the story untouched. */
export const loadWorkspace = (
  story: Story,
  guardOptions: GuardOptions,
): Effect.Effect<readonly [StoryWorkspace, Work], SourceFailure | OrqError, MotorServices> =>
  Effect.gen(function* () {
    const declared = yield* (yield* Projects).get(story.project)
    const { credentials, env } = yield* projectEnvironment(declared)
    const paths = yield* storyPaths(story)
    const work = workToResume(story, yield* withBase(declared), yield* read(findWork(story)))
    const checkout = checkoutFor(declared, story, paths, work)
    const own = { ...withoutPane, ORQ_US: story.key, TMPDIR: paths.tmpFolder }
    const withForgeToken = yield* projectEnvironment({ ...declared, tracker: "nenhum" })
    const workspace = {
      project: { ...declared, base: checkout.base },
      paths,
      checkout,
      credentials,
      env: { ...env, ...own },
      pushEnv: { ...withForgeToken.env, ...own },
      tickets: yield* openTickets(declared, guardOptions),
      guardOptions,
    }
    return [workspace, work] as const
  })

/** The wave file's words and the ticket's, both if there are both. Undefined if nothing says what the story is. */
export const textOf = (
  story: Story,
  ticket: Ticket | undefined,
): Effect.Effect<StoryText | undefined, OrqError, MotorServices> =>
  Effect.gen(function* () {
    const { redact } = yield* Secrets
    const declared = (yield* read(readStoryTexts([story]))).get(story.key)
    const title = ticket?.title ?? story.title
    const description = [ticket?.description, declared?.description].filter(Boolean).join("\n\n")
    if (!title && !description) return undefined
    return { title: redact(title || story.id), description: redact(description), url: ticket?.url }
  })
