import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { MergeRequest } from "../../domain/deliveries/delivery.ts"
import {
  isInfrastructure,
  type MergeRequestRef,
  MergeState,
  unknownFacts,
} from "../../domain/deliveries/merge-request.ts"
import { isSameMergeRequest, spellingAmong } from "../../domain/deliveries/merge-request-url.ts"
import { problem } from "../../domain/errors.ts"
import { Flag, NullableString, orNull } from "../../domain/schema.ts"
import { sourceErrorOf } from "../../domain/sources/observation.ts"
import type { Story } from "../../domain/waves/story.ts"
import { execute, type Fragment, fragment, now, type Query, select } from "../db/query.ts"
import { isOfSpec } from "../specs/specs.ts"
import { record } from "../waves/journal.ts"
import { mergeRequestCache } from "./merge-request-cache.ts"

const Row = Schema.Struct({
  story: Schema.String,
  url: Schema.String,
  path: Schema.String,
  number: Schema.Number,
  infrastructure: Flag,
  state: orNull(MergeState),
  addedAt: Schema.String,
  precondition: NullableString,
  ofSpec: Flag,
})

/** The MRs of the stories that match a condition on `us`, in the order in which they were linked. */
export const mergeRequestsWhere = (
  condition: Fragment,
): Query<ReadonlyArray<MergeRequest & { readonly story: string }>> =>
  Effect.gen(function* () {
    const rows = yield* select(Row)`
      SELECT projeto || '/' || ref AS story, url, projeto_path AS path, iid AS number, iac AS infrastructure,
        estado AS state, adicionada_em AS addedAt, precondicao AS precondition, ${isOfSpec} AS ofSpec
      FROM us CROSS JOIN mr USING (projeto, ref) WHERE ${condition} ORDER BY mr.id`
    if (rows.length === 0) return []
    const cache = yield* mergeRequestCache.read(rows.map(({ url }) => url))
    return rows.map((row) => {
      const { value, updatedAt = null, error = null } = cache.get(row.url) ?? {}
      // One call brings an MR's state and its health, so they are as fresh as each other.
      const healthAt = value?.healthAt ?? (value?.pipeline || value?.approval ? updatedAt : null)
      const healthError = value?.healthError ? sourceErrorOf(value.healthError) : error
      // A literal with several spreads takes several times as long.
      return Object.assign(
        { since: null, updatedAt, error },
        unknownFacts,
        value,
        Object.assign(row, { healthAt, healthError }),
      )
    })
  })

const findLink = (story: Story, url: string): Query<MergeRequest> =>
  Effect.flatMap(
    mergeRequestsWhere(fragment`us.projeto = ${story.project} AND us.ref = ${story.ref} AND url = ${url}`),
    ([found]) => (found ? Effect.succeed(found) : problem("nao_encontrado", `${story.key} não tem a MR ${url}`)),
  )

const Spelling = Schema.Struct({ url: Schema.String, path: Schema.String })

/** An MR keeps the spelling that it was first linked with, so that every story shares one observation of it. */
const firstSpelling = (story: Story, typed: MergeRequestRef): Query<typeof Spelling.Type> =>
  Effect.map(
    select(Spelling)`SELECT url, projeto_path AS path FROM mr WHERE iid = ${typed.number} ORDER BY id`,
    (others) => [...story.mergeRequests, ...others].find(({ url }) => isSameMergeRequest(url, typed.url)) ?? typed,
  )

/** Linking the same MR again changes nothing, however its URL is spelt. */
export const linkMergeRequest = (
  story: Story,
  typed: MergeRequestRef,
): Query<{ readonly created: boolean; readonly mergeRequest: MergeRequest }> =>
  Effect.gen(function* () {
    const { url, path } = yield* firstSpelling(story, typed)
    const { number } = typed
    const created = !story.mergeRequests.some((linked) => linked.url === url)
    if (created) {
      const iac = isInfrastructure(path)
      yield* execute`
        INSERT INTO mr (projeto, ref, url, projeto_path, iid, iac, adicionada_em)
        VALUES (${story.project}, ${story.ref}, ${url}, ${path}, ${number}, ${Number(iac)}, ${yield* now})`
      yield* record("mr.add", story, { url, projeto_path: path, iid: number, iac })
    }
    return { created, mergeRequest: yield* findLink(story, url) }
  })

/** Gives the MR as it was. */
export const unlinkMergeRequest = (story: Story, typed: string): Query<MergeRequest> =>
  Effect.gen(function* () {
    const url = spellingAmong(story.mergeRequests, typed)
    const link = yield* findLink(story, url)
    yield* execute`DELETE FROM mr WHERE projeto = ${story.project} AND ref = ${story.ref} AND url = ${url}`
    yield* record("mr.rm", story, { url })
    return link
  })

/** Null clears it. The same text again writes nothing. */
export const setPrecondition = (story: Story, url: string, precondition: string | null): Query<MergeRequest> =>
  Effect.gen(function* () {
    const link = yield* findLink(story, spellingAmong(story.mergeRequests, url))
    if (link.precondition === precondition) return link
    yield* execute`
      UPDATE mr SET precondicao = ${precondition} WHERE projeto = ${story.project} AND ref = ${story.ref} AND url = ${link.url}`
    yield* record("mr.precondicao", story, { url: link.url, de: link.precondition ?? "", para: precondition ?? "" })
    return { ...link, precondition }
  })
