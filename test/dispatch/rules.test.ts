import { expect, test } from "vitest"
import { agentCommand } from "../../src/domain/dispatch/agent-command.ts"
import { agentFiles, questionFileExample } from "../../src/domain/dispatch/brief.ts"
import { isDispatchPane } from "../../src/domain/dispatch/tab.ts"
import { drop } from "../questions/support.ts"
import { withWave } from "../support/orq.ts"

const launch = {
  purpose: "trabalho",
  worktree: "/wt",
  files: agentFiles({ workFolder: "/w", tmpFolder: "/t" }, "trabalho"),
}

test("a reviewer is the project's, and may edit its review but not the worktree", () => {
  const project = { agent: { kind: "codex", argv: [] }, reviewer: { kind: "claude", argv: ["--model", "opus"] } }
  const { kind, args } = agentCommand(project, { ...launch, purpose: "revisao" })
  expect(`${kind} ${args.join(" ")}`).toMatch(
    /^claude --model opus .*Edit\(\/\/w\/revisao.md\).* --disallowedTools Edit\(\/\/wt\/\*\*\) -- /,
  )
})

test("the brief's example of a question file imports", async () => {
  const orq = await withWave("1")
  expect(await orq.json("pend importar", drop(orq, questionFileExample).path)).toMatchObject({ chave: "loja/1#P1" })
})

test.each([
  ["codex", "-m o3 --skip-git-repo-check -o out.txt --color=never -s read-only", undefined, "-m o3 -s read-only"],
  ["claude", "--max-turns 9 --model opus -p", undefined, "--model opus"],
  ["claude", "--model opus", "codex", ""],
  ["comando", "./agent.sh --fast", undefined, ""],
])("a project's %s with `%s`, dispatched as %s, passes on `%s`", (kind, argv, chosen, passed) => {
  const { args } = agentCommand({ agent: { kind, argv: argv.split(" ") } }, { ...launch, kind: chosen })
  const ours = args.findIndex((word) => word === "--allowedTools" || word === "--")
  expect([args.slice(0, ours).join(" "), args.slice(-2)]).toEqual([
    passed,
    ["--", "Leia /w/brief.md e siga as instruções."],
  ])
})

test.each([
  ["moved and renamed", { id: "w2:p1", terminalId: "term_1", tabLabel: "mine", cwd: "/home" }, true],
  ["restored after a restart", { id: "w1:p2", terminalId: "term_9", tabLabel: "loja/1", cwd: "/home" }, true],
  ["opened but never recorded", { id: "w1:p7", terminalId: "term_9", tabLabel: "loja/1", cwd: "/wt/TG-1/src" }, true],
  ["another with the same id", { id: "w1:p2", terminalId: "term_9", tabLabel: "notes", cwd: "/wt/TG-1" }, false],
  ["another with the same label", { id: "w1:p7", terminalId: "term_9", tabLabel: "loja/1", cwd: "/wt/TG-12" }, false],
])("whether a pane is the dispatch's: %s", (_, pane, expected) => {
  const history = { label: "loja/1", opened: [{ paneId: "w1:p2", terminalId: "term_1" }], worktrees: ["/wt/TG-1"] }
  expect(isDispatchPane(history, pane)).toBe(expected)
})
