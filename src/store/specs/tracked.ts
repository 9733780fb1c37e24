import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Flag, NullableString, Strings } from "../../domain/schema.ts"
import { isFollowed, type TrackedSpec } from "../../domain/specs/following.ts"
import { storyKey } from "../../domain/waves/refs.ts"
import { fragment, now, type Query, remembered, select, selectFirst } from "../db/query.ts"
import { mergeRequestCache } from "../deliveries/merge-request-cache.ts"
import { validVersions } from "./files.ts"
import { isStory } from "./registration.ts"
import { isItsValidation, specsWhere } from "./specs.ts"

const Row = Schema.Struct({
  project: Schema.String,
  ref: Schema.Number,
  endedAt: NullableString,
  /** When the last link that is not revoked expires. */
  linkedUntil: NullableString,
  validating: Schema.parseJson(Strings),
  cached: Schema.parseJson(Strings),
  currentSha: NullableString,
  consultedAt: NullableString,
  readingFailed: Flag,
})

type Stored = Omit<TrackedSpec, "hasActiveLink"> & Pick<typeof Row.Type, "linkedUntil">

/** Nothing in it depends on the time, so it holds until the data changes. */
const allSpecs: Query<ReadonlyArray<Stored>> = remembered(
  Effect.gen(function* () {
    const rows = yield* select(Row)`
      SELECT spec.projeto AS project, spec.ref, coalesce(cancelada_em, encerrada_em) AS endedAt,
        (SELECT max(coalesce(expira_em, '9999')) FROM spec_link
          WHERE projeto = spec.projeto AND ref = spec.ref AND revogado_em IS NULL) AS linkedUntil,
        (SELECT json_group_array(DISTINCT sha_validacao) FROM pendencia validation
          WHERE ${isItsValidation} AND aberta AND sha_validacao IS NOT NULL) AS validating,
        (SELECT json_group_array(sha) FROM ${validVersions} version
          WHERE version.projeto = spec.projeto AND version.ref = spec.ref) AS cached,
        sha AS currentSha, consultado_em AS consultedAt, erro_codigo IS NOT NULL AS readingFailed
      FROM spec CROSS JOIN us USING (projeto, ref) LEFT JOIN spec_leitura USING (projeto, ref)
        LEFT JOIN ext_cancelamento USING (onda_id, projeto, ref) JOIN onda ON onda.id = us.onda_id`
    if (rows.length === 0) return []
    const specs = yield* specsWhere(fragment`(us.projeto, us.ref) IN (SELECT projeto, ref FROM spec)`)
    const observed = yield* mergeRequestCache.read(Array.from(specs.values(), (spec) => spec.mergeRequestUrl))
    return rows.flatMap((row) => {
      const spec = specs.get(storyKey(row))
      if (spec === undefined) return []
      const { value, error = null } = observed.get(spec.mergeRequestUrl) ?? {}
      const { state, head, targetBranch, since } = value ?? {}
      const mergeRequest = { state, head: head ?? undefined, targetBranch: targetBranch || undefined, since, error }
      return { ...row, spec, mergeRequest }
    })
  }),
)

/** The specs that are still kept up to date. */
export const followedSpecs: Query<ReadonlyArray<TrackedSpec>> = Effect.gen(function* () {
  const at = yield* now
  return (yield* allSpecs)
    .map(({ linkedUntil, ...stored }) => ({ ...stored, hasActiveLink: linkedUntil !== null && linkedUntil > at }))
    .filter((tracked) => isFollowed(tracked, Date.parse(at)))
})

/** What was read from the forge is dropped if the spec has been replaced since the read began. */
export const unlessReplaced = (tracked: TrackedSpec, query: Query<unknown>): Query<void> =>
  Effect.flatMap(
    selectFirst(Schema.Unknown)`SELECT 1 FROM spec WHERE ${isStory(tracked)} AND versao = ${tracked.spec.version}`,
    (same) => (same ? Effect.asVoid(query) : Effect.void),
  )
