import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { hasOwnWork, leadToUnmergedWork } from "../../adapters/git/reachability.ts"
import {
  announcementOf,
  expiryOf,
  expiryOnceAnnounced,
  parseRescueDays,
  type Rescue,
  rescueName,
  targetOf,
} from "../../domain/cleanup/rescue.ts"
import { deliveriesOf } from "../../domain/deliveries/delivery.ts"
import { currentTimestamp } from "../../domain/time.ts"
import { type StoryKey, storyKey, storyOfKey } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import { type Outcome, settled, type Target, waiting } from "../../reconcile/controller.ts"
import { hasManifest, rescueFolder, writeManifest } from "../../store/cleanup/rescue-files.ts"
import { announcedAt, announcementEvent, listRescues } from "../../store/cleanup/rescues.ts"
import { holdStoryLock } from "../../store/cleanup/resources.ts"
import { Database, read, write } from "../../store/db/database.ts"
import { record } from "../../store/waves/journal.ts"
import { storiesAmong } from "../../store/waves/stories.ts"
import { surveyTree } from "../../system/file-tree.ts"
import { Settings } from "../../system/settings.ts"
import type { MakeController } from "../services.ts"
import { dropRescue } from "./rescue.ts"
import type { Cleaning, CleanupServices } from "./services.ts"

/** While the setting cannot be read, nothing expires. */
const rescueDays: Cleaning<number> = Effect.flatMap(Settings, ({ value }) => parseRescueDays(value("ORQ_RESGATE_DIAS")))

/** Whether it has uncommitted files, or commits that are nowhere else. When git cannot tell, it has. */
const holdsUnmergedWork = (rescue: Rescue, story: Story | undefined): Cleaning<boolean, never> =>
  Effect.gen(function* () {
    const { content } = rescue
    if ("path" in content) {
      const folder = rescueFolder((yield* Database).stateDir, rescue)
      const checkouts = existsSync(folder) ? (yield* surveyTree(folder)).checkouts : []
      return yield* Effect.exists(checkouts, (path) => hasOwnWork(join(folder, path)))
    }
    if (content.kind === "worktree" && content.changed.length > 0) return true
    const { checkout, tip, merged, objects = [], takenBack = [] } = content
    const isMergedHead = story && deliveriesOf(story).some(({ state, head }) => state === "mesclada" && head === tip)
    const candidates =
      merged || isMergedHead ? { commits: objects, merged: tip } : { commits: [tip, ...objects], merged: undefined }
    return yield* leadToUnmergedWork(checkout.repo, checkout.branch, { ...candidates, takenBack })
  }).pipe(Effect.orElseSucceed(() => true))

const expire = (key: StoryKey): Cleaning<Outcome> =>
  Effect.gen(function* () {
    const ref = storyOfKey(key)
    const [story] = yield* read(storiesAmong([ref]))
    const { stateDir } = yield* Database
    const [days, now] = yield* Effect.all([rescueDays, currentTimestamp])
    yield* holdStoryLock(ref, 0)
    const announced: Array<{ readonly rescue: Rescue; readonly expiry: string }> = []
    for (const rescue of yield* listRescues(ref)) {
      const { heldAt, content } = rescue
      // Release 1.0.0 wrote none.
      if (heldAt !== null && !hasManifest(stateDir, rescue)) yield* writeManifest(stateDir, rescue, heldAt)
      if (now < announcementOf(rescue, days)) continue
      const detail = { tipo: content.kind, resgate: rescueName(rescue) }
      if (heldAt !== null && (yield* holdsUnmergedWork(rescue, story))) {
        const since = yield* read(announcedAt(rescue))
        const expiry = expiryOnceAnnounced(rescue, days, since ?? now)
        if (since === undefined) yield* write(record(announcementEvent, story ?? ref, { ...detail, expira_em: expiry }))
        if (now < expiry) {
          announced.push({ rescue, expiry })
          continue
        }
      }
      if (expiryOf(rescue, days) <= now) yield* dropRescue(rescue, record("resgate.expirado", story ?? ref, detail))
    }
    const oldest = announced.at(-1)
    if (oldest === undefined) return settled
    return waiting({
      reason: "resgate_expirando",
      message: `o resgate de ${targetOf(oldest.rescue.content)} é a única cópia de trabalho não mesclado, e expira em ${oldest.expiry}`,
      recovery: `se ele ainda importa, \`orq restaurar ${key}\``,
    })
  }).pipe(Effect.scoped)

const targets: Cleaning<ReadonlyArray<Target<StoryKey>>> = Effect.gen(function* () {
  const { stateDir } = yield* Database
  const [days, now] = yield* Effect.all([rescueDays, currentTimestamp])
  const due = (yield* listRescues()).filter(
    (rescue) => announcementOf(rescue, days) <= now || (rescue.heldAt !== null && !hasManifest(stateDir, rescue)),
  )
  return Array.from(new Set(due.map(storyKey)), (key) => ({ key }))
})

/**
 * Per story: nothing is held past its days, and unmerged work is announced first. It runs even with the automatic
 * cleanup off, as `orq limpar` rescues too.
 */
export const rescueExpiry: MakeController<StoryKey> = () =>
  Effect.map(Effect.context<CleanupServices>(), (services) => ({
    name: "resgate",
    every: "1 hour",
    targets: Effect.provide(targets, services),
    reconcile: (key) => Effect.provide(expire(key), services),
  }))
