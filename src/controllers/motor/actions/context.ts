import * as Effect from "effect/Effect"
import { baseRef } from "../../../adapters/git/story-checkout.ts"
import type { Difference } from "../../../adapters/git/trees.ts"
import type { ResolvedProject } from "../../../domain/deliveries/remote.ts"
import type { OrqError } from "../../../domain/errors.ts"
import type { StoryText } from "../../../domain/motor/brief.ts"
import { type ClaimStep, claimConditions } from "../../../domain/motor/claim.ts"
import type { StoredFacts } from "../../../domain/motor/facts.ts"
import { forPerson, type StoryFailureKind } from "../../../domain/motor/failures.ts"
import { isFromPerson, isOpenCause } from "../../../domain/motor/turn.ts"
import type { Work } from "../../../domain/motor/work.ts"
import { putCondition } from "../../../store/attention/conditions.ts"
import { Database } from "../../../store/db/database.ts"
import { now, type Query } from "../../../store/db/query.ts"
import { touchClaim } from "../../../store/motor/claims.ts"
import { addCause } from "../../../store/motor/turns.ts"
import { amendWork } from "../../../store/motor/work.ts"
import { record } from "../../../store/waves/journal.ts"
import { sha256 } from "../../../system/sha256.ts"
import type { ProgramOptions } from "../programs.ts"
import type { Task } from "../services.ts"
import type { StoryWorkspace } from "../workspace.ts"

/** What a claim has found out for the actions that follow it. */
export interface Claimed extends StoryWorkspace {
  readonly text: StoryText
  /** Where the story's MR goes; undefined if the project delivers branches. */
  readonly forge: ResolvedProject | undefined
}

/** An action's input: what was loaded at the claim, and the stored facts of this pass. */
export interface Context extends Claimed, StoredFacts {
  readonly work: Work
}

/** Writes without waking the controllers, since no other story waits on the motor's own progress. */
export const writeProgress = <A>(query: Query<A>): Effect.Effect<A, OrqError, Database> =>
  Effect.flatMap(Database, ({ writeQuietly }) => writeQuietly(query))

/** Stores what an action has achieved, with whatever else belongs in the same transaction. */
export const saveWork = (
  { story }: Context,
  facts: Partial<Work>,
  alongside: Query<unknown> = Effect.void,
): Task<void> => writeProgress(Effect.zipLeft(amendWork(story, facts), alongside))

/** Tells people, in the diary and on every screen, what the claim's holder is about to do. */
export const beginStep = ({ story }: Context, step: ClaimStep): Task<void> =>
  Effect.gen(function* () {
    const { owner } = yield* touchClaim(story, { step, stepSince: yield* now, latestAction: null })
    yield* record("motor.passo", story, { passo: step })
    yield* putCondition(claimConditions, story.key, {
      reason: "reivindicada",
      message: `o ${owner} está no passo ${step}`,
      recovery: `orq motor log ${story.key} --seguir`,
    })
  }).pipe(writeProgress, Effect.zipRight(Effect.log(step)))

export const programOptions = ({
  story,
  project,
  checkout,
  env,
}: Context): Effect.Effect<ProgramOptions<OrqError>, never, Database> =>
  Effect.map(Database, ({ writeQuietly }) => ({
    story,
    worktree: checkout.worktree,
    env,
    limit: project.limit,
    onGroup: (group) => Effect.asVoid(writeQuietly(touchClaim(story, { group }))),
    onAction: (latestAction) => Effect.ignore(writeQuietly(touchClaim(story, { latestAction }))),
  }))

/** Commits that the remote has, and that the story's own grow from. */
export const knownCommits = ({ checkout, work }: Context): ReadonlyArray<string> =>
  [baseRef(checkout), work.start, work.pushedHead, ...Object.values(work.parents)].filter((commit) => commit !== null)

/** Commits that the branch must contain. Without the pushed one, it could only be pushed by force. */
export const requiredCommits = ({ start, pushedHead, parents }: Work): ReadonlyArray<string> =>
  (pushedHead ? [pushedHead] : [start, ...Object.values(parents)]).filter((commit) => commit !== null)

export const digest = (text: string): string => sha256(text).slice(0, 16)

/** Something may not be delivered. A person is asked; if one has just answered, the agent hears both. */
export const refuse = ({ story, causes }: Context, kind: StoryFailureKind, message: string): Task<void> =>
  causes.filter(isOpenCause).some(isFromPerson)
    ? writeProgress(
        addCause(story, { kind: "pedido", evidence: `recusa ${digest(message)}`, summary: message, text: message }),
      )
    : forPerson(kind, message)

/** What to leave out when the worktree is read for a delivery. */
export const toolDifference = ({ toolChanges }: Work): Difference | undefined =>
  toolChanges?.without ? { without: toolChanges.without, with: toolChanges.with } : undefined
