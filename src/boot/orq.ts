#!/usr/bin/env node
import { frequentBundle, loadBundle } from "./bundle.ts"

// orq never prints a stack, and the first one that Effect formats makes V8 parse the whole bundle again.
Error.stackTraceLimit = 0

const run = async (argv: ReadonlyArray<string>): Promise<void> => {
  const frequent = frequentBundle(argv)
  const quickly = frequent ? await loadBundle(frequent).main(argv) : undefined
  // Output has been flushed by then, and a stray handle must not keep a finished command alive.
  process.exit(quickly ?? (await loadBundle("main").main(argv)))
}

void run(process.argv.slice(2))
