import * as Schema from "effect/Schema"
import { MergeRequestFacts, MergeState } from "../../domain/deliveries/merge-request.ts"
import { key } from "../../domain/schema.ts"
import { cacheOf } from "../sources/cache.ts"

/** The Go orq writes only `estado` and `web_url`, and each release of ours the facts that it knew. */
const StoredMergeRequest = Schema.partialWith(
  Schema.Struct({
    state: key("estado", MergeState),
    webUrl: key("web_url", Schema.String),
    ...MergeRequestFacts.fields,
    since: key("desde", Schema.String),
  }),
  { exact: true },
)

/** By normalised URL. */
export const mergeRequestCache = cacheOf("mr", StoredMergeRequest)
