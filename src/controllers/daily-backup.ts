import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { isDailyDue } from "../domain/db/backup.ts"
import { settled } from "../reconcile/controller.ts"
import { listBackups, takeBackup } from "../store/db/backups.ts"
import { Database } from "../store/db/database.ts"
import type { MakeController } from "./services.ts"

/** The database has a copy that is less than a day old. */
export const dailyBackup: MakeController = () =>
  Effect.map(Database, ({ stateDir }) => ({
    name: "copia",
    every: "10 minutes",
    targets: Effect.succeed([{ key: "central.db" }]),
    reconcile: () =>
      Effect.gen(function* () {
        if (isDailyDue(yield* listBackups(stateDir), yield* Clock.currentTimeMillis))
          yield* takeBackup(stateDir, "diaria")
        return settled
      }),
  }))
