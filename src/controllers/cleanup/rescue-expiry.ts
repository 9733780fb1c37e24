import * as Effect from "effect/Effect"
import { expiryOf, parseRescueDays, type Rescue, rescueName } from "../../domain/cleanup/rescue.ts"
import { currentTimestamp } from "../../domain/time.ts"
import { type StoryRef, storyKey, storyOfKey } from "../../domain/waves/refs.ts"
import { type Outcome, settled } from "../../reconcile/controller.ts"
import { listRescues } from "../../store/cleanup/rescues.ts"
import { holdStoryLock } from "../../store/cleanup/resources.ts"
import { read } from "../../store/db/database.ts"
import { record } from "../../store/waves/journal.ts"
import { getStory } from "../../store/waves/stories.ts"
import { Settings } from "../../system/settings.ts"
import type { MakeController } from "../services.ts"
import { dropRescue } from "./rescue.ts"
import type { Cleaning, CleanupServices } from "./services.ts"

/** While the setting cannot be read, nothing expires. */
const expired = (story?: StoryRef): Cleaning<ReadonlyArray<Rescue>> =>
  Effect.gen(function* () {
    const days = yield* parseRescueDays((yield* Settings).value("ORQ_RESGATE_DIAS"))
    const now = yield* currentTimestamp
    return (yield* read(listRescues(story))).filter((rescue) => expiryOf(rescue, days) <= now)
  })

const expire = (key: string): Cleaning<Outcome> =>
  Effect.gen(function* () {
    const story = yield* read(getStory(storyOfKey(key)))
    yield* holdStoryLock(story, 0)
    for (const rescue of yield* expired(story)) {
      yield* dropRescue(
        rescue,
        record("resgate.expirado", story, { tipo: rescue.content.kind, resgate: rescueName(rescue) }),
      )
    }
    return settled
  }).pipe(Effect.scoped)

/** Per story: nothing is held past its days. It runs even with the automatic cleanup off, as `orq limpar` rescues too. */
export const rescueExpiry: MakeController = () =>
  Effect.map(Effect.context<CleanupServices>(), (services) => ({
    name: "resgate",
    every: "1 hour",
    targets: expired().pipe(
      Effect.map((rescues) => Array.from(new Set(rescues.map(storyKey)), (key) => ({ key }))),
      Effect.provide(services),
    ),
    reconcile: (key) => Effect.provide(expire(key), services),
  }))
