import * as Schema from "effect/Schema"
import { MergeRequestFacts, MergeState } from "../../domain/deliveries/merge-request.ts"
import { key, orNull } from "../../domain/schema.ts"
import { cacheOf } from "../sources/cache.ts"

const StoredError = Schema.Struct({
  code: key("codigo", Schema.String),
  message: key("mensagem", Schema.String),
  at: key("em", Schema.String),
})

/** Each release, ours or the Go orq's, writes the facts that it knew. */
const StoredMergeRequest = Schema.partialWith(
  Schema.Struct({
    state: key("estado", MergeState),
    webUrl: key("web_url", Schema.String),
    ...MergeRequestFacts.fields,
    since: key("desde", Schema.String),
    /** Only the Go orq writes these two, since it reads the pipeline and the approval in a call of their own. */
    healthAt: key("situacao_em", orNull(Schema.String)),
    healthError: key("situacao_erro", orNull(StoredError)),
  }),
  { exact: true },
)

/** By normalised URL. */
export const mergeRequestCache = cacheOf("mr", StoredMergeRequest)
