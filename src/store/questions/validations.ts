import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { problem } from "../../domain/errors.ts"
import { type StoryRef, storyKey } from "../../domain/waves/refs.ts"
import { type Query, selectFirst } from "../db/query.ts"

const Row = Schema.Struct({ url: Schema.String, version: Schema.Int })

/** The MR that delivers the story's spec, and how many specs the story has had. */
export const findSpecToValidate = (story: StoryRef): Query<typeof Row.Type> =>
  Effect.flatMap(
    selectFirst(
      Row,
    )`SELECT mr_url AS url, versao AS version FROM spec WHERE projeto = ${story.project} AND ref = ${story.ref}`,
    (spec) =>
      spec
        ? Effect.succeed(spec)
        : problem("uso", `${storyKey(story)} não tem spec para validar`, "registre-a com `orq spec registrar`"),
  )
