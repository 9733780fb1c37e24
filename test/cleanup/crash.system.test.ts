import { execFileSync } from "node:child_process"
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { startSimulator } from "../support/herdr/index.ts"
import { scratchDir, started } from "../support/orq.ts"
import { contentsOf, events, lethal, story } from "./world.ts"

const withoutStamps = (text: string) => text.replace(/\d{8}T\d{6}Z-\d+/g, "")

test("killed before and after each outside call, a second run ends the same and touches nothing else", {
  timeout: 600_000,
}, async () => {
  const herdr = await started(startSimulator())
  // With no socket, Herdr is a process like the other tools.
  const { orq, repo, worktree, declare, left } = await story({ env: { ORQ_HERDR_BIN: herdr.bin } })
  const { workspaceId } = await herdr.createWorkspace("loja")
  const agents = async () => (await herdr.snapshot()).agents.map(({ name }) => name).sort()
  const startAgent = async (name: string) =>
    herdr.setAgent(await herdr.createPane(workspaceId, { cwd: worktree.path }), "idle", { name })
  await startAgent("bystander")
  declare({ panes: ["executor"] })
  worktree.write({ ".env": "SECRET=1" })
  const bystander = repo.addWorktree("TG-12")
  bystander.commit({ "theirs.txt": "theirs" })
  bystander.git("push", "--quiet", "origin", "TG-12")
  // The forge's answer never changes here, and its stand-in costs a Node start.
  const gh = join(scratchDir(), "gh")
  const replay = `#!/bin/sh\nout="$0.$(echo "$*" | cksum)"\n[ -s "$out" ] || '${orq.env.ORQ_GH_BIN}' "$@" > "$out"\nexec cat "$out"\n`
  writeFileSync(gh, replay, { mode: 0o755 })
  const living = orq.with({ ORQ_GH_BIN: gh })
  const dying = lethal(living, ["git", "gh", "herdr"])

  const pristine = join(scratchDir(), "home")
  execFileSync("cp", ["-a", orq.home, pristine])
  async function reset() {
    for (const name of readdirSync(orq.home)) rmSync(join(orq.home, name), { recursive: true })
    execFileSync("cp", ["-a", `${pristine}/.`, orq.home])
    if (!(await agents()).includes("executor")) await startAgent("executor")
  }
  const state = async () => ({
    left: left(),
    agents: await agents(),
    refs: [repo, repo.origin].map(({ git }) => withoutStamps(git("for-each-ref"))),
    config: repo.git("config", "--local", "--list"),
    bystander: contentsOf(bystander.path),
    diary: events(orq, "limpar.removido").map(({ tipo }) => tipo),
    rescues: orq.sql("SELECT conteudo, guardado_em IS NOT NULL AS whole FROM ext_resgate ORDER BY 1"),
    copies: Object.entries(contentsOf(orq.stateDir))
      .filter(([path]) => path.startsWith("resgates/"))
      .map(([path, content]) => withoutStamps(path) + content)
      .sort(),
  })

  // Two kills leave the same behind unless a file changed between them, or Herdr was called.
  const trace = join(scratchDir(), "trace")
  const files = `find "$HOME" -path "$HOME/scripts" -prune -o ! -type d ! -name '*-shm' -printf '%p %s %T@\\n' | cksum`
  const eachMoment = `echo "$(${files}) $(case "$0" in *herdr) echo $n ;; esac)" >> '${trace}'`
  await reset()
  await dying.with({ EACH_MOMENT: eachMoment }).json("limpar 1")
  const expected = await state()
  expect(expected).toMatchObject({ left: [], agents: ["bystander"], rescues: Array(5).fill({ whole: 1 }) })
  const marks = readFileSync(trace, "utf8").trimEnd().split("\n")
  const moments = marks.flatMap((mark, index) => (mark === marks[index - 1] ? [] : [index + 1]))

  // A second run depends only on what the first left behind, so each distinct wreck is resumed once.
  const resumed = new Set<string>()
  for (const moment of moments) {
    await reset()
    expect((await dying.with({ KILL_AT: String(moment) }).run("limpar 1")).signal).toBe("SIGKILL")
    const wreck = JSON.stringify(await state())
    if (resumed.has(wreck)) continue
    resumed.add(wreck)
    expect((await living.json("limpar 1")).completa, `after moment ${moment}`).toBe(true)
    expect(await state(), `after moment ${moment}`).toEqual(expected)
  }
  expect(marks.length).toBeGreaterThan(50)
  expect(resumed.size).toBeGreaterThan(10)
})
