import { existsSync } from "node:fs"
import { it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/TestClock"
import { expect } from "vitest"
import { rescueExpiry } from "../../src/controllers/cleanup/rescue-expiry.ts"
import { makeWorld, sh, works } from "../motor/world.ts"
import { clean, conditions, passOf } from "./world.ts"

it.effect("a story that the motor delivered is cleaned whole, and its rescues expire with no alarm", () =>
  Effect.gen(function* () {
    const world = makeWorld({
      // The motor takes these commits back, as they hold what `preparar` made.
      agent: `git add -A; git commit -qm first; ${works}; git add -A; git commit -qm second`,
      project: {
        preparar: sh("ln -sfn ~/modules node_modules; echo A=1 > .env.local"),
        verificar: sh("mkdir -p reports; echo ok > reports/junit.xml"),
      },
    })
    expect(yield* Effect.promise(() => world.motor("--issues 1"))).toMatchObject({ exit: 0 })
    world.repo.merge("orq/loja-1", "squash")

    const { report, items } = yield* Effect.promise(() => clean(world, "loja/1"))
    expect(report.completa, JSON.stringify(items)).toBe(true)
    expect([existsSync(world.worktree(1).path), world.remoteBranches()]).toEqual([false, ["main"]])
    expect(world.repo.git("log", "--format=%s", "--glob=refs/orq/resgate")).toContain("second")
    expect(world.deliveries()).toMatchObject([{ estado: "mesclada" }])

    yield* TestClock.setTime(Date.now() + 15 * 86_400_000)
    yield* passOf(rescueExpiry, world)
    expect([conditions(world), world.sql("SELECT conteudo FROM ext_resgate")]).toEqual([[], []])
  }),
)
