import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import type { Workbench } from "../../adapters/git/workbench.ts"
import { Secrets } from "../../adapters/secrets.ts"
import type { OrqError } from "../../domain/errors.ts"
import type { StoryText } from "../../domain/motor/texts.ts"
import { branchName, type Work, workToResume, worktreeName } from "../../domain/motor/work.ts"
import type { Project } from "../../domain/projects/projects.ts"
import { declaring } from "../../domain/secrets/variables.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import type { Ticket } from "../../domain/sources/tracker.ts"
import { isWithheldFromAgents } from "../../domain/trackers/credentials.ts"
import type { Story } from "../../domain/waves/story.ts"
import { type StoryPaths, storyPaths } from "../../store/cleanup/resources.ts"
import { read } from "../../store/db/database.ts"
import { declaredDescription, findWork } from "../../store/motor/motor.ts"
import type { GuardOptions } from "../../store/sources/suspensions.ts"
import { Settings, type Variables } from "../../system/settings.ts"
import { loadProject } from "../projects/load.ts"
import type { MotorServices } from "./services.ts"
import { openTickets, type Tickets } from "./tickets.ts"

/** A story with everything that working on it takes. */
export interface Site {
  readonly story: Story
  readonly project: Project
  readonly paths: StoryPaths
  readonly bench: Workbench
  /** As it stood when the cycle began. */
  readonly work: Work
  /** An earlier cycle or dispatch may have left something behind. */
  readonly revisited: boolean
  /** Its earlier delivery has ended, and this is the first cycle since. */
  readonly newRound: boolean
  readonly credentials: Variables
  /** Laid over the environment of whatever runs the story's code, git's hooks included. */
  readonly env: Variables
  readonly tickets: Tickets | undefined
  readonly guardOptions: GuardOptions
}

export const benchOf = (project: Project, story: Story, paths: StoryPaths, { round }: Work): Workbench => ({
  repo: project.repo,
  remote: project.remote,
  base: project.base,
  branch: branchName(story, round),
  worktree: join(dirname(paths.workFolder), "worktrees", worktreeName(story, round)),
})

/** Changes nothing, here or outside, so a failure leaves the story untouched. */
export const openSite = (
  story: Story,
  guardOptions: GuardOptions,
): Effect.Effect<Site, SourceFailure | OrqError, MotorServices> =>
  Effect.gen(function* () {
    const project = yield* loadProject(story.project)
    const credentials = yield* (yield* Secrets).resolve(project.secrets)
    const paths = yield* storyPaths(story)
    const stored = yield* read(findWork(story))
    const work = workToResume(story, stored)
    const withheld = Object.keys({ ...(yield* Settings).env, ...credentials }).filter((name) =>
      isWithheldFromAgents(name, project.tracker),
    )
    return {
      story,
      project,
      paths,
      bench: benchOf(project, story, paths, work),
      work,
      revisited: stored !== undefined,
      newRound: work.round > (stored?.round ?? 1),
      credentials,
      env: {
        ...credentials,
        ...Object.fromEntries(withheld.map((name) => [name, undefined])),
        ...declaring(Object.keys(project.secrets)),
        ORQ_US: story.key,
        TMPDIR: paths.tmpFolder,
      },
      tickets: yield* openTickets(project, guardOptions),
      guardOptions,
    }
  })

/** The wave file's words and the ticket's, both if there are both. Undefined if nothing says what the story is. */
export const textOf = (
  story: Story,
  ticket: Ticket | undefined,
): Effect.Effect<StoryText | undefined, OrqError, MotorServices> =>
  Effect.gen(function* () {
    const { redact } = yield* Secrets
    const title = ticket?.title ?? story.title
    const description = [ticket?.description, yield* read(declaredDescription(story))].filter(Boolean).join("\n\n")
    if (!title && !description) return undefined
    return { title: redact(title || story.id), description: redact(description), url: ticket?.url }
  })

export const untitled = ({ id }: Story): StoryText => ({ title: id, description: "", url: undefined })
