import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import type { FrequentCommand } from "../boot/frequent-commands.ts"
import { add as addMergeRequest } from "./commands/mr/link.ts"
import { next } from "./commands/onda/show.ts"
import { add as addQuestion } from "./commands/pend/questions.ts"
import { status } from "./commands/us/status.ts"
import type { Command } from "./kit/command.ts"
import { processHost } from "./kit/host.ts"
import { runProgram } from "./kit/run.ts"

const commands: Record<FrequentCommand, Command> = {
  "us status": status,
  "onda proxima": next,
  "mr add": addMergeRequest,
  "pend add": addQuestion,
}

/** Like the whole program's `main`, but it gives up, having written nothing, if the database needs migrating. */
export const main = async (argv: ReadonlyArray<string>): Promise<number | undefined> => {
  let gaveUp = false
  const giveUp = Effect.suspend(() => {
    gaveUp = true
    return Effect.interrupt
  })
  const topic = { title: "", commands: Record.map(commands, (command) => async () => command) }
  const code = await runProgram({ topics: [topic], migrationWarnings: () => giveUp }, argv, processHost())
  return gaveUp ? undefined : code
}
