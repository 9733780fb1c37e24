import { closeSync, openSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { millisToSettle } from "../../src/domain/questions/settling.ts"
import { isOpenForWriting } from "../../src/system/procfs.ts"
import { scratchDir } from "../support/orq.ts"

test.each([
  ["written at once, a moment ago", { still: 10 }, true],
  ["written at once", { still: 60 }, false],
  ["empty", { still: 500, isEmpty: true }, true],
  ["appended to over a second", { took: 1000, still: 1500 }, true],
  ["appended to, and then left", { took: 1000, still: 2500 }, false],
  ["open in a writer that pauses", { still: 30_000, isOpen: true }, true],
  ["open in a writer that forgot it", { still: 90_000, isOpen: true }, false],
  ["dated in the future", { still: -3_600_000 }, false],
])("whether to wait for a file that is %s", (_, { took = 0, still, isEmpty = false, isOpen = false }, waits) => {
  const file = { createdAt: 0, modifiedAt: took, isEmpty }
  expect(millisToSettle(file, took + still, () => isOpen) > 0).toBe(waits)
})

test("a file is open for writing only while a writer has it", () => {
  const path = join(scratchDir(), "a.md")
  const [writer, reader] = [openSync(path, "a"), openSync(path, "r")]
  expect(isOpenForWriting(path)).toBe(true)
  closeSync(writer)
  expect(isOpenForWriting(path)).toBe(false)
  closeSync(reader)
})
