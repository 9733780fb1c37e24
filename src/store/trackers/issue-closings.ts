import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { NullableString } from "../../domain/schema.ts"
import { type StoryRef, storyKey } from "../../domain/waves/refs.ts"
import { execute, type Query, select } from "../db/query.ts"

const Closing = Schema.Struct({ project: Schema.String, ref: Schema.Int, closedFor: NullableString })

/** By story key. `closedFor` names the deliveries for which the issue was closed, and is null until then. */
export const readIssueClosings: Query<ReadonlyMap<string, typeof Closing.Type>> = Effect.map(
  select(Closing)`SELECT projeto AS project, ref, fechada_por AS closedFor FROM ext_issue`,
  (rows) => new Map(rows.map((row) => [storyKey(row), row])),
)

/** From now on the issue is closed after its merge, even if its wave has ended by then. */
export const expectIssueClosing = ({ project, ref }: StoryRef): Query<void> =>
  execute`INSERT INTO ext_issue (projeto, ref) VALUES (${project}, ${ref}) ON CONFLICT DO NOTHING`

export const recordIssueClosed = ({ project, ref }: StoryRef, deliveries: string): Query<void> =>
  execute`INSERT OR REPLACE INTO ext_issue (projeto, ref, fechada_por) VALUES (${project}, ${ref}, ${deliveries})`
