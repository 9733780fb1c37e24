import { existsSync, readFileSync } from "node:fs"
import { expect, test } from "vitest"
import { faults, withFault } from "./faults.mjs"

const inTree = (path: string) => new URL(`../../${path}`, import.meta.url)

test.each(faults)("the deliberate fault $name still applies", (fault) => {
  const source = readFileSync(inTree(fault.file), "utf8")
  expect(withFault(source, fault), `${fault.file} must hold ${JSON.stringify(fault.from)} once`).toBeDefined()
  expect(existsSync(inTree(fault.testFile)), fault.testFile).toBe(true)
})
