import * as Effect from "effect/Effect"
import { roleFor, startOf } from "../../domain/dispatch/assignment.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import type { Project } from "../../domain/projects/projects.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { type StoryQuery, storyKey } from "../../domain/waves/refs.ts"
import { isInProgress, type Role, type Story } from "../../domain/waves/story.ts"
import { requireOpen, type Wave } from "../../domain/waves/wave.ts"
import type { StoryPaths } from "../../store/cleanup/resources.ts"
import { read, write } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { dropClaim, findClaim, isClaimAlive, isHolderAlive, readClaims, takeClaim } from "../../store/motor/claims.ts"
import { Projects } from "../../store/projects/projects.ts"
import { findStory } from "../../store/waves/stories.ts"
import { changeStatus } from "../../store/waves/story-status.ts"
import { findWave, getWave, nextStoryOf } from "../../store/waves/waves.ts"
import { Liveness } from "../../system/liveness.ts"
import { releaseClaim, releaseTicket } from "../motor/release.ts"
import type { MotorServices, Task } from "../motor/services.ts"
import { setbackOf } from "../motor/setbacks.ts"
import { loadWorkspace } from "../motor/workspace.ts"
import { type Place, placeToReview, type ReadiedReview, readyReview } from "./review.ts"
import { type Readied, readyWorktree } from "./worktree.ts"

interface Chosen {
  /** As it was before the claim. */
  readonly story: Story
  readonly wave: Wave
  readonly role: Role
}

/** A story that is ours to dispatch. Its worktree may not exist until `prepare` has run. */
export interface ClaimedStory extends Chosen, Place {
  readonly project: Project
  readonly paths: StoryPaths
  /** Claims the ticket, records the agent's name among the resources, and readies the worktree. */
  readonly prepare: (agentName: string) => Effect.Effect<Readied, OrqError, MotorServices>
  readonly prepareReview: (agentName: string) => Effect.Effect<ReadiedReview, OrqError, MotorServices>
  /** For the transaction that records the dispatch. */
  readonly releaseClaim: Query<void>
}

export type Choice = { readonly story: StoryQuery } | { readonly nextIn: number | undefined }

const notReleased = (message: string): OrqError => problem("us_nao_liberada", message)

/** A dispatch that was killed comes before any new one. */
const chooseNext = (wave: Wave): Query<Story> =>
  Effect.gen(function* () {
    for (const claim of yield* readClaims) {
      const story = wave.stories.find(({ key }) => key === storyKey(claim))
      const unfinished = claim.owner === "despacho" && story?.status === startOf(wave).status && !story.cancelled
      if (unfinished && !(yield* isHolderAlive(claim))) return story
    }
    const { story, reason } = yield* nextStoryOf(wave)
    return story ?? (yield* notReleased(`a onda ${wave.id} não tem US para despachar: ${reason}`))
  })

const checkChosen = ({ story, wave, role }: Chosen): Query<void> =>
  Effect.gen(function* () {
    yield* requireOpen(wave)
    if (story.cancelled) return yield* problem("us_cancelada", `${story.key} foi cancelada`)
    if (role === "revisao") {
      if (!isInProgress(story)) yield* notReleased(`${story.key} está em ${story.status}, sem trabalho para revisar`)
    } else if (story.status === "wait") {
      const { eligible, blocked, reason } = yield* nextStoryOf(wave)
      const why =
        blocked.find(({ id }) => id === story.id)?.reason || reason || `ordem estrita; ${eligible[0]} vem antes`
      if (!eligible.includes(story.key)) yield* notReleased(`${story.key} não está liberada: ${why}`)
    } else if (!isInProgress(story) || !(story.managed || (yield* findClaim(story)))) {
      yield* notReleased(`${story.key} já está em ${story.status}`)
    }
  })

/** Choosing and claiming share a transaction, so two callers never get the same story. */
const claimChosen = (choice: Choice, asked: Role | undefined, projects: Projects): Query<Chosen> =>
  Effect.gen(function* () {
    const story = yield* "story" in choice
      ? findStory(choice.story)
      : Effect.flatMap(findWave(choice.nextIn), chooseNext)
    const wave = yield* getWave(story.waveId)
    const chosen = { story, wave, role: yield* roleFor(story, wave, asked) }
    if ("story" in choice) yield* checkChosen(chosen)
    yield* projects.get(story.project)
    const before = yield* findClaim(story)
    if (before?.owner === "motor" && (yield* isClaimAlive(before))) {
      return yield* problem("us_reivindicada", `${story.key} está com o motor`)
    }
    yield* takeClaim(story, "despacho")
    if (story.status === "wait") {
      yield* changeStatus(story, { status: startOf(wave).status, paneId: story.paneId ? "" : undefined })
    }
    return chosen
  })

const asDispatchFailure = <A>(story: Story, task: Task<A>): Effect.Effect<A, OrqError, MotorServices> =>
  Effect.catchAll(task, (error) =>
    error._tag === "OrqError"
      ? error
      : Effect.flatMap(setbackOf(error), ({ message }) => problem("despacho_falhou", `${story.key}: ${message}`)),
  )

/** Claims the chosen story for `use`. If that fails or is interrupted, a story that was waiting waits again. */
export const withClaimedStory = <A>(
  choice: Choice,
  asked: Role | undefined,
  use: (claimed: ClaimedStory) => Effect.Effect<A, OrqError | SourceFailure, MotorServices>,
): Effect.Effect<A, OrqError, MotorServices> =>
  Effect.gen(function* () {
    const chosen = yield* write(claimChosen(choice, asked, yield* Projects))
    const { story, role } = chosen
    const group = (yield* read(findClaim(story)))?.group
    if (group) yield* (yield* Liveness).endGroup(group)
    // One that was already under way stays as it was.
    const isStarting = role !== "revisao" && (story.status === "wait" || !story.paneId)
    const undo = write(isStarting ? releaseClaim(story, "o despacho não terminou") : dropClaim(story))
    const load = Effect.gen(function* () {
      const [workspace, work] = yield* loadWorkspace(story, { force: true })
      return {
        workspace,
        work,
        place: role === "revisao" ? yield* placeToReview(story, workspace) : workspace.checkout,
      }
    })
    const attempt = load.pipe(
      Effect.tapError(() => undo),
      Effect.flatMap(({ workspace, work, place: { worktree, branch } }) =>
        use({
          ...chosen,
          project: workspace.project,
          paths: workspace.paths,
          worktree,
          branch,
          prepare: (agentName) => asDispatchFailure(story, readyWorktree(story, workspace, work, agentName)),
          prepareReview: (agentName) => asDispatchFailure(story, readyReview(story, workspace, work, agentName)),
          releaseClaim: dropClaim(story),
        }).pipe(
          Effect.tapError(() =>
            Effect.zipRight(
              undo,
              Effect.ignore(releaseTicket(story, workspace.tickets, "O despacho desta US não terminou.")),
            ),
          ),
        ),
      ),
      Effect.onInterrupt(() => Effect.ignore(undo)),
    )
    return yield* asDispatchFailure(story, attempt)
  })
