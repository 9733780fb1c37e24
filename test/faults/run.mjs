// Puts each deliberate fault into a copy of the tree, and fails unless its test catches it.
import { spawnSync } from "node:child_process"
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { faults, withFault } from "./faults.mjs"

const root = fileURLToPath(new URL("../..", import.meta.url))
const copied = ["src", "test", "migrations", "skills", "package.json", "tsconfig.json", "vitest.config.ts"]

const literal = (text) => text.replace(/[^\w ]/g, "\\$&")

/** Runs the tests that these faults name, and gives the result of each that ran. */
function runTests(tree, chosen) {
  const report = join(tree, "report.json")
  const files = new Set(chosen.map(({ testFile }) => testFile))
  const names = `(${chosen.map(({ testName }) => literal(testName)).join("|")})$`
  const vitest = ["node_modules/vitest/vitest.mjs", "run", ...files, "-t", names, "--no-file-parallelism", "--no-cache"]
  rmSync(report, { force: true })
  spawnSync(process.execPath, [...vitest, "--reporter=json", `--outputFile=${report}`], {
    cwd: tree,
    stdio: ["ignore", "ignore", "inherit"],
  })
  return JSON.parse(readFileSync(report, "utf8")).testResults.flatMap(({ name: path, assertionResults }) =>
    assertionResults.filter(({ status }) => ["passed", "failed"].includes(status)).map((test) => ({ ...test, path })),
  )
}

/** A property reports the assertion that failed after its own words. */
const isAssertion = (message) => /^(Got )?AssertionError/m.test(message)

/** Why the fault does not count as caught; undefined if it does. `clean` are the results with no fault. */
function whyNotCaught(tree, clean, fault) {
  const own = clean.filter(({ path, fullName }) => path.endsWith(fault.testFile) && fullName.endsWith(fault.testName))
  if (own.length === 0) return "its test did not run"
  if (own.some(({ status }) => status === "failed")) return "its test fails without it"

  const file = join(tree, fault.file)
  const source = readFileSync(file, "utf8")
  const faulty = withFault(source, fault)
  if (faulty === undefined) return "it no longer applies"
  writeFileSync(file, faulty)
  const results = runTests(tree, [fault])
  writeFileSync(file, source)

  const failures = results.flatMap(({ failureMessages }) => failureMessages)
  if (results.length === 0) return "it keeps its test from loading"
  if (failures.length === 0) return "it survived"
  return failures.some(isAssertion) ? undefined : `no assertion failed, but ${failures[0].split("\n")[0]}`
}

const wanted = process.argv.slice(2).join(" ")
const chosen = faults.filter(({ name, invariant }) => name.includes(wanted) || invariant.includes(wanted))
if (chosen.length === 0) {
  console.error(`No fault or invariant in test/faults/faults.mjs has "${wanted}" in its name.`)
  process.exit(2)
}

const tree = realpathSync(mkdtempSync(join(tmpdir(), "orq-faults-")))
try {
  for (const name of copied) cpSync(join(root, name), join(tree, name), { recursive: true })
  symlinkSync(join(root, "node_modules"), join(tree, "node_modules"))
  const clean = runTests(tree, chosen)
  let caught = 0
  for (const fault of chosen) {
    const why = whyNotCaught(tree, clean, fault)
    if (why === undefined) caught++
    console.log(`${why ? "FAILED" : "caught"}  ${fault.name} (${fault.invariant}): ${why ?? fault.testFile}`)
  }
  console.log(`\n${caught} of ${chosen.length} faults caught`)
  process.exitCode = caught === chosen.length ? 0 : 1
} finally {
  rmSync(tree, { recursive: true, force: true })
}
