import * as Effect from "effect/Effect"
import type { Command } from "./command.ts"
import { processHost } from "./host.ts"
import { runProgram } from "./run.ts"

/**
 * The `main` of a bundle that holds one command, for those that agents run all day. Unlike the whole program's, it
 * gives up, having written nothing, if the database needs migrating, or if the command asks to for what it has left out.
 */
export const mainOf =
  (name: string, command: Command | ((giveUp: Effect.Effect<never>) => Command)) =>
  async (argv: ReadonlyArray<string>): Promise<number | undefined> => {
    let gaveUp = false
    const giveUp = Effect.suspend(() => {
      gaveUp = true
      return Effect.interrupt
    })
    const load = async (): Promise<Command> => (typeof command === "function" ? command(giveUp) : command)
    const topic = { title: "", commands: { [name]: load } }
    const code = await runProgram({ topics: [topic], migrationWarnings: () => giveUp }, argv, processHost())
    return gaveUp ? undefined : code
  }
