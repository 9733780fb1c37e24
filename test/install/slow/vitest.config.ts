import { defineConfig } from "vitest/config"
import base from "../../../vitest.config.ts"

export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ["test/install/slow/*.test.ts"],
    exclude: [],
    minWorkers: 2,
    maxWorkers: 2,
    testTimeout: 15 * 60_000,
  },
})
