import * as Effect from "effect/Effect"
import { Trackers } from "../adapters/trackers/trackers.ts"
import { areMerged, deliveriesOf } from "../domain/deliveries/delivery.ts"
import type { DeclaredProject } from "../domain/projects/projects.ts"
import { storyOfBranch } from "../domain/projects/templates.ts"
import { openStories } from "../domain/snapshot.ts"
import { usesRepositoryIssues } from "../domain/trackers/descriptors.ts"
import { storyOfKey } from "../domain/waves/refs.ts"
import type { Story } from "../domain/waves/story.ts"
import { type Controller, settled } from "../reconcile/controller.ts"
import { Changes } from "../store/db/changes.ts"
import { Database } from "../store/db/database.ts"
import type { Query } from "../store/db/query.ts"
import { Projects } from "../store/projects/projects.ts"
import { currentSnapshot } from "../store/snapshot.ts"
import { Suspensions } from "../store/sources/suspensions.ts"
import { expectIssueClosing, readIssueClosings, recordIssueClosed } from "../store/trackers/issue-closings.ts"
import { getStory, storiesAmong } from "../store/waves/stories.ts"
import type { MakeController } from "./services.ts"

/** Differs after each further delivery, so an issue that a person reopens stays open until there is one. */
const deliveriesKey = (story: Story): string => JSON.stringify(deliveriesOf(story).map(({ id }) => id))

/** A merge into another story's branch counts once that branch is merged in its turn. */
const isInBase = (project: DeclaredProject, story: Story, notBefore = ""): Query<boolean> =>
  Effect.gen(function* () {
    const deliveries = deliveriesOf(story)
    if (!areMerged(deliveries)) return false
    for (const { targetBranch, since } of deliveries.filter(({ state }) => state === "mesclada")) {
      if (since <= notBefore) return false
      const below = storyOfBranch(project.branchTemplate, project.slug, targetBranch ?? "")
      const [parent] = yield* storiesAmong(below ? [below] : [])
      if (parent && !(yield* isInBase(project, parent, since))) return false
    }
    return true
  })

/**
 * Per story: the repository's issue is closed once its work is merged. The forges' own keywords would not do, since
 * they act only on a merge into the default branch.
 */
export const issueCloser: MakeController = (pace) =>
  Effect.gen(function* () {
    const database = yield* Database
    const projects = yield* Projects
    const trackers = yield* Trackers
    const { guard } = yield* Suspensions

    const isDue = (project: DeclaredProject | undefined, story: Story): Query<boolean> =>
      project && usesRepositoryIssues(project.tracker) && story.status === "done" && !story.cancelled
        ? isInBase(project, story)
        : Effect.succeed(false)

    const targets: Controller["targets"] = Effect.gen(function* () {
      const declared = yield* projects.all
      if (![...declared.values()].some(({ tracker }) => usesRepositoryIssues(tracker))) return []
      return yield* database.read(
        Effect.gen(function* () {
          const closings = yield* readIssueClosings
          const expected = yield* storiesAmong([...closings.values()].filter(({ closedFor }) => closedFor === null))
          const stories = new Map([...expected, ...openStories(yield* currentSnapshot)].map((each) => [each.key, each]))
          const open = [...stories.values()].filter((each) => closings.get(each.key)?.closedFor !== deliveriesKey(each))
          const due = yield* Effect.filter(open, (story) => isDue(declared.get(story.project), story))
          return due.map(({ key }) => ({ key }))
        }),
      )
    })

    const reconcile: Controller["reconcile"] = (key) =>
      Effect.gen(function* () {
        const story = yield* database.read(getStory(storyOfKey(key)))
        const project = yield* projects.get(story.project)
        const access = (yield* database.read(isDue(project, story))) && (yield* trackers.of(project))
        if (!access) return settled
        yield* database.write(expectIssueClosing(story))
        const tracker = yield* access.open
        const closing = tracker(({ ticket, close }) =>
          Effect.flatMap(ticket(story.ref), (issue) => (close && !issue.closed ? close(issue) : Effect.void)),
        )
        yield* guard(access.scope)(closing)
        yield* database.write(recordIssueClosed(story, deliveriesKey(story)))
        return settled
      })

    return { name: "issue", every: pace.remote, wakeups: (yield* Changes).any, targets, reconcile }
  })
