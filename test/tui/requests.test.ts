import * as Either from "effect/Either"
import { describe, expect, test } from "vitest"
import {
  coordinator,
  factsOf,
  mergeRequest,
  options,
  question,
  sample,
  snapshotOf,
  story,
  wave,
} from "../../scripts/picture/sample.ts"
import { DOWN, ESCAPE, PAGE_DOWN, requestsIn, sitAt, UP } from "./person.ts"

const holding = (...stories: object[]) => snapshotOf([coordinator("loja", [wave(1, "loja", "Noite", stories)])])

function asked(more: object, detail = "") {
  const snapshot = holding(
    story("loja/1", "Frete", "exec", { questions: [question("loja/1", 1, "decisao", "Qual banco?", more)] }),
  )
  return sitAt(24, { facts: factsOf(snapshot, { details: new Map([["loja/1#P1", detail]]) }) })
}

const fromFile = {
  slug: "banco",
  hasDetail: true,
  options: [
    { id: 1, title: "Postgres", description: "Já está em produção", recommended: true },
    { id: 5, title: "SQLite", description: "", recommended: false },
  ],
}

describe("the option picker", () => {
  test.each([
    ["its number", ["5"], 5, ""],
    ["the arrows", [DOWN, DOWN, DOWN, UP], 1, ""],
    ["the last number that is an option's", ["1", "5", "7"], 5, ""],
    ["its number, with a comment that starts with another's", ["1"], 1, "5 dias, no máximo"],
  ])("picks an option by %s", (_, keys, optionId, text) => {
    const { press } = asked(fromFile)
    expect(press("a", ...keys, "\r", text)).toEqual([])
    expect(requestsIn(press("\r"))).toMatchObject([{ _tag: "Answer", optionId, text }])
  })

  test("picks nothing for a stray Enter, not even what is recommended", () => {
    const { press, text } = asked(fromFile)
    expect(press("a\r\r\r")).toEqual([])
    expect(text()).toMatch(/escolha uma opção[\s\S]*1 ★ Postgres \(recomendada\)/)
  })

  test("goes back to the options with the comment kept", () => {
    const { press } = asked(fromFile)
    expect(requestsIn(press("a1\r", "por ora", ESCAPE, "5\r\r"))).toMatchObject([{ optionId: 5, text: "por ora" }])
  })

  test("takes other words only where the options are suggestions", () => {
    expect(asked(fromFile).press("a0\r", "nenhum dos dois\r")).toEqual([])
    const { press } = asked({ options: options("Postgres", "SQLite") })
    expect(press("a0\r\r")).toEqual([])
    const [request] = requestsIn(press("nenhum dos dois\r"))
    expect([request.optionId, request.text]).toEqual([undefined, "nenhum dos dois"])
  })

  test("shows the question's detail above it, however long", () => {
    const { press, text } = asked(fromFile, `## Contexto\n${"uma linha\n".repeat(20)}  - a última\n`)
    press("a")
    expect(text()).toMatch(/Qual banco\?[\s\S]*\n +Contexto\n[\s\S]*▼\d+ +PgUp\/PgDn rola/)
    press(PAGE_DOWN)
    expect(text()).toMatch(/\n {4}- a última[\s\S]*Já está em produção[\s\S]*5 SQLite/)
  })

  test("keeps the highlighted option in sight among many", () => {
    const { press, text } = asked({ ...fromFile, options: options(..."ABCDEFGHIJ") })
    press("a", UP)
    expect(text()).toContain("› 10 J")
  })
})

describe("a command on a story", () => {
  test.each([
    ["x", "Cancel"],
    ["D", "Dispatch"],
  ])("%s waits for a yes, which Enter is not", (key, _tag) => {
    const { press } = sitAt()
    expect(press("jjj", key, "\r\r", "n", "s", key, ESCAPE, "s", key, "sudo ls\r")).toEqual([])
    expect(requestsIn(press("s"))).toMatchObject([{ _tag, story: { key: "loja/314" } }])
  })

  test("needs a story that was chosen, on the board or in its details", () => {
    const { press, text } = sitAt()
    expect(press("x")).toEqual([])
    expect(text()).toContain("escolha antes uma US")
    expect(requestsIn(press("d", "R", "cubra o frete grátis\r"))).toMatchObject([
      { _tag: "Redo", story: { key: "loja/313" }, text: "cubra o frete grátis" },
    ])
  })

  test("D offers a reviewer for a story in review", () => {
    expect(requestsIn(sitAt().press("jj", "D", "\r", "s"))).toMatchObject([{ _tag: "Dispatch", role: "revisao" }])
  })

  test("x brings a cancelled story back", () => {
    const { press } = sitAt(24, {}, holding(story("loja/1", "Frete", "wait", { cancelled: true })))
    expect(requestsIn(press("j", "x", "s"))).toMatchObject([{ _tag: "Restore" }])
  })

  test("A offers the story's own MRs, and names the commit that it approves", () => {
    const mergeRequests = [
      mergeRequest(1, "aberta", { ofSpec: true }),
      mergeRequest(2, "fechada"),
      mergeRequest(3, "pronta"),
      mergeRequest(4, "mesclada", { head: "c0ffee1234".repeat(4) }),
    ]
    const { press, text } = sitAt(
      24,
      {},
      holding(story("loja/1", "Frete", "rev", { mergeRequests }), story("loja/2", "Pix", "rev")),
    )
    press("jj", "A")
    expect(text()).toContain("loja/2 não tem MR para aprovar")
    press("k", "A", "2", "\r")
    expect(text()).toContain("Aprovar !4 no commit c0ffee12?")
    expect(requestsIn(press("s"))).toMatchObject([{ mergeRequest: { label: "!4" } }])
  })
})

describe("a request on its way", () => {
  test("leaves the keys working, and cannot be sent twice", () => {
    const { press, text, selected, settle } = sitAt()
    press("jjjj", "D", "s")
    expect(press("D", "s")).toEqual([])
    press("k")
    expect(selected()).toContain("#314")
    expect(text()).toContain("despachando loja/315…")
    settle(Either.right("loja/315 despachada"))
    expect(text()).toContain("loja/315 despachada")
    expect(text()).not.toContain("despachando")
  })

  test("that fails gives its text back, without taking over what is being typed", () => {
    const { press, text, settle } = sitAt(24, {}, sample)
    press("a", "só às 18h\r", "j", "m", "bom dia")
    settle(Either.left("banco ocupado"))
    expect(text()).toMatch(/não foi gravada: banco ocupado[\s\S]*› bom dia/)
    press(ESCAPE, "a")
    expect(text()).toContain("› só às 18h")
  })
})

describe("narrowing the board", () => {
  const refsIn = (text: string) => text.match(/(?<=│ )#\d+/g) ?? []

  test.each([
    ["CONFIRMACAO pix", ["#313"]],
    ["TG-225", ["#225"]],
    ["!71", ["#88"]],
    ["busca done", ["#86", "#87"]],
    ["(.*", []],
  ])("the filter %j keeps %j, and Esc drops it", (filter, refs) => {
    const { press, text } = sitAt(40, { coordinator: undefined })
    const whole = text()
    expect(press(`/${filter}\r`)).toEqual([])
    expect(refsIn(text())).toEqual(refs)
    expect(text()).toContain(`${refs.length} de 8 US`)
    expect(press(ESCAPE)).toEqual([])
    expect(text()).toBe(whole)
  })

  test("z folds waiting and done stories, but none that needs somebody; Enter opens one kind", () => {
    const { press, click, text } = sitAt(
      24,
      {},
      holding(
        story("loja/1", "Frete", "exec"),
        story("loja/2", "Pix", "wait"),
        story("loja/3", "Cupom", "wait"),
        story("loja/4", "Busca", "wait", { questions: [question("loja/4", 1, "duvida", "Qual?")] }),
        story("loja/5", "Resumo", "done"),
      ),
    )
    press("z")
    expect(refsIn(text())).toEqual(["#1", "#4"])
    expect(text()).toMatch(/2 em espera[\s\S]*1 terminada/)
    click("1 terminada")
    expect(refsIn(text())).toEqual(["#1", "#4", "#5"])
    press("zz")
    expect(refsIn(text())).toHaveLength(5)
  })
})
