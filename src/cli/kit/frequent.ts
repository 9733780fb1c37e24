import * as Effect from "effect/Effect"
import type { Command } from "./command.ts"
import { processHost } from "./host.ts"
import { runProgram } from "./run.ts"

/**
 * The `main` of a bundle that holds one command, for those that agents run all day. Unlike the whole program's, it
 * gives up, having written nothing, if the database needs migrating.
 */
export const mainOf =
  (name: string, command: Command) =>
  async (argv: ReadonlyArray<string>): Promise<number | undefined> => {
    let gaveUp = false
    const giveUp = Effect.suspend(() => {
      gaveUp = true
      return Effect.interrupt
    })
    const topic = { title: "", commands: { [name]: async () => command } }
    const code = await runProgram({ topics: [topic], migrationWarnings: () => giveUp }, argv, processHost())
    return gaveUp ? undefined : code
  }
