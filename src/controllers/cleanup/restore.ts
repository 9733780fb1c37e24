import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { Git } from "../../adapters/git/git.ts"
import { newestFirst, type Rescue, type Restored } from "../../domain/cleanup/rescue.ts"
import { noResources, withAdditions } from "../../domain/cleanup/resources.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import { chooseStory, type StoryQuery, type StoryRef, storyKey } from "../../domain/waves/refs.ts"
import { dropCleanupCondition, setRestored } from "../../store/cleanup/cleanup.ts"
import { rescuesOnDisk } from "../../store/cleanup/rescue-files.ts"
import { listRescues } from "../../store/cleanup/rescues.ts"
import { holdStoryLock, readResources, saveResources } from "../../store/cleanup/resources.ts"
import { Database, read, write } from "../../store/db/database.ts"
import { hasLiveClaim } from "../../store/motor/claims.ts"
import { record } from "../../store/waves/journal.ts"
import { findStory } from "../../store/waves/stories.ts"
import { Settings } from "../../system/settings.ts"
import { bringBack } from "./bring-back.ts"

export interface Restoration {
  readonly story: string
  readonly items: ReadonlyArray<Restored>
}

/** The two ways to the rescues: with the database, and from their manifests alone. */
export interface Rescues<R> {
  /** The whole ones, newest first. */
  readonly list: (query: StoryQuery | undefined) => Effect.Effect<ReadonlyArray<Rescue>, OrqError, R>
  /** Brings back all that is held for the story, overwriting nothing. Safe to repeat. */
  readonly restore: (query: StoryQuery) => Effect.Effect<Restoration, OrqError, R>
}

const nothingHeld = (story: StoryRef): OrqError =>
  problem("nao_encontrado", `não há resgate de ${storyKey(story)}`, "veja `orq restaurar --list`")

const storyOnDisk = (query: StoryQuery): Effect.Effect<StoryRef, OrqError, Settings> =>
  Effect.gen(function* () {
    const candidates = (yield* rescuesOnDisk(yield* (yield* Settings).stateDir))
      .filter(({ project, ref }) => ref === query.ref && project === (query.project ?? project))
      .map(({ project, ref }) => ({ project, ref, inOwnOpenWave: false }))
    return yield* chooseStory(
      query,
      Arr.dedupeWith(candidates, (a, b) => a.project === b.project),
      null,
    )
  })

/** A database that was started anew no longer knows the story. */
const storyOf = (query: StoryQuery): Effect.Effect<StoryRef, OrqError, Settings | Database> =>
  Effect.catchIf(
    read(findStory(query)),
    ({ code }) => code === "nao_encontrado",
    () => storyOnDisk(query),
  )

const wholeRescues = (story: StoryRef | undefined): Effect.Effect<ReadonlyArray<Rescue>, OrqError, Database> =>
  Effect.map(
    listRescues(story),
    Arr.filter(({ heldAt }) => heldAt !== null),
  )

/** A checkout of an earlier generation is missing from the newest file, and no cleanup would find it. */
const recordCheckouts = (
  story: StoryRef,
  held: ReadonlyArray<Rescue>,
): Effect.Effect<void, OrqError, Settings | Database> =>
  Effect.gen(function* () {
    const before = yield* readResources(story)
    const known = before?.resources ?? noResources(story)
    const next = held
      .flatMap(({ content }) => ("checkout" in content ? [content.checkout] : []))
      .reduce(
        (resources, checkout) =>
          resources.checkouts.some(({ worktree }) => worktree === checkout.worktree)
            ? resources
            : withAdditions(resources, { checkout }),
        known,
      )
    if (next !== known) yield* saveResources(next, before, () => Effect.void)
  })

export const withDatabase: Rescues<Settings | Database | Git> = {
  list: (query) => (query ? Effect.flatMap(storyOf(query), wholeRescues) : wholeRescues(undefined)),
  restore: (query) =>
    Effect.gen(function* () {
      const { ensureWritable, stateDir } = yield* Database
      const story = yield* storyOf(query)
      const key = storyKey(story)
      yield* ensureWritable
      yield* holdStoryLock(story)
      const held = yield* wholeRescues(story)
      if (held.length === 0) return yield* nothingHeld(story)
      if (yield* read(hasLiveClaim(story))) {
        return yield* problem(
          "restauracao_recusada",
          `${key} tem uma reivindicação viva do motor`,
          "veja `orq motor status`",
        )
      }
      // Before recursos.json is back, or a daemon would clean the story again after a crash in between.
      const intent = [
        setRestored(story, true),
        dropCleanupCondition({ key }),
        record("resgate.restaurar", story, { itens: held.length }),
      ]
      yield* write(Effect.all(intent))
      const items = yield* bringBack(stateDir, held)
      yield* recordCheckouts(story, held)
      return { story: key, items }
    }).pipe(Effect.scoped),
}

export const withoutDatabase: Rescues<Settings | Git> = {
  list: (query) =>
    Effect.gen(function* () {
      const story = query && (yield* storyOnDisk(query))
      return newestFirst(yield* rescuesOnDisk(yield* (yield* Settings).stateDir, story))
    }),
  restore: (query) =>
    Effect.gen(function* () {
      const stateDir = yield* (yield* Settings).stateDir
      const story = yield* storyOnDisk(query)
      yield* holdStoryLock(story)
      return {
        story: storyKey(story),
        items: yield* bringBack(stateDir, newestFirst(yield* rescuesOnDisk(stateDir, story))),
      }
    }).pipe(Effect.scoped),
}
