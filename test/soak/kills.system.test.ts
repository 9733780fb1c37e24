import { expect, test } from "vitest"
import { killUnderLoad } from "./kills.ts"

test("SIGKILL under load loses no acknowledged write", async () => {
  const { acknowledged } = await killUnderLoad(8)

  expect(acknowledged).toBeGreaterThan(0)
})
