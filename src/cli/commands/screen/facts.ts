import * as Effect from "effect/Effect"
import type { OrqError } from "../../../domain/errors.ts"
import { storyOfKey } from "../../../domain/refs.ts"
import { Database } from "../../../store/db/database.ts"
import { readJournal } from "../../../store/journal.ts"
import { currentSnapshot } from "../../../store/snapshot.ts"
import { daemonLockFile } from "../../../system/daemon-lock.ts"
import { lockHolder } from "../../../system/pid-lock.ts"
import type { Facts } from "../../../tui/model.ts"

const recentEvents = 20

export const loadFacts = (story?: string): Effect.Effect<Facts, OrqError, Database> =>
  Effect.gen(function* () {
    const { read, stateDir } = yield* Database
    return {
      snapshot: yield* read(currentSnapshot),
      journal: story === undefined ? [] : yield* read(readJournal({ story: storyOfKey(story), limit: recentEvents })),
      daemonRunning: (yield* lockHolder(daemonLockFile(stateDir))) !== undefined,
    }
  })
