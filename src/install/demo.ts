import { spawn } from "node:child_process"
import { once } from "node:events"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { type OrqError, problem } from "../domain/errors.ts"
import { ownCommand } from "../system/build.ts"
import { Settings } from "../system/settings.ts"

/** Hands the terminal to the package's demo. When interrupted, it waits for the demo to remove what it made. */
export const runDemo = (flags: ReadonlyArray<string>): Effect.Effect<void, OrqError, Settings> =>
  Effect.gen(function* () {
    const { env } = yield* Settings
    const [node, script] = ownCommand()
    const demo = spawn(node, [join(script, "../../scripts/demo/main.mjs"), ...flags], { env, stdio: "inherit" })
    const ended = Effect.promise(() => once(demo, "exit"))
    yield* Effect.onInterrupt(ended, () => Effect.when(ended, () => demo.kill()))
    if (demo.exitCode !== 0) return yield* problem("demo_falhou", "a demonstração não chegou ao fim")
  })
