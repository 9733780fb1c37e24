import { defineConfig } from "vitest/config"
import base from "../../vitest.config.ts"

/** Benchmarks borrow the tests' fixtures, and run one at a time so that none disturbs another. */
export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ["test/bench/*.bench.ts"],
    fileParallelism: false,
    testTimeout: 30 * 60_000,
    disableConsoleIntercept: true,
  },
})
