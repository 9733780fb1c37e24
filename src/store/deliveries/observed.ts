import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { ObservedMergeRequest } from "../../domain/deliveries/merge-request.ts"
import { NullableString } from "../../domain/schema.ts"
import { execute, listOf, now, type Query, select } from "../db/query.ts"
import { carryIfMergedIntoParent } from "../motor/stacks.ts"
import { record } from "../waves/journal.ts"
import { getStory } from "../waves/stories.ts"
import { keepStatusInThePast } from "../waves/story-status.ts"
import { mergeRequestCache } from "./merge-request-cache.ts"

const Link = Schema.Struct({
  id: Schema.Int,
  project: Schema.String,
  ref: Schema.Int,
  waveId: Schema.Int,
  signer: Schema.String,
  url: Schema.String,
  state: NullableString,
  precondition: NullableString,
})

const health = ["state", "pipeline", "approval", "conflict"] as const

/** Stores what the forge said, and moves every story's link to each MR to its new state. */
export const storeMergeRequests = (observed: ReadonlyMap<string, ObservedMergeRequest>): Query<void> =>
  Effect.gen(function* () {
    const urls = [...observed.keys()]
    const previous = yield* mergeRequestCache.read(urls)
    const at = yield* now
    for (const [url, mr] of observed) {
      const before = previous.get(url)?.value
      const unchanged =
        health.every((aspect) => before?.[aspect] === mr[aspect]) &&
        Boolean(before?.changesRequested) === Boolean(mr.changesRequested)
      yield* mergeRequestCache.put(url, { ...mr, since: (unchanged && before?.since) || at })
    }
    const links = yield* select(Link)`
      SELECT mr.id, projeto AS project, ref, onda_id AS waveId, coordenador AS signer, url, estado AS state,
        precondicao AS precondition
      FROM mr JOIN us USING (projeto, ref) JOIN onda ON onda.id = onda_id
      WHERE url IN ${listOf(urls)} ORDER BY mr.id`
    for (const link of links) {
      const state = observed.get(link.url)?.state
      if (state === undefined || state === link.state) continue
      yield* execute`UPDATE mr SET estado = ${state} WHERE id = ${link.id}`
      yield* record("mr.estado", link, { url: link.url, de: link.state, para: state })
      if (state === "mesclada") {
        yield* keepStatusInThePast(yield* getStory(link))
        yield* carryIfMergedIntoParent(link, link.url)
      }
      if (link.state !== "draft" || link.precondition === null) continue
      yield* execute`UPDATE mr SET precondicao = NULL WHERE id = ${link.id}`
      yield* record("mr.precondicao", link, { url: link.url, de: link.precondition, para: "" })
    }
  })
