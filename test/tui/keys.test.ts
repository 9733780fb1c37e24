import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { sample } from "../../scripts/picture/sample.ts"
import { decodeInput } from "../../src/tui/input.ts"
import { DOWN, ESCAPE, LEFT, PAGE_DOWN, PAGE_UP, RIGHT, requestsIn, sitAt, UP, WHEEL_DOWN, WHEEL_UP } from "./person.ts"

const focus = (paneId: string) => [{ _tag: "Focus", paneId }]

test("arrows and j/k move the selection, and Enter focuses its pane", () => {
  const { press, selected, text } = sitAt()
  expect(selected()).toBeUndefined()
  expect(press(DOWN, UP, UP, "\r")).toEqual(focus("w1:p3"))
  expect(press("jjk", "\r")).toEqual(focus("w1:p2"))
  expect(press("\u001bOB", DOWN, "\r")).toEqual([])
  expect(text()).toContain("loja/315 não tem pane")
  press("G")
  expect(selected()).toContain("TG-313#P1")
  expect(text()).not.toContain("não tem pane")
  expect(press("r", "q", "\u0003").map(({ _tag }) => _tag)).toEqual(["Reload", "Quit", "Quit"])
})

test("a click on any line of a story, on a question or on the coordinator focuses that pane", () => {
  const { click, selected } = sitAt()
  expect(click("!412")).toEqual(focus("w1:p3"))
  expect(selected()).toContain("#313")
  expect(click("Calcular")).toEqual(focus("w1:p2"))
  expect(click("autorização")).toEqual(focus("w1:p3"))
  expect(click("loja")).toEqual(focus("w1:p1"))
  expect([...click("Checkout"), ...click("? ajuda")]).toEqual([])
})

test("a click lands on what is shown after scrolling", () => {
  const { press, click, text } = sitAt(8)
  press(WHEEL_DOWN, WHEEL_DOWN)
  expect(text()).toMatch(/▲6 ▼\d/)
  expect(click("Salvar")).toEqual(focus("w1:p4"))
})

test("the selection stays in view through any keys and wheel turns", () => {
  const keys = fc.array(fc.constantFrom(UP, DOWN, PAGE_UP, PAGE_DOWN, WHEEL_UP, WHEEL_DOWN, "g", "G"), {
    minLength: 8,
    maxLength: 25,
  })
  const property = fc.property(fc.integer({ min: 5, max: 30 }), keys, (rows, pressed) => {
    const { press, selected, view, text } = sitAt(rows, { coordinator: undefined })
    for (const key of ["j", ...pressed]) {
      press(key)
      expect(selected() !== undefined).toBe(view().selected !== undefined)
    }
    press("g")
    expect(text()).toContain("Precisa de você")
  })
  fc.assert(property, { seed: 4, numRuns: 25 })
})

test("the help and the details scroll, and give the board back as it was", () => {
  const { press, text } = sitAt(10)
  press("jjj")
  const board = text()
  press("?", "G")
  expect(text()).toContain("pipeline falhou")
  press("?")
  expect(text()).toBe(board)
  expect(press(RIGHT, "\r")).toEqual(focus("w1:p4"))
  expect(text()).toContain("loja/314")
  press(ESCAPE)
  expect(text()).toBe(board)
})

test("an answer is typed, edited and sent; keys are only letters meanwhile", () => {
  const { press, text } = sitAt()
  expect(press("a", "\r")).toEqual([])
  expect(text()).toContain("escreva a resposta")
  press(
    "quero não",
    "\u0017",
    "já 👨‍👩‍👧",
    "\u007f",
    "?",
    LEFT,
    "\u001b[200~sim\rq\u001b[201~",
    "\u0001",
    "\u001b[3~",
    "Q",
  )
  expect(text()).toContain("› Quero já sim q?")
  expect(requestsIn(press("\r"))).toEqual([
    { _tag: "Answer", question: sample.openQuestions[0], text: "Quero já sim\nq?" },
  ])
  expect(text()).not.toContain("›")
})

test("a long answer keeps its end in view", () => {
  const { press, text } = sitAt()
  press("a", `${"palavra ".repeat(40)}fim`)
  expect(text()).toMatch(/› ….* fim$/)
})

test("`a` answers from the attention list and from the details, and says when there is nothing to answer", () => {
  const { press, view, text } = sitAt(40, { coordinator: undefined })
  press("j", "a")
  expect(text()).toContain("nenhuma pendência")
  for (const keys of [
    ["jj", "a"],
    [ESCAPE, "d", "a"],
  ]) {
    press(...keys)
    expect(view().prompt.request.question.id).toBe("TG-313#P1")
  }
})

test("a paste or a command line sent to the board is not taken for keys", () => {
  const { press, view } = sitAt()
  expect(press("orq central abrir\r", "\u001b[200~aq\r\u001b[201~")).toEqual([])
  expect(view().prompt).toBeUndefined()
})

test("input reads the same wherever it is split", () => {
  const bytes = `${UP}\u001b]11;rgb:ffff/8080/00\u001b\\\u001b[<16;3;4M\u001b[200~a\u001b[Bb\u001b[201~\u001b[?997;2n\u001b]11;rgb:0/0/f\u0007\u001b[99z\r`
  const expected = [
    { _tag: "Key", name: "up" },
    { _tag: "Background", rgb: [255, 128, 0] },
    { _tag: "Click", column: 2, row: 3 },
    { _tag: "Paste", text: "a\u001b[Bb" },
    { _tag: "SchemeChanged" },
    { _tag: "Background", rgb: [0, 0, 255] },
    { _tag: "Key", name: "enter" },
  ]
  for (let cut = 0; cut <= bytes.length; cut++) {
    const first = decodeInput(bytes.slice(0, cut))
    expect([...first.inputs, ...decodeInput(first.rest + bytes.slice(cut)).inputs]).toEqual(expected)
  }
})
