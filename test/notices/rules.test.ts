import { readFileSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { nextNoticeStep } from "../../src/domain/attention/notice-step.ts"
import { timesShown, viewOfAgent } from "../../src/domain/herdr/input-box.ts"
import { parseScreen } from "../../src/domain/herdr/screen.ts"

const view = (styled: string) => viewOfAgent(parseScreen(styled))

/** As Herdr 0.8.2 read them from Claude Code 2.1 and Codex 0.177, calling the agent idle each time. */
const recorded = (name: string) => readFileSync(new URL(`../fixtures/screens/${name}.ansi`, import.meta.url), "utf8")

describe("an agent's screen", () => {
  test.each([
    ["claude-empty", "empty"],
    ["claude-answered", "empty"],
    ["claude-draft", "draft"],
    ["claude-shell", "draft"],
    ["claude-model", "dialog"],
    ["claude-help", "dialog"],
    ["codex-empty", "empty"],
    ["codex-answered", "empty"],
    ["codex-draft", "draft"],
    ["codex-shell", "draft"],
    ["codex-model", "dialog"],
  ])("%s is %s", (name, input) => {
    expect(view(recorded(name)).input).toBe(input)
  })

  const boxed = (inside: string, above = "") => `${above}\n──────\n${inside}\n──────\n  ? for shortcuts`

  test.each([
    ["a suggestion under the cursor", boxed("❯ \x1b[7mr\x1b[0m\x1b[2mun the tests\x1b[0m"), "empty"],
    ["one letter under the cursor", boxed("❯ \x1b[7mr\x1b[0m"), "draft"],
    ["a draft in a colour with a 2 in it", boxed("❯ \x1b[38;2;2;2;2m/compact\x1b[0m"), "draft"],
    ["a draft that starts on its second line", boxed("❯\n\n  so far"), "draft"],
    ["a draft that ends in an empty quotation", boxed("❯ see this:\n  >"), "draft"],
    ["an agent that only spoke of a dialog", boxed("❯", "Press Esc to cancel it, or answer [y/n]."), "empty"],
    ["a box with sides", "╭────╮\n│ >  │\n╰────╯", "empty"],
    ["a prompt with no box", "› earlier\n\nDone.\n\n› \x1b[2mAsk\x1b[0m\n\n  100% left", "empty"],
    ["a menu that names no keys", "Theme\n❯ Dark\n  Light", "draft"],
    ["a question on a plain screen", "Overwrite it? (y/N)", "dialog"],
    ["a plain screen", "Done.\nAnything else?", "unknown"],
  ])("with %s is read right", (_, screen, input) => {
    expect(view(screen).input).toBe(input)
  })

  test("shows a line once it is in the conversation, however wrapped, and not while it is in the box", () => {
    const line = "[orq] A pendência loja/1#P1 foi respondida. Leia a resposta com: orq pend ver 'loja/1#P1'"
    const screens = [
      recorded("claude-answered"),
      recorded("codex-answered"),
      boxed("❯", `❯ ${line.replace("Leia ", "Leia\n  ")}`),
      boxed(`❯ ${line}`),
    ]
    expect(screens.map((screen) => timesShown(view(screen), line))).toEqual([1, 1, 1, 0])
  })
})

const typed = { count: 1, timesShown: 0, statusVersion: 7 }

test.each([
  ["an idle agent", {}, undefined, "Send"],
  ["a working one", { status: "working" }, undefined, "agente_ocupado"],
  ["one that is starting", { launching: true }, undefined, "agente_ocupado"],
  ["a draft, long after the focus left", { input: "draft" }, undefined, "pane_em_uso"],
  ["a pane in focus", { focused: true, quietMillis: 4000 }, undefined, "pane_em_foco"],
  ["a pane left in focus", { focused: true, quietMillis: 5000 }, undefined, "Send"],
  ["an unknown screen", { input: "unknown" }, undefined, "Send"],
  ["an unknown screen in focus", { input: "unknown", focused: true, quietMillis: 9e6 }, undefined, "pane_em_uso"],
  ["typed, and now in the conversation", { timesShown: 1, status: "working" }, typed, "Taken"],
  ["typed, and only an older copy shows", { timesShown: 1 }, { ...typed, timesShown: 1 }, "Send"],
  ["typed into a dialog that is still open", { input: "dialog" }, typed, "aviso_nao_entregue"],
  ["typed, and left in the box", { input: "draft" }, typed, "aviso_nao_entregue"],
  ["typed three times", {}, { ...typed, count: 3 }, "aviso_nao_entregue"],
  ["typed three times, before the agent's last turn", { statusVersion: 9 }, { ...typed, count: 3 }, "Send"],
  ["only echoed by an unknown screen", { input: "unknown", timesShown: 1 }, typed, "aviso_nao_entregue"],
  ["echoed by one whose agent then worked", { input: "unknown", timesShown: 1, statusVersion: 9 }, typed, "Taken"],
])("the next step of a notice: %s", (_, facts, attempt, expected) => {
  const { input = "empty", timesShown = 0, quietMillis = 0, ...pane } = facts
  const reading = { pane: { id: "w1:p1", status: "idle", statusVersion: 7, ...pane }, input, timesShown, quietMillis }
  const step = nextNoticeStep("loja/1#P1", reading, attempt)
  expect(step.condition?.reason ?? step._tag).toBe(expected)
})
