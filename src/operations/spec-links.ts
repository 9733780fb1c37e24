import { randomBytes } from "node:crypto"
import * as Effect from "effect/Effect"
import type { OrqError } from "../domain/errors.ts"
import { type PublicSpec, publicSpec, type SpecLink } from "../domain/specs/link.ts"
import type { StoryQuery } from "../domain/waves/refs.ts"
import { Database, read, write } from "../store/db/database.ts"
import { readSpecContent } from "../store/specs/files.ts"
import { addLink, countAccess, type NewLink, storyOfLink } from "../store/specs/links.ts"
import { requireSpec } from "../store/specs/registration.ts"
import { findStory, getStory } from "../store/waves/stories.ts"
import { sha256 } from "../system/sha256.ts"

const codeBytes = 32

/** The code is given here, once, and kept nowhere. */
export const createSpecLink = (
  query: StoryQuery,
  request: NewLink,
): Effect.Effect<SpecLink & { readonly story: string; readonly code: string }, OrqError, Database> =>
  write(
    Effect.gen(function* () {
      const story = yield* findStory(query)
      yield* requireSpec(story, "uso")
      const code = randomBytes(codeBytes).toString("base64url")
      return { ...(yield* addLink(story, sha256(code), request)), story: story.key, code }
    }),
  )

/** What a link's page shows. A malformed, unknown, revoked or expired code all give undefined. */
export const openSpecLink = (code: string): Effect.Effect<PublicSpec | undefined, OrqError, Database> =>
  Effect.gen(function* () {
    const hash = sha256(code)
    const page = yield* read(
      Effect.gen(function* () {
        const ref = yield* storyOfLink(hash)
        if (ref === undefined) return undefined
        const story = yield* getStory(ref)
        return publicSpec(story, yield* requireSpec(story), (yield* readSpecContent(story)).version)
      }),
    )
    // A reader is not turned away because the count could not be written.
    if (page) yield* Effect.ignore((yield* Database).writeQuietly(countAccess(hash)))
    return page
  })
