import * as Arr from "effect/Array"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { batchesOf } from "../adapters/forge/batches.ts"
import { Forge } from "../adapters/forge/forge.ts"
import type { MergeRequest } from "../domain/deliveries/delivery.ts"
import type { MergeRequestRef, ObservedMergeRequest } from "../domain/deliveries/merge-request.ts"
import { parseMergeRequestUrl } from "../domain/deliveries/merge-request-url.ts"
import { isMerged, type TrackedSpec } from "../domain/specs/following.ts"
import type { Controller } from "../reconcile/controller.ts"
import { Changes } from "../store/db/changes.ts"
import { Database } from "../store/db/database.ts"
import { mergeRequestCache } from "../store/deliveries/merge-request-cache.ts"
import { storeMergeRequests } from "../store/deliveries/observed.ts"
import { followedStories } from "../store/sources/followed-stories.ts"
import type { Suspensions } from "../store/sources/suspensions.ts"
import { followedSpecs } from "../store/specs/tracked.ts"
import { Settings } from "../system/settings.ts"
import { type ManualPass, observing, type Source, type Watched } from "./observer.ts"
import type { Pace } from "./pace.ts"

const refsOf = (urls: ReadonlyArray<string>): ReadonlyArray<MergeRequestRef> =>
  Arr.getRights(urls.map((url) => Either.map(parseMergeRequestUrl(url), (ref) => ({ ...ref, url }))))

/** A spec's MR is asked on every pass, since a push to it may undo an approval. */
const byHost = (
  links: ReadonlyArray<MergeRequest>,
  specs: ReadonlyArray<TrackedSpec>,
  pace: Pace,
): ReadonlyMap<string, ReadonlyArray<Watched>> => {
  const unmerged = new Set(links.filter(({ state }) => state !== "mesclada").map(({ url }) => url))
  const urlOf = ({ spec }: TrackedSpec): string => spec.mergeRequestUrl
  // What the Go orq cached of a merged MR names no target branch.
  const ofSpecs = new Set(specs.filter((each) => !(isMerged(each) && each.mergeRequest.targetBranch)).map(urlOf))
  const watch = ({ url }: MergeRequestRef): Watched =>
    ofSpecs.has(url) ? { key: url, ttl: Duration.times(pace.remote, 0.5) } : { key: url, final: !unmerged.has(url) }
  const hosts = Arr.groupBy(refsOf([...new Set([...links.map(({ url }) => url), ...ofSpecs])]), ({ host }) => host)
  return new Map(Object.entries(hosts).map(([host, refs]) => [host, refs.map(watch)]))
}

/** Per forge host: the state and health of MRs, fetched in batches. */
export const mergeRequestObserver = (
  pace: Pace,
  manual?: ManualPass,
): Effect.Effect<Controller, never, Database | Changes | Suspensions | Forge | Settings> =>
  Effect.gen(function* () {
    const database = yield* Database
    const forge = yield* Forge
    const { workRoot } = yield* Settings

    let pass = 0

    const source: Source<ObservedMergeRequest> = {
      ttl: "60 seconds",
      cache: mergeRequestCache,
      watched: Effect.gen(function* () {
        const stories = yield* followedStories(database, Either.getOrUndefined(workRoot))
        const links = stories.flatMap(({ mergeRequests }) => mergeRequests)
        return byHost(links, yield* database.read(followedSpecs), pace)
      }),
      // What a pass leaves out is the first thing that the next one asks for. A command has no next pass.
      calls: (_, urls) =>
        batchesOf(refsOf(urls), pass++, manual && Number.POSITIVE_INFINITY).map((batch) => ({
          keys: batch.refs.map(({ url }) => url),
          scope: batch,
          ask: forge.observe(batch),
        })),
      store: storeMergeRequests,
    }
    return { name: "mr", every: pace.remote, wakeups: (yield* Changes).foreign, ...(yield* observing(source, manual)) }
  })
