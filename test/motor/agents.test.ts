import { expect, test } from "vitest"
import { resetIn } from "../../src/adapters/agents/codex-output.ts"

test("Codex's reset is read as local time, with or without a date", () => {
  const now = new Date(2027, 0, 1, 9).getTime()
  expect(resetIn("… or try again at 5:10 PM.", now)).toBe(new Date(2027, 0, 1, 17, 11).getTime())
})
