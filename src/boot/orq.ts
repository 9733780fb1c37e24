#!/usr/bin/env node
import { loadBundle } from "./bundle.ts"
import { frequentCommands } from "./frequent-commands.ts"

// orq never prints a stack, and the first one that Effect formats makes V8 parse the whole bundle again.
Error.stackTraceLimit = 0

const run = async (argv: ReadonlyArray<string>): Promise<void> => {
  const isFrequent = frequentCommands.some((name) => name === `${argv[0]} ${argv[1]}`)
  const quickly = isFrequent ? await loadBundle("frequent").main(argv) : undefined
  // Output has been flushed by then, and a stray handle must not keep a finished command alive.
  process.exit(quickly ?? (await loadBundle("main").main(argv)))
}

void run(process.argv.slice(2))
