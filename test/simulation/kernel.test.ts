import "./system-calls.ts"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { describe, expect, test } from "vitest"
import { Database, write } from "../../src/store/db/database.ts"
import { registerCoordinator } from "../../src/store/waves/coordinators.ts"
import { holdLock, isLocked } from "../../src/system/flock.ts"
import { Environment } from "../../src/system/settings.ts"
import { makeOrq } from "../support/orq.ts"
import { Kernel } from "./kernel.ts"

describe("a simulated kill", () => {
  test("runs no finalizer, frees the locks, and keeps a transaction whole or not at all", async () => {
    const orq = makeOrq()
    await orq.json("coord list")
    const lock = join(orq.home, "lock")
    const kernel = new Kernel()
    const rows = () => ["coordenador", "evento"].map((table) => orq.sql(`SELECT * FROM ${table}`).length)
    let finalized = 0
    const register = (name: string) =>
      holdLock(lock, { onBusy: () => "busy" }).pipe(
        Effect.zipRight(write(registerCoordinator({ name }))),
        Effect.ensuring(Effect.sync(() => finalized++)),
        Effect.scoped,
        Effect.provide(Database.Default),
        Effect.provideService(Environment, orq.env),
      )

    const outcomes = []
    for (let fuse = 1; finalized === 0; fuse++) {
      kernel.spawn("writer", () => register(`c${fuse}`)).fuse = fuse
      await kernel.run(1000)
      outcomes.push(rows())
      expect(Effect.runSync(isLocked(lock))).toBe(false)
    }

    // Killed after each of four statements, then just after the commit, and at last not at all.
    expect(outcomes.map(String)).toEqual(["0,0", "0,0", "0,0", "0,0", "1,1", "2,2"])
  })
})
