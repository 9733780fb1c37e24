#!/usr/bin/env node
import { loadBundle } from "./bundle.ts"

// Output has been flushed by now, and a stray handle must not keep a finished command alive.
void loadBundle()
  .program.main(process.argv.slice(2))
  .then((code) => process.exit(code))
