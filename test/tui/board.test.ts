import { describe, expect, test } from "vitest"
import {
  ago,
  coordinator,
  factsOf,
  idleMotor,
  mergeRequest,
  motorRun,
  motorStory,
  options,
  question,
  screenStateOf,
  snapshotOf,
  sourceError,
  spending,
  story,
  wave,
  withMotor,
} from "../../scripts/picture/sample.ts"
import { localTime } from "../../src/domain/time.ts"
import { frameOf } from "../../src/tui/frame.ts"
import { paint } from "../../src/tui/paint.ts"
import { withoutUnusedTracker } from "../../src/tui/sources.ts"
import { darkTheme, depthOf, paletteIndex } from "../../src/tui/theme.ts"

function shown(snapshot, { columns = 120, facts = {}, ...more } = {}) {
  const screenState = screenStateOf(snapshot, columns, undefined, {
    coordinator: "loja",
    facts: factsOf(snapshot, facts),
    ...more,
  })
  return frameOf(screenState)
    .lines.map((line) => paint(line, { ...darkTheme, depth: "plain" }))
    .join("\n")
}

const holding = (stories: object[], more = {}, ofWave = {}) =>
  snapshotOf([coordinator("loja", [wave(1, "loja", "Noite", stories, ofWave)])], more)

const motorOf = (state: string, more = {}) => ({ motor: { ...idleMotor, state, run: motorRun(1), ...more } })

const outage = { reason: "limite", message: "cota esgotada", at: ago(5), pausedUntil: null, over: false }

describe("the motor", () => {
  test("at work shows each story's step, round, time, latest action and cost in 80 columns", () => {
    expect(shown(withMotor, { columns: 80, coordinator: "busca" })).toMatchInlineSnapshot(`
      "▎◆ motor rodando há 52 min · onda 3, acompanhando                    2 em curso

      ▎busca                                                  até MR pronta  2/4 ▰▰▱▱
      ▎Relevância e sinônimos                                        US$ 4,21  onda 3
      ╭───┬─────┬──────────────────────────────────┬─────────────────────────┬───────╮
      │   │ US  │ título                           │ status      tempo   US$ │ MRs   │
      ├───┼─────┼──────────────────────────────────┼─────────────────────────┼───────┤
      │ ◇ │ #86 │ Dicionário de sinônimos editável │ Done       31 min  1,84 │ !68 ✓ │
      │ ◆ │ #87 │ Tolerar erros de digitação · so… │ agente r1   6 min       │       │
      │   │     │ ↳ Edit src/busca/distancia.ts    │                         │       │
      │ ◆ │ #88 │ Reindexar o catálogo sem parar…  │ agente r2   2 min  2,37 │ !71 ✗ │
      │   │     │ ↳ Bash npm test -- reindexar     │ pipeline                │       │
      │ ◇ │ #89 │ Destacar os termos encontrados   │ na fila    52 min       │       │
      ╰───┴─────┴──────────────────────────────────┴─────────────────────────┴───────╯
       ◆ motor trabalhando  ◇ do motor  ● trabalhando  ⚠ bloqueado  · ocioso
       herdr agora · mr há 1 min · taiga há 2 min"
    `)
  })

  test.each([
    ["rodando", {}, /motor rodando há 52 min · onda 1, acompanhando/, "na fila"],
    [
      "rodando",
      { lastOutage: { ...outage, over: true } },
      /falha superada \(limite, há 5 min\): cota esgotada/,
      "na fila",
    ],
    [
      "em_pausa",
      { lastOutage: { ...outage, pausedUntil: ago(-1) } },
      new RegExp(`motor em pausa até ${localTime(ago(-1)).slice(-5)}.*\n.*cota esgotada`),
      "em pausa",
    ],
    [
      "parado",
      { run: motorRun(1, { endedAt: ago(4) }), lastOutage: outage },
      /motor parado há 4 min.*\n.*última falha \(limite, há 5 min\): cota esgotada\n.*orq motor run --onda 1/,
      "sem motor",
    ],
    ["interrompido", {}, /motor interrompido.*\n.*para retomar: orq motor run --onda 1/, "sem motor"],
  ])("%s, with %j, says so above its waiting story", (state, more, band, status) => {
    const text = shown(holding([story("loja/1", "Frete", "wait")], motorOf(state, more)))
    expect(text).toMatch(band)
    expect(text).toMatch(new RegExp(`◇ │ #1 │ Frete +│ ${status} `))
  })

  test("is not shown to a coordinator whose waves it has nothing to do with", () => {
    expect(shown(withMotor)).not.toMatch(/motor rodando|US\$/)
    expect(shown(withMotor, { coordinator: undefined })).toContain("motor rodando")
  })

  test.each([
    ["exec", {}, {}, "sem motor"],
    ["exec", { takenOver: true }, {}, "assumida"],
    ["wait", {}, { questions: [question("loja/1", 1, "decisao", "Qual?")] }, "pendência"],
    ["done", { delivered: true, nextCause: "ci" }, {}, "sem motor"],
    ["done", { delivered: true }, {}, "Done"],
    ["wait", {}, { cancelled: true }, "cancelada"],
  ])("after it died, a story in %s with %j and %j", (status, work, more, label) => {
    const motor = motorOf("interrompido", { stories: [motorStory("loja/1", work)] })
    expect(shown(holding([story("loja/1", "Frete", status, more)], motor))).toMatch(new RegExp(`Frete +│ ${label} `))
  })

  test.each([
    [spending(1.5), "1,50", "US$ 1,50"],
    [spending(0), "0,00", "US$ 0,00"],
    [spending(1.5, 1), "≥1,50", "ao menos US$ 1,50"],
    [spending(null), "?", "custo desconhecido"],
  ])("a cost of %j shows by story and by wave", (spent, cell, whole) => {
    const motor = motorOf("parado", { stories: [motorStory("loja/1", spent)], waves: [{ waveId: 1, ...spent }] })
    const snapshot = holding([story("loja/1", "Frete", "done")], motor)
    expect(shown(snapshot)).toContain(` ${cell} │`)
    expect(shown(snapshot)).toContain(`  ${whole}  onda 1`)
    const view = { scroll: 0, overlay: { _tag: "Detail", story: "loja/1", scroll: 0 } }
    expect(shown(snapshot, { view })).toContain(`gasto    ${whole} · 2 turnos · 9m`)
  })
})

describe("a question", () => {
  const answered = { state: "respondida", options: options("Sim", "Não"), optionId: 2, answeredAt: ago(1) }
  const asking = (more: object) =>
    holding([story("loja/1", "Frete", "exec", { questions: [question("loja/1", 1, "duvida", "Posso?", more)] })])

  test.each([
    [{}, "Posso? · sem detalhe", true],
    [{ hasDetail: true, fileChanged: true, options: answered.options }, "Posso? · arquivo alterado · 2 opções", true],
    [answered, "Posso? · ✓ respondida: opção 2 (Não)", false],
    [{ ...answered, noCoordinator: true }, "Posso? · sem coordenador · ✓ respondida", true],
  ])("with %j is marked, and needs the person or not", (more, marks, needsPerson) => {
    const text = shown(asking(more), { coordinator: undefined })
    expect(text).toContain(marks)
    expect(text.includes("Precisa de você")).toBe(needsPerson)
  })

  test("has its page linked while it is selected", () => {
    const facts = { webUrl: "https://orq.example.com/" }
    expect(shown(asking({}), { facts })).not.toContain("https:")
    expect(shown(asking({}), { facts, view: { scroll: 0, selected: "loja/1#P1" } })).toContain(
      "https://orq.example.com/p/loja/1/1",
    )
  })
})

test("a story says why it waits, what its draft waits for and how its spec stands, in 80 columns", () => {
  const mergeRequests = [
    mergeRequest(7, "draft", { precondition: "o DNS" }),
    mergeRequest(8, "aberta", { precondition: "nada mais", ofSpec: true }),
  ]
  const more = { mergeRequests, waitReason: "o contrato", spec: { state: "em_validacao" } }
  const text = shown(holding([story("loja/1", "Um título comprido ".repeat(9), "wait", more)]), { columns: 80 })
  expect(text).toMatch(/espera: o contrato.*!8 \[spec\].*\n.*!7 espera: o DNS.*\n.*spec em validação/)
  expect(text).not.toContain("nada mais")
})

test("MRs that would look alike are told apart across waves", () => {
  const other = { url: "https://gitlab.example.com/loja/web/-/merge_requests/7", path: "loja/web" }
  const waves = [{}, other].map((more, index) =>
    wave(index + 1, "loja", "Noite", [
      story(`loja/${index + 1}`, "Frete", "rev", { mergeRequests: [mergeRequest(7, "aberta", more)] }),
    ]),
  )
  expect(shown(snapshotOf([coordinator("loja", waves)]))).toMatch(/api!7[\s\S]*web!7/)
})

test("a wave shows its messages until they have had a reply for a while", () => {
  const message = (id: number, more: object) => ({
    id,
    waveId: 1,
    coordinator: "loja",
    text: `texto ${id}`,
    sentAt: ago(400),
    announcedAt: null,
    reply: null,
    repliedAt: null,
    noCoordinator: false,
    ...more,
  })
  const messages = [
    message(3, { noCoordinator: true }),
    message(2, { reply: "feito", repliedAt: ago(3) }),
    message(1, { reply: "antiga", repliedAt: ago(300) }),
  ]
  const text = shown(holding([story("loja/1", "Frete", "wait")], {}, { messages }))
  expect(text).toMatch(/#3 · sem coordenador há 6 h · texto 3\n.*#2 · respondida há 3 min · texto 2\n +→ feito/)
  expect(text).not.toContain("antiga")
})

describe("a missing tool", () => {
  const error = { ...sourceError, code: "binario_ausente", class: "ferramenta_ausente" }
  const missing = (controller: string, key: string) => ({
    controller,
    key,
    reason: "ferramenta_ausente",
    message: "",
    since: ago(1),
  })
  const never = { queriedAt: null, updatedAt: null, error: null }

  function screenWith({ declared = {}, answeredAt = null, paneId = null }) {
    const base = story("loja/1", "Frete", "wait", { paneId })
    const stories = [{ ...base, tracker: { ...base.tracker, updatedAt: answeredAt, error } }]
    const snapshot = snapshotOf([coordinator("loja", [wave(1, "loja", "Noite", stories)], { paneId: null })], {
      sources: { herdr: { ...never, error }, mr: never, taiga: never },
      conditions: [missing("taiga", "loja")],
    })
    const trackers = new Map(Object.entries(declared))
    return shown(withoutUnusedTracker(snapshot, trackers), { facts: { trackers } })
  }

  test("that nothing uses is not mentioned", () => {
    expect(screenWith({})).not.toMatch(/taiga|herdr|mr –|ausente|Frete\*/)
  })

  test.each([
    [{ declared: { loja: "taiga" } }, /Frete\*[\s\S]*taiga – ✗ binario_ausente/],
    [{ declared: { loja: "github" } }, /github – ✗ binario_ausente/],
    [{ answeredAt: ago(90) }, /taiga – ✗ binario_ausente/],
    [{ paneId: "w1:p2" }, /herdr – ✗ binario_ausente/],
  ])("is reported with %j", (use, complaint) => {
    expect(screenWith(use)).toMatch(complaint)
  })
})

test.each([
  [{ COLORTERM: "truecolor" }, "colour"],
  [{ COLORTERM: "24bit", TERM: "screen" }, "colour"],
  [{ TERM: "xterm-direct" }, "colour"],
  [{ TERM: "xterm-256color" }, "indexed"],
  [{ COLORTERM: "1" }, "indexed"],
  [{ COLORTERM: "truecolor", NO_COLOR: "1" }, "mono"],
  [{ COLORTERM: "truecolor", TERM: "dumb" }, "plain"],
])("a terminal with %j is painted in %s", (env, depth) => {
  expect(depthOf(env, true)).toBe(depth)
})

test("each of the 256-colour palette's fixed colours is its own nearest", () => {
  const levels = [0, 95, 135, 175, 215, 255]
  const cube = levels.flatMap((red) => levels.flatMap((green) => levels.map((blue) => [red, green, blue] as const)))
  const greys = Array.from({ length: 24 }, (_, step) => [8 + 10 * step, 8 + 10 * step, 8 + 10 * step] as const)
  expect([...cube, ...greys].map(paletteIndex)).toEqual(Array.from({ length: 240 }, (_, index) => 16 + index))
})
