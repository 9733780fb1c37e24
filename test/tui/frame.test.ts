import { expect, test } from "vitest"
import {
  ago,
  coordinator,
  factsOf,
  mergeRequest,
  pane,
  question,
  sample,
  screenStateOf,
  snapshotOf,
  sourceError,
  story,
  wave,
} from "../../scripts/picture/sample.ts"
import { frameOf } from "../../src/tui/frame.ts"
import { paint, repaint } from "../../src/tui/paint.ts"
import { darkTheme, rgbOf, tints, toneColour } from "../../src/tui/theme.ts"
import { colourOf, lightTheme, screenOf } from "./screen.ts"

const loja = (columns = 100, more = {}) => screenStateOf(sample, columns, 24, { coordinator: "loja", ...more })

const only = (stories: object[], more = {}) =>
  screenStateOf(
    snapshotOf([coordinator("ana", [wave(1, "ana", "Noite", stories)], { defaultProject: "loja" })], more),
    100,
    30,
    { coordinator: "ana" },
  )

const painted = (screenState) => frameOf(screenState).lines.map((line) => paint(line, darkTheme))

test("a wave is a band, its stories with the blocked on top, and its open questions", async () => {
  const { lines } = await screenOf(loja(80))
  expect(lines.slice(0, 19).join("\n")).toMatchInlineSnapshot(`
    "▎loja                                          até MR pronta  1/5 ▰▱▱▱▱  1 pend 
    ▎Checkout em uma página                                                  onda 1 
    ╭───┬──────┬──────────────────────────────┬───────────────────┬────────────────╮
    │   │ US   │ título                       │ status      tempo │ MRs            │
    ├───┼──────┼──────────────────────────────┼───────────────────┼────────────────┤
    │ ⚠ │ #313 │ Pagamento por Pix com confi… │ Exec r1 ↗  41 min │ !33 ◐          │
    │   │      │                              │                   │ !412 [IaC] ✓ ☆ │
    │ ● │ #312 │ Calcular o frete enquanto o… │ Rev r2 ↗    8 min │ !32 ✓ ★        │
    │ ● │ #314 │ Salvar o carrinho entre dis… │ Plan ↗      3 min │                │
    │ – │ #315 │ Cupons acumuláveis           │ Wait          3 h │                │
    │ ✓ │ #225 │ Resumo do pedido ao lado do… │ Done ↗        2 h │ !29            │
    ╰───┴──────┴──────────────────────────────┴───────────────────┴────────────────╯
    ╭───────────┬─────────────┬────────────────────────────────────┬───────────┬───╮
    │ id        │ tipo        │ texto                              │ idade     │   │
    ├───────────┼─────────────┼────────────────────────────────────┼───────────┼───┤
    │ TG-313#P1 │ autorização │ Posso aplicar a migration de       │ há 12 min │ ↗ │
    │           │             │ pagamentos em homologação? Ela tr… │           │   │
    │           │             │ sem detalhe                        │           │   │
    ╰───────────┴─────────────┴────────────────────────────────────┴───────────┴───╯"
  `)
})

test("rows are striped, and the blocked, the selected and the done stand apart", async () => {
  const { cell } = await screenOf(loja(100, { view: { scroll: 0, selected: "loja/314" } }))
  expect(["Pagamento", "Calcular", "Salvar"].map((text) => cell(text).getBgColor())).toEqual(
    [tints.alert, tints.stripe, tints.selection].map((tint) => colourOf(tint)),
  )
  expect(cell("!412").getBgColor()).toBe(colourOf(tints.alert))
  expect([Boolean(cell("Pagamento").isBold()), Boolean(cell("Calcular").isBold())]).toEqual([true, false])
  expect(cell("Resumo").getFgColor()).toBe(colourOf("muted"))
  expect(["Wait", "Plan", "Exec", "Rev", "Done"].map((text) => cell(text).getFgColor())).toEqual(
    (["muted", "purple", "yellow", "blue", "green"] as const).map((colour) => colourOf(colour)),
  )
})

test("each agent status has its glyph", async () => {
  const glyphs = { working: "●", blocked: "⚠", idle: "·", done: "✓", unknown: "○", ausente: "✗", none: "–" }
  const { lineWith } = await screenOf(
    only(
      Object.keys(glyphs).map((status, index) =>
        story(`loja/${index + 1}`, status, "exec", { pane: status === "none" ? null : pane(status) }),
      ),
    ),
  )
  for (const [status, glyph] of Object.entries(glyphs)) expect(lineWith(status)[2]).toBe(glyph)
})

test("MRs and branches show their state, and their marks while they are open", async () => {
  const mergeRequests = [
    mergeRequest(1, "draft", { pipeline: "falhou", conflict: true }),
    mergeRequest(2, "pronta", { pipeline: "sucesso", approval: "aprovada" }),
    mergeRequest(3, "aberta", { infrastructure: true, error: sourceError }),
    mergeRequest(4, "mesclada", { pipeline: "sucesso" }),
    mergeRequest(5, "fechada"),
  ]
  const branches = [{ branch: "orq/TG-9", base: "main", head: "abc", state: "pronta", since: ago(1) }]
  const { cell, text } = await screenOf(only([story("loja/9", "Título", "rev", { mergeRequests, branches })]))
  for (const shown of ["!1 ✗ ⇄", "!2 ✓ ★", "!3* [IaC]", "!4     "]) expect(text).toContain(shown)
  expect(["!1", "!2", "!4", "!5", "[IaC]", "orq/TG-9"].map((label) => cell(label).getFgColor())).toEqual(
    (["red", "green", "muted", "purple", "orange", "green"] as const).map((colour) => colourOf(colour)),
  )
  expect([cell("!3").isFgDefault(), cell("!4").isStrikethrough(), cell("!5").isItalic()].map(Boolean)).toEqual([
    true,
    true,
    true,
  ])
})

test("the coordinator, the ref, the status, the MR and the question's arrow are links", () => {
  const all = painted(loja()).join("")
  const links = [
    ["https://orq.local/pane/w1:p1", "loja"],
    ["https://taiga.example.com/project/loja/us/313", "#313"],
    ["https://orq.local/pane/w1:p2", "Rev r2"],
    ["https://gitlab.example.com/loja/api/-/merge_requests/32", "!32"],
    ["https://orq.local/pane/w1:p3", "↗"],
  ]
  for (const [url, text] of links) expect(all).toContain(`\u001b]8;;${url}\u001b\\${text}\u001b]8;;\u001b\\`)
})

test("the title takes the tone of the coordinator's project; tones repeat after eight, and a project without one is grey", async () => {
  const stories = [story("infra/7", "Cache", "wait"), story("loja/7", "Frete", "wait")]
  const colourWith = async (projects, theme = darkTheme) =>
    (await screenOf(only(stories, { projects }), theme)).cell("Noite").getFgColor()
  expect(
    await colourWith([
      { project: "infra", tone: 0 },
      { project: "loja", tone: 2 },
    ]),
  ).toBe(colourOf("magenta"))
  expect(await colourWith([{ project: "loja", tone: 8 }], lightTheme)).toBe(colourOf("blue", lightTheme))
  expect(await colourWith([])).toBe(colourOf("muted"))
  const { text } = await screenOf(only(stories))
  expect(text).toMatch(/ana · loja, infra[\s\S]*│ infra#7 │ Cache[\s\S]*│ #7 +│ Frete/)
})

test.each([darkTheme, lightTheme])("every colour is distinct and readable on $background", (theme) => {
  const luminance = (shade) =>
    rgbOf(theme, shade)
      .map((channel) => ((channel / 255 + 0.055) / 1.055) ** 2.4)
      .reduce((sum, channel, index) => sum + channel * [0.2126, 0.7152, 0.0722][index], 0.05)
  const palette = [...Array.from({ length: 8 }, (_, tone) => toneColour(tone)), "red", "muted", "text"] as const
  expect(new Set(palette.map((colour) => colourOf(colour, theme))).size).toBe(11)
  for (const colour of palette) {
    const ratio = luminance(colour) / luminance(tints.stripe)
    expect(Math.max(ratio, 1 / ratio), colour).toBeGreaterThan(4.5)
  }
})

test("a cancelled story says so and counts for nothing, so the wave is complete without it", async () => {
  const done = story("loja/1", "Feita", "done")
  const { lines, lineWith } = await screenOf(only([done, story("loja/2", "Largada", "exec", { cancelled: true })]))
  expect(lines[0]).toMatch(/1\/1 ▰ +concluída/)
  expect(lineWith("Largada")).toContain("cancelada")
  expect((await screenOf(only([{ ...done, mergeRequests: [mergeRequest(1, "pronta")] }]))).text).not.toContain(
    "concluída",
  )
})

test("the title shrinks before the MRs, and in a wide pane no column outgrows its content", async () => {
  const at = async (columns: number) => (await screenOf(loja(columns))).text
  expect(await at(70)).toMatch(/Pagamento por Pix[^│]*… │[\s\S]*!412 \[IaC\] ✓ ☆/)
  expect(await at(50)).toMatch(/│ !412… +│/)
  expect(await at(180)).toContain("│ Pagamento por Pix com confirmação imediata │")
})

test("a failing source keeps its last value, marks it, and is named in the footer at any width", async () => {
  const stale = story("loja/1", "Um título comprido ".repeat(9), "wait", { mergeRequests: [mergeRequest(1, "aberta")] })
  const screenState = only([{ ...stale, tracker: { ...stale.tracker, error: sourceError } }], {
    sources: { ...sample.sources, taiga: { ...sample.sources.taiga, error: sourceError } },
  })
  const { lines, lineWith } = await screenOf(screenState)
  expect(lineWith("Um título")).toContain("…* │")
  expect(lines.at(-1)).toContain("herdr agora · mr há 1 min · taiga há 2 min ✗ autenticacao")
  expect((await screenOf({ ...screenState, size: { columns: 24, rows: 30 } })).lines.at(-1)).toContain("taiga ✗")
})

test("everybody's page opens with what needs the person, oldest first", async () => {
  const { lines, text } = await screenOf(screenStateOf(sample, 100, 40))
  expect(lines[0]).toMatch(/Precisa de você +5 +1 pend/)
  expect(lines.slice(1, 6).map((line) => line.slice(1, 11))).toEqual([
    "✓ loja/312",
    "☆ loja/313",
    "? loja/313",
    "⚠ loja/313",
    "✗ busca/88",
  ])
  expect(text).toContain("infra · sem onda aberta")
  expect((await screenOf(loja())).text).not.toMatch(/Precisa de você|busca/)
})

test("an empty screen gives the next command, and a stopped daemon is announced", async () => {
  const facts = factsOf(snapshotOf([]), { daemonRunning: false })
  expect((await screenOf(screenStateOf(sample, 80, 9, { facts }))).text).toMatch(
    /orq coord registrar[\s\S]*orq daemon --detach/,
  )
  const { text } = await screenOf(screenStateOf(sample, 80, 9, { coordinator: "infra" }))
  expect(text).toMatch(/orq onda criar .* --coord infra/)
  expect(text).not.toContain("daemon")
})

test("the details have a story's whole questions, its conditions and its diary", async () => {
  const questions = [
    question("loja/1", 1, "duvida", "Antiga?", { open: false, answer: "Sim", resolvedAt: ago(3) }),
    question("loja/1", 2, "decisao", `${"palavra ".repeat(50)}\nsegunda linha`),
  ]
  const condition = { controller: "limpeza", reason: "espera", recovery: "orq limpar loja/1", since: ago(9) }
  const conditions = [
    { ...condition, key: "loja/1", message: "árvore suja" },
    { ...condition, key: "loja/2", message: "alheia" },
  ]
  const screenState = only([story("loja/1", "Frete", "exec", { questions })], { conditions })
  const { text } = await screenOf({
    ...screenState,
    facts: { ...screenState.facts, journal: [{ at: ago(4), type: "us.status", detail: { para: "exec" } }] },
    view: { scroll: 0, overlay: { _tag: "Detail", story: "loja/1", scroll: 0 } },
  })
  expect(text.match(/palavra/g)).toHaveLength(50)
  expect(text).toMatch(
    /\n +segunda linha[\s\S]*→ Sim[\s\S]*árvore suja[\s\S]*orq limpar loja\/1[\s\S]*há 4 min +us.status +para=exec/,
  )
  expect(text).not.toContain("alheia")
})

test("without colour the selection and the MRs' states can still be told", async () => {
  const { cell, cellAt, lines, text } = await screenOf(
    loja(110, { coloured: false, view: { scroll: 0, selected: "loja/314" } }),
    { ...darkTheme, depth: "mono" },
  )
  const cells = lines.flatMap((line, row) => Array.from(line, (_, column) => cellAt({ row, column })))
  expect(cells.every((each) => each.isFgDefault() && each.isBgDefault())).toBe(true)
  expect([cell("Salvar").isInverse(), cell("Cupons").isInverse()].map(Boolean)).toEqual([true, false])
  expect(text).toMatch(/!33 draft[\s\S]*!32 pronta/)
})

test("only the lines that changed are written", () => {
  const selecting = (selected: string) => painted(loja(100, { view: { scroll: 0, selected } }))
  expect(repaint(selecting("loja/314"), selecting("loja/314"))).toBe("")
  // The two rows, and the status bar, which names the keys for the selected story.
  expect(repaint(selecting("loja/314"), selecting("loja/315")).match(/\[\d+;1H/g)).toEqual([
    "[9;1H",
    "[10;1H",
    "[24;1H",
  ])
})
