import * as fc from "effect/FastCheck"
import stringWidth from "string-width"
import { expect, test } from "vitest"
import {
  ago,
  coordinator,
  factsOf,
  idleMotor,
  mergeRequest,
  motorRun,
  motorStory,
  options,
  pane,
  question,
  screenStateOf,
  snapshotOf,
  sourceError,
  spending,
  story,
  wave,
} from "../../scripts/picture/sample.ts"
import { frameOf } from "../../src/tui/frame.ts"
import { paint } from "../../src/tui/paint.ts"
import { clip, isNarrow, span, widthOf, wrap } from "../../src/tui/text.ts"
import { darkTheme } from "../../src/tui/theme.ts"
import { screenOf } from "./screen.ts"

const AWKWARD = ["日本語のタイトル", "👨‍👩‍👧‍👦", "🇧🇷", "⚠️", "👍🏽", "a\u0301e\u0323\u0302", "한글", "ｶﾞ", "क्षि"]
const HOSTILE = [
  "\u001b[2J",
  "\u001b]0;título\u0007",
  "\u009b31m",
  "\u202eodatrevni",
  "\u2066",
  "\r\n",
  "\t",
  "\0",
  "\ud83d",
]

const holding = (text: string, url = "https://example.com/1") => {
  const base = story("loja/1", text, "exec", { questions: [question("loja/1", 1, "duvida", text)] })
  return snapshotOf([coordinator("loja", [wave(1, "loja", "Onda", [{ ...base, tracker: { ...base.tracker, url } }])])])
}

test("escape sequences and bidirectional overrides are shown, not obeyed", async () => {
  const { text } = await screenOf(screenStateOf(holding("a\u001b[2Jb\u202ec\nd"), 100, 24))
  expect(text.split("a\\u001b[2Jb\\u202ec d")).toHaveLength(4)
})

test("a tracker's URL cannot end its link early, or be anything but the web", () => {
  const painted = (url: string) =>
    frameOf(screenStateOf(holding("a", url), 100, 24))
      .lines.map((line) => paint(line, darkTheme))
      .join("")
  expect(painted("https://example.com/\u0007\u001b[2Jx")).toContain("]8;;https://example.com/%07%1B[2Jx\u001b\\")
  expect(painted("file:///etc/passwd")).not.toContain("passwd")
})

test.each(AWKWARD)("%s leaves the borders straight, however the terminal measures it", async (piece) => {
  for (const columns of [55, 56, 120]) {
    const { lines, cellAt } = await screenOf(
      screenStateOf(holding(`x${piece.repeat(12)}`), columns, 24, { coordinator: "loja" }),
    )
    const columnsOf = (row: number, glyphs: string) =>
      Array.from({ length: columns }, (_, column) => column).filter((column) =>
        glyphs.includes(cellAt({ row, column }).getChars() || "?"),
      )
    const rules = lines.flatMap((line, row) => (line.startsWith("├") ? [row] : []))
    expect(rules).toHaveLength(2)
    for (const row of rules) expect(columnsOf(row + 1, "│")).toEqual(columnsOf(row, "├┼┤"))
  }
})

test.each(AWKWARD)("a line of %s that is cut keeps what fits", (piece) => {
  for (let width = 8; width < 16; width++) {
    const cut = widthOf(clip([span(piece.repeat(20))], width))
    expect(cut).toBeLessThanOrEqual(width)
    expect(cut).toBeGreaterThanOrEqual(width - 2)
  }
})

test.each(["ação ", "\u001b"])(
  "a question of a megabyte of %j is cut, with the command that prints it whole",
  (piece) => {
    const view = { scroll: 0, overlay: { _tag: "Detail", story: "loja/1", scroll: 0 } }
    const { lines } = frameOf(screenStateOf(holding(piece.repeat(150_000)), 80, undefined, { view }))
    expect(lines.length).toBeLessThan(2000)
    expect(lines.flat().map(({ text }) => text)).toContain("inteira em: orq pend ver 'loja/1#P1'")
  },
)

test("whatever goes unmeasured really is one cell wide", () => {
  const narrow = Array.from({ length: 0x3000 }, (_, code) => String.fromCharCode(code)).filter(isNarrow)
  expect(narrow.filter((character) => stringWidth(character) !== 1)).toEqual([])
  expect(narrow).toContain("ç")
})

const text = fc
  .array(
    fc.oneof(
      fc.constantFrom(...AWKWARD, ...HOSTILE, " "),
      fc.lorem({ maxCount: 4 }),
      fc.string({ unit: "binary", maxLength: 3 }),
    ),
    { maxLength: 10 },
  )
  .map((pieces) => pieces.join(""))

const anyMergeRequest = fc
  .tuple(
    fc.integer({ min: 1, max: 99_999 }),
    fc.constantFrom(null, "draft", "aberta", "pronta", "mesclada", "fechada"),
    fc.record({
      infrastructure: fc.boolean(),
      conflict: fc.boolean(),
      error: fc.constantFrom(null, sourceError),
      sourceBranch: text,
    }),
  )
  .map(([number, state, more]) => mergeRequest(number, state, { pipeline: "falhou", approval: "pendente", ...more }))

const anyStory = fc.record({
  title: fc.option(text),
  status: fc.constantFrom("wait", "plan", "exec", "rev", "done"),
  round: fc.option(fc.integer({ min: 1, max: 1000 })),
  pane: fc.option(fc.constantFrom("blocked", "working", "idle").map(pane)),
  paneId: fc.option(text),
  cancelled: fc.boolean(),
  waitReason: fc.option(text),
  mergeRequests: fc.array(anyMergeRequest, { maxLength: 3 }),
  asked: fc.array(fc.tuple(text, text), { maxLength: 2 }),
})

const anySnapshot = fc
  .array(fc.tuple(text, text, fc.array(anyStory, { maxLength: 4 })), { maxLength: 3 })
  .map((leads) =>
    snapshotOf(
      leads.map(([name, title, stories], lead) => {
        const built = stories.map(({ asked, ...each }, index) => {
          const key = `${index % 2 ? "um-projeto-de-nome-bem-comprido" : "loja"}/${lead * 1000 + index + 1}`
          return story(key, each.title, each.status, {
            ...each,
            questions: asked.map(([kind, says], n) => question(key, n + 1, kind, says)),
          })
        })
        return coordinator(name, built.length > 0 ? [wave(lead + 1, name, title, built)] : [])
      }),
    ),
  )

const anyMotor = fc
  .tuple(fc.constantFrom("parado", "rodando", "em_pausa", "interrompido"), text, fc.boolean())
  .map(([state, says, over]) => ({
    ...idleMotor,
    state,
    run: motorRun(1, { command: says }),
    lastOutage: { reason: says, message: says, at: ago(3), pausedUntil: ago(-3), over },
    stories: [
      motorStory("loja/1", { step: "agente", cause: "ci", latestAction: says, branch: says, ...spending(1, 1) }),
    ],
    waves: [{ waveId: 1, ...spending(null) }],
  }))

const anyDraft = fc.record({ before: text, after: text })

const anyPrompt = fc
  .record({
    _tag: fc.constantFrom("Answer", "Redo", "Cancel"),
    says: text,
    titles: fc.array(text, { maxLength: 10 }),
    stage: fc.constantFrom("choose", "finish"),
    draft: anyDraft,
    scroll: fc.nat(20),
  })
  .map(({ _tag, says, titles, ...rest }) => {
    const offered = options(...titles).map((option) => ({ ...option, description: says }))
    const asked = question("loja/1", 1, says, says, { options: offered, author: says })
    const request = { _tag, question: asked, story: story("loja/1", says, "exec") }
    return {
      request,
      choices: offered.map(({ id, title }) => ({ id, label: [span(title)], request })),
      cursor: 0,
      ...rest,
    }
  })

const anyView = fc.record(
  {
    scroll: fc.nat(60),
    selected: fc.constantFrom("loja/1", "loja/1#P1", "loja/1003"),
    overlay: fc.record({ _tag: fc.constantFrom("Help", "Detail"), story: fc.constant("loja/1"), scroll: fc.nat(20) }),
    notice: fc.record({ kind: fc.constant("error"), text }),
    prompt: anyPrompt,
    sent: fc.array(anyPrompt, { maxLength: 1 }),
    folded: fc.subarray(["wait", "done"]),
    filter: fc.option(fc.record({ draft: anyDraft, isEditing: fc.boolean() }), { nil: undefined, freq: 2 }),
  },
  { requiredKeys: ["scroll"] },
)

test("any snapshot at any size from 20×5 fills the screen exactly, with nothing that a terminal would obey", () => {
  const size = fc.tuple(fc.integer({ min: 20, max: 200 }), fc.integer({ min: 5, max: 50 }))
  const property = fc.property(
    anySnapshot,
    size,
    anyView,
    fc.boolean(),
    text,
    anyMotor,
    (snapshot, [columns, rows], view, on, detail, motor) => {
      const facts = factsOf(
        { ...snapshot, motor },
        {
          daemonRunning: on,
          journal: [{ at: ago(1), type: detail, detail: { [detail]: detail } }],
          details: new Map([["loja/1#P1", `## ${detail}\n  ${detail}`]]),
          webUrl: `https://orq.example.com/${detail}`,
        },
      )
      const { lines } = frameOf(screenStateOf(snapshot, columns, rows, { view, facts, coloured: on }))
      expect(lines).toHaveLength(rows)
      for (const line of lines) {
        expect(line.reduce((sum, { text }) => sum + (isNarrow(text) ? text.length : stringWidth(text)), 0)).toBe(
          columns,
        )
        const plain = paint(line, { ...darkTheme, depth: "plain" })
        expect(plain).not.toMatch(/[\p{Cc}\p{Bidi_Control}\p{Cs}]/u)
        if (/^[╭├╰]/.test(plain)) expect(plain).toMatch(/[╮┤╯]$/)
      }
    },
  )
  fc.assert(property, { seed: 4, numRuns: 400 })
})

test("wrapping keeps every letter, within the width, and splits only a word that is too long", () => {
  const words = fc.array(fc.stringMatching(/^[a-cçã—]{0,12}$/), { maxLength: 20 })
  const holds = (typed: string[], width: number) => {
    const lines = wrap(typed.join(" "), width).map(([{ text }]) => text)
    expect(lines.join("").replaceAll(" ", "")).toBe(typed.join(""))
    expect(lines.filter((line) => line.length > width)).toEqual([])
    expect(lines.flatMap((line) => line.split(" "))).toEqual(
      expect.arrayContaining(typed.filter(({ length }) => length > 0 && length <= width)),
    )
  }
  fc.assert(fc.property(words, fc.integer({ min: 2, max: 30 }), holds), { seed: 1 })
})
