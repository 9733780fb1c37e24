import * as Cache from "effect/Cache"
import * as Data from "effect/Data"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Git } from "../../adapters/git/git.ts"
import { type Landing, landingOf, remoteTips } from "../../adapters/git/landing.ts"
import { fetchBase } from "../../adapters/git/workbench.ts"
import { areMerged, type BranchDelivery, deliveriesOf, isFinished } from "../../domain/deliveries/delivery.ts"
import { failure, type SourceFailure } from "../../domain/sources/source-failure.ts"
import { currentTimestamp } from "../../domain/time.ts"
import { storyOfKey } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import { type Controller, settled, waiting } from "../../reconcile/controller.ts"
import { Changes } from "../../store/db/changes.ts"
import { Database } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { finishBranchDelivery } from "../../store/deliveries/branch-deliveries.ts"
import { deliveredInReview, findWork } from "../../store/motor/motor.ts"
import { followedStories } from "../../store/sources/followed-stories.ts"
import { getStory } from "../../store/waves/stories.ts"
import { changeStatus } from "../../store/waves/story-status.ts"
import { Settings } from "../../system/settings.ts"
import type { Pace } from "../pace.ts"

export const deliveryConditions = "entrega"

export const openBranches = ({ branches }: Story): ReadonlyArray<BranchDelivery> =>
  branches.filter((delivery) => !isFinished(delivery))

const isMergedInReview = (story: Story): boolean =>
  story.status === "rev" && !story.paneId && areMerged(deliveriesOf(story))

/** In a `merge` wave the motor leaves a story in `rev`, and nobody else would mark it done. */
export const finishIfMerged = (story: Story): Query<void> =>
  Effect.gen(function* () {
    const current = yield* getStory(story)
    if (isMergedInReview(current) && (yield* findWork(story))?.stage === "fim")
      yield* changeStatus(current, { status: "done" })
  })

const capacity = 1000

/** Per story: whether its branches have been merged, asking git alone, and what follows from a merge. */
export const deliveryObserver = (pace: Pace): Effect.Effect<Controller, never, Database | Changes | Git | Settings> =>
  Effect.gen(function* () {
    const database = yield* Database
    const git = yield* Git
    const { workRoot } = yield* Settings

    // One question to each remote per pass, however many stories it has.
    const remotes = yield* Cache.make({
      capacity,
      timeToLive: Duration.times(pace.remote, 0.9),
      lookup: ({ repo, remote, base }: Pick<BranchDelivery, "repo" | "remote" | "base">) =>
        Effect.gen(function* () {
          const askedAt = yield* currentTimestamp
          const tips = yield* remoteTips(repo, remote)
          const tip = tips.get(base)
          if (tip === undefined) return yield* failure("nao_encontrado", `${remote} não tem a branch ${base}`)
          if ((yield* git.commitOf(repo, tip)) === undefined) yield* fetchBase({ repo, remote, base })
          return { askedAt, tips, tip }
        }),
    })
    const landings = yield* Cache.makeWith({
      capacity,
      timeToLive: (exit) => (exit._tag === "Success" ? Duration.infinity : Duration.zero),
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

    const reconcile: Controller["reconcile"] = (key) =>
      Effect.gen(function* () {
        const story = yield* database.read(getStory(storyOfKey(key)))
        const doubts: Array<string> = []
        for (const delivery of openBranches(story)) {
          yield* database.ensureWritable
          const landing = yield* judge(delivery)
          if (landing._tag === "Unprovable") {
            doubts.push(`não dá para provar que ${delivery.branch} entrou em ${delivery.base}: ${landing.why}`)
          }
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
        if (isMergedInReview(story) && (yield* database.read(findWork(story)))?.stage === "fim") {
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
      return stories
        .filter((story) => openBranches(story).length > 0 || (left.has(story.key) && isMergedInReview(story)))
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
