import * as Schema from "effect/Schema"
import { key } from "../schema.ts"
import { Timestamp } from "../time.ts"

export const ReviewOutcome = Schema.Literal("aprovada", "mudancas")
export type ReviewOutcome = typeof ReviewOutcome.Type

/** What a reviewer concluded. It stands until the story next changes its status or its agent. */
export const Review = Schema.Struct({
  /** Of its event in the journal. */
  id: Schema.Int,
  story: key("us", Schema.String),
  outcome: key("parecer", ReviewOutcome),
  at: key("em", Timestamp),
})
export type Review = typeof Review.Type
