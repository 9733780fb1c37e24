import { defineConfig } from "vitest/config"
import base from "../../vitest.config.ts"

/** The long forms of the simulation and of the tests with real processes. */
export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ["test/soak/*.soak.ts"],
    testTimeout: 0,
    disableConsoleIntercept: true,
    // Histories make a lot of short-lived garbage.
    poolOptions: { forks: { execArgv: ["--max-semi-space-size=128"] } },
  },
})
