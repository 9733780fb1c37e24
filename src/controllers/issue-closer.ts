import * as Effect from "effect/Effect"
import type { DefaultBranches } from "../adapters/git/default-branch.ts"
import type { Git } from "../adapters/git/git.ts"
import { landingOf } from "../adapters/git/landing.ts"
import { baseRef, fetchBase } from "../adapters/git/story-checkout.ts"
import type { Call, Tracker } from "../adapters/trackers/tracker.ts"
import { Trackers } from "../adapters/trackers/trackers.ts"
import { areMerged, deliveriesOf } from "../domain/deliveries/delivery.ts"
import type { DeclaredProject } from "../domain/projects/projects.ts"
import { storyOfBranch } from "../domain/projects/templates.ts"
import { openStories } from "../domain/snapshot.ts"
import { usesRepositoryIssues } from "../domain/trackers/descriptors.ts"
import { type StoryKey, storyOfKey } from "../domain/waves/refs.ts"
import type { Story } from "../domain/waves/story.ts"
import { type Controller, type ReconcileError, settled, waiting } from "../reconcile/controller.ts"
import { Changes } from "../store/db/changes.ts"
import { Database } from "../store/db/database.ts"
import { Projects } from "../store/projects/projects.ts"
import { currentSnapshot } from "../store/snapshot.ts"
import { Suspensions } from "../store/sources/suspensions.ts"
import { expectIssueClosing, readIssueClosings, recordIssueClosed } from "../store/trackers/issue-closings.ts"
import { getStory, storiesAmong } from "../store/waves/stories.ts"
import { withBase } from "./projects/load.ts"
import type { MakeController } from "./services.ts"

/** Differs after each further delivery, so an issue that a person reopens stays open until there is one. */
const deliveriesKey = (story: Story): string => JSON.stringify(deliveriesOf(story).map(({ id }) => id))

const isDue = (project: DeclaredProject | undefined, story: Story): boolean =>
  project !== undefined &&
  usesRepositoryIssues(project.tracker) &&
  story.status === "done" &&
  !story.cancelled &&
  areMerged(deliveriesOf(story))

/** What was merged into another story's branch may never reach the base, and only git can tell. */
const hasReachedBase = (
  declared: DeclaredProject,
  story: Story,
): Effect.Effect<boolean, ReconcileError, Git | DefaultBranches> =>
  Effect.gen(function* () {
    const stacked = deliveriesOf(story).filter(
      ({ state, targetBranch }) =>
        state === "mesclada" && storyOfBranch(declared.branchTemplate, declared.slug, targetBranch ?? ""),
    )
    if (stacked.length === 0) return true
    const project = yield* withBase(declared)
    yield* fetchBase(project)
    return yield* Effect.every(stacked, ({ head }) =>
      head === null
        ? Effect.succeed(false)
        : Effect.map(landingOf(project.repo, head, baseRef(project)), ({ _tag }) => _tag === "Merged"),
    )
  })

/** An issue that does not exist needs no closing, unless it is its whole repository that cannot be seen. */
const closeIssue = ({ ticket, close, hasProject }: Tracker, ref: number): Call<void> =>
  ticket(ref).pipe(
    Effect.flatMap((issue) => (close && !issue.closed ? close(issue) : Effect.void)),
    Effect.catchIf(
      (cause) => cause.class === "nao_encontrado",
      (cause) => Effect.flatMap(hasProject, (exists) => (exists ? Effect.void : cause)),
    ),
  )

/**
 * Per story: the repository's issue is closed once its work is merged. The forges' own keywords would not do, since
 * they act only on a merge into the default branch.
 */
export const issueCloser: MakeController<StoryKey> = (pace) =>
  Effect.gen(function* () {
    const database = yield* Database
    const projects = yield* Projects
    const trackers = yield* Trackers
    const { guard } = yield* Suspensions
    const git = yield* Effect.context<Git | DefaultBranches>()

    const targets: Controller<StoryKey>["targets"] = Effect.gen(function* () {
      const declared = yield* projects.all
      if (![...declared.values()].some(({ tracker }) => usesRepositoryIssues(tracker))) return []
      return yield* database.read(
        Effect.gen(function* () {
          const closings = yield* readIssueClosings
          const expected = yield* storiesAmong([...closings.values()].filter(({ closedFor }) => closedFor === null))
          const stories = new Map([...expected, ...openStories(yield* currentSnapshot)].map((each) => [each.key, each]))
          const open = [...stories.values()].filter((each) => closings.get(each.key)?.closedFor !== deliveriesKey(each))
          return open.filter((story) => isDue(declared.get(story.project), story)).map(({ key }) => ({ key }))
        }),
      )
    })

    const reconcile: Controller<StoryKey>["reconcile"] = (key) =>
      Effect.gen(function* () {
        const story = yield* database.read(getStory(storyOfKey(key)))
        const project = yield* projects.get(story.project)
        const access = isDue(project, story) && (yield* trackers.of(project))
        if (!access) return settled
        yield* database.write(expectIssueClosing(story))
        if (!(yield* Effect.provide(hasReachedBase(project, story), git))) {
          const message = "foi mesclada na branch de outra US, e a issue só é fechada quando isso chegar à base"
          return waiting({ reason: "fora_da_base", message, after: pace.remote })
        }
        const ask = yield* access.open
        yield* guard(access.scope)(ask((tracker) => closeIssue(tracker, story.ref)))
        yield* database.write(recordIssueClosed(story, deliveriesKey(story)))
        return settled
      })

    return { name: "issue", every: pace.remote, wakeups: (yield* Changes).any, targets, reconcile }
  })
