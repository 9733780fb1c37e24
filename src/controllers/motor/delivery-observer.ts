import * as Cache from "effect/Cache"
import * as Data from "effect/Data"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import { Git } from "../../adapters/git/git.ts"
import { type Landing, landingOf, remoteTips } from "../../adapters/git/landing.ts"
import { fetchBase, type Upstream } from "../../adapters/git/story-checkout.ts"
import { areMerged, type BranchDelivery, deliveriesOf, isFinished } from "../../domain/deliveries/delivery.ts"
import type { OrqError } from "../../domain/errors.ts"
import { isDelivered, isStacked, type Work } from "../../domain/motor/work.ts"
import { failure, type SourceFailure } from "../../domain/sources/source-failure.ts"
import { currentTimestamp } from "../../domain/time.ts"
import { type StoryKey, storyOfKey } from "../../domain/waves/refs.ts"
import { isHandedOver, type Story } from "../../domain/waves/story.ts"
import { type Controller, settled, waiting } from "../../reconcile/controller.ts"
import { readResources, recordResources } from "../../store/cleanup/resources.ts"
import { Changes } from "../../store/db/changes.ts"
import { Database, read } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { finishBranchDelivery } from "../../store/deliveries/branch-deliveries.ts"
import { clearAttempts, readAttempts } from "../../store/motor/attempts.ts"
import { amendWork, deliveredInReview, findWork } from "../../store/motor/work.ts"
import { followedStories } from "../../store/sources/followed-stories.ts"
import { dependenciesElsewhere, getStory } from "../../store/waves/stories.ts"
import { changeStatus } from "../../store/waves/story-status.ts"
import { Settings } from "../../system/settings.ts"
import type { Pace } from "../pace.ts"

export const deliveryConditions = "entrega"

export const openBranches = ({ branches }: Story): ReadonlyArray<BranchDelivery> =>
  branches.filter((delivery) => !isFinished(delivery))

const isMergedInReview = (story: Story): boolean =>
  story.status === "rev" && !story.paneId && areMerged(deliveriesOf(story))

/** The motor asked about a later round, and the MR was merged all the same. */
const hasStaleQuestion = (story: Story, attempts: ReadonlyMap<string, unknown>): boolean =>
  attempts.has(story.key) && isHandedOver(story) && areMerged(deliveriesOf(story))

/** Ends the motor's part in a merged story: in a `merge` wave it is still in `rev`, and a question may be open. */
export const finishIfMerged = (story: Story): Query<void> =>
  Effect.gen(function* () {
    const current = yield* getStory(story)
    if (hasStaleQuestion(current, yield* readAttempts)) yield* clearAttempts(current, "a entrega foi mesclada")
    if (isMergedInReview(current) && isDelivered(current, yield* findWork(story))) {
      yield* changeStatus(current, { status: "done" })
    }
  })

/** Merging a child into its parent moves the parent's head. Both are the motor's work, so that head is approved too. */
const approveCarrier = (child: Story): Effect.Effect<void, OrqError, Database | Settings> =>
  Effect.gen(function* () {
    const merges = child.mergeRequests.flatMap(
      ({ state, mergeCommit, head }) => (state === "mesclada" && (mergeCommit ?? head)) || [],
    )
    if (merges.length === 0) return
    for (const parent of yield* read(dependenciesElsewhere([child]))) {
      const carrier = parent.mergeRequests.find(({ head }) => head !== null && merges.includes(head))
      const approved = carrier && (yield* readResources(parent))?.resources.approved?.[carrier.url]
      if (!carrier?.head || approved === undefined || approved === carrier.head) continue
      yield* recordResources(parent, { approved: { [carrier.url]: carrier.head } })
    }
  })

const capacity = 1000

const keepingSuccesses = (exit: Exit.Exit<unknown, unknown>): Duration.Duration =>
  Exit.isSuccess(exit) ? Duration.infinity : Duration.zero

/** Per story: whether its branches have been merged, asking git alone, and what follows from a merge. */
export const deliveryObserver = (
  pace: Pace,
): Effect.Effect<Controller<StoryKey>, never, Database | Changes | Git | Settings> =>
  Effect.gen(function* () {
    const database = yield* Database
    const git = yield* Git
    const { workRoot } = yield* Settings
    const services = yield* Effect.context<Database | Settings>()

    const fetched = yield* Cache.makeWith({
      capacity,
      timeToLive: keepingSuccesses,
      lookup: ({ tip, ...upstream }: Upstream & { readonly tip: string }) =>
        Effect.flatMap(git.commitOf(upstream.repo, tip), (known) => (known ? Effect.void : fetchBase(upstream))),
    })
    // One question to each remote per pass, however many stories it has.
    const remotes = yield* Cache.make({
      capacity,
      timeToLive: Duration.times(pace.remote, 0.9),
      lookup: ({ repo, remote, base }: Upstream) =>
        Effect.gen(function* () {
          const askedAt = yield* currentTimestamp
          const tips = yield* remoteTips(repo, remote)
          const tip = tips.get(base)
          if (tip === undefined) return yield* failure("nao_encontrado", `${remote} não tem a branch ${base}`)
          yield* fetched.get(Data.struct({ repo, remote, base, tip }))
          return { askedAt, tips, tip }
        }),
    })
    const landings = yield* Cache.makeWith({
      capacity,
      timeToLive: keepingSuccesses,
      lookup: ({ repo, head, tip }: { repo: string; head: string; tip: string }) => landingOf(repo, head, tip),
    })

    const judge = ({
      repo,
      remote,
      base,
      branch,
      head,
      deliveredAt,
    }: BranchDelivery): Effect.Effect<Landing, SourceFailure> =>
      Effect.gen(function* () {
        const { askedAt, tips, tip } = yield* remotes.get(Data.struct({ repo, remote, base }))
        const landing = yield* landings.get(Data.struct({ repo, head, tip }))
        const vanished = !tips.has(branch) && askedAt > deliveredAt
        return landing._tag === "Open" && vanished ? { _tag: "Unprovable", why: `ela sumiu de ${remote}` } : landing
      })

    /** With `reagir`, this is what has the motor take in the base. */
    const noteConflict = (
      story: Story,
      work: Work | undefined,
      { branch, head }: BranchDelivery,
    ): Effect.Effect<void, OrqError> =>
      work?.branch === branch && work.conflictingHead !== head
        ? database.write(amendWork(story, { conflictingHead: head }))
        : Effect.void

    const reconcile: Controller<StoryKey>["reconcile"] = (key) =>
      Effect.gen(function* () {
        const story = yield* database.read(getStory(storyOfKey(key)))
        yield* Effect.provide(approveCarrier(story), services)
        const work = yield* database.read(findWork(story))
        const doubts: Array<string> = []
        for (const delivery of openBranches(story)) {
          yield* database.ensureWritable
          const landing = yield* judge(delivery)
          const conflicts = landing._tag === "Unprovable" && landing.conflicts
          // A parent's squash is expected to conflict with its child, until the motor has merged the two.
          if (conflicts && work && isStacked(work) && isDelivered(story, work)) continue
          if (landing._tag === "Unprovable") {
            doubts.push(`não dá para provar que ${delivery.branch} entrou em ${delivery.base}: ${landing.why}`)
          }
          if (conflicts) yield* noteConflict(story, work, delivery)
          if (landing._tag !== "Merged") continue
          yield* database.write(
            Effect.flatMap(getStory(story), (current) =>
              Effect.zipRight(
                finishBranchDelivery(current, delivery, "mesclada", landing.proof),
                finishIfMerged(story),
              ),
            ),
          )
        }
        if (isMergedInReview(story) || hasStaleQuestion(story, yield* database.read(readAttempts))) {
          yield* database.write(finishIfMerged(story))
        }
        if (doubts.length === 0) return settled
        return waiting({
          reason: "merge_nao_provado",
          message: doubts.join("; "),
          recovery: `se foi mesclada, \`orq entrega confirmar ${key}\`; se foi descartada, \`orq entrega fechar ${key}\``,
        })
      })

    const targets = Effect.gen(function* () {
      const stories = yield* followedStories(database, Either.getOrUndefined(workRoot))
      const left = yield* database.read(deliveredInReview)
      const attempts = yield* database.read(readAttempts)
      return stories
        .filter(
          (story) =>
            openBranches(story).length > 0 ||
            (left.has(story.key) && isMergedInReview(story)) ||
            hasStaleQuestion(story, attempts),
        )
        .map(({ key }) => ({ key }))
    })

    return {
      name: deliveryConditions,
      every: pace.remote,
      wakeups: (yield* Changes).any,
      targets,
      reconcile,
    }
  })
