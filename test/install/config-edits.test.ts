import * as Either from "effect/Either"
import * as fc from "effect/FastCheck"
import { describe, expect, test } from "vitest"
import { configure, unconfigure } from "../../src/domain/plugin/configure.ts"
import { parseToml } from "../../src/domain/plugin/toml.ts"

const defaults = `
# [ui.sidebar.agents]
# rows = [["machine"], ["agent"]]
# [ui.sidebar.agents.rows_by_agent]
# [ui.sidebar.spaces]
# rows = [
#   ["branch"],
# ]
`
const keys = { "orq.popup-todos": "prefix+u", "orq.abrir-central": "prefix+shift+u" }
const noKeys = { "orq.popup-todos": "", "orq.abrir-central": "" }
const parse = (text: string) => Either.getOrThrow(parseToml(text))
const added = (text: string, wanted = keys) => Either.getOrThrowWith(configure(parse(text), wanted, defaults), (e) => e)
const removed = (text: string) => Either.getOrThrow(unconfigure(parse(text))).toml.text
const refusal = (text: string, wanted = keys) =>
  Either.getOrThrow(Either.flip(configure(parse(text), wanted, defaults)))

describe("generated files", () => {
  const gap = fc.constantFrom("", "", " ", "\n", "\n  ", "\n\t", " # ], 🎉\n", "\n  # [[keys.command]]\n    ", "\n\n")
  const row = fc.constantFrom(
    '["agent"]',
    "[]",
    `[ 'tab', "a]#," ]`,
    '[{ token = "$story", fg = "#fff" }]',
    '[\n    "pane", # é\n  ]',
  )
  const rows = fc
    .tuple(fc.array(fc.tuple(gap, row, gap), { maxLength: 4 }), fc.boolean(), gap)
    .map(
      ([items, comma, end]) =>
        `[${items.map((item) => item.join("")).join(",")}${comma && items.length > 0 ? "," : ""}${end}]`,
    )
  const maybeRows = fc.option(rows, { freq: 5, nil: undefined })
  const assign = (prefix: string, value: string | undefined) =>
    value === undefined ? `${prefix}row_gap = 1 # gap` : `${prefix}rows = ${value}`
  type Rows = string | undefined
  const layout = fc.constantFrom(
    (a: Rows, s: Rows) => `[ui.sidebar.agents] # a\n${assign("", a)}\n\n[ ui . "sidebar".spaces ]\n${assign("  ", s)}`,
    (a: Rows, s: Rows) => `${assign("ui.sidebar.spaces.", s)}\n${assign("ui.'sidebar'.agents.", a)}`,
    (a: Rows, s: Rows) => `[ui]\n${assign("sidebar.agents.", a)}\naccent = "red"\n${assign("sidebar.spaces.", s)}`,
    (a: Rows, s: Rows) => `[ui.sidebar]\nagents = { rows = ${a ?? "[]"} }\n${assign("spaces.", s)}`,
    (_: Rows, s: Rows) =>
      `[ui.sidebar.agents.rows_by_agent]\nclaude = [["agent"]]\n[ui.sidebar.spaces]\n${assign("", s)}`,
    () => "",
  )
  const head = fc.constantFrom("", "# olá\n", 'note = """\n[ui.sidebar.agents]\nrows = []\n"""\n')
  const tail = fc.constantFrom(
    "",
    "\n# the end",
    '\n[keys]\nzoom = ["prefix+m"]',
    '\n[[keys.command]]\nkey = "alt+g"\ncommand = "lazygit"',
  )
  const file = fc
    .tuple(
      head,
      layout,
      maybeRows,
      maybeRows,
      tail,
      fc.constantFrom("", "\n", "\n\n", "\n  "),
      fc.constantFrom("\n", "\r\n"),
    )
    .map(([first, body, a, s, last, end, newline]) => (first + body(a, s) + last + end).replaceAll("\n", newline))

  test("gain exactly our entries, and lose exactly those", () => {
    const property = fc.property(file, (text) => {
      const model = JSON.parse(JSON.stringify(parse(text).value))
      const at = (...path: string[]) =>
        path.reduce((table, name) => Object.assign(table, { [name]: table[name] ?? {} })[name], model)
      const [agents, spaces] = [at("ui", "sidebar", "agents"), at("ui", "sidebar", "spaces")]
      const hadRows = Boolean(agents.rows && spaces.rows)
      agents.rows ??= [["machine"], ["agent"]]
      spaces.rows ??= [["branch"]]
      const restored = structuredClone(model)
      agents.rows.push([{ token: "$orq" }])
      spaces.rows.push([{ token: "$orq_mrs" }])
      at("keys").command = [
        ...(at("keys").command ?? []),
        ...Object.entries(keys).map(([command, key]) => ({
          key,
          command,
          type: "plugin_action",
          description: expect.any(String),
        })),
      ]

      const edited = added(text).toml.text
      expect(parse(edited).value).toEqual(model)
      if (text.includes("\r")) expect(edited).not.toMatch(/[^\r]\n/)
      expect(added(edited).changes).toEqual([])
      expect(parse(removed(edited)).value).toEqual(restored)
      if (hadRows) expect(removed(edited)).toBe(text)
      expect(removed(added(removed(edited)).toml.text)).toBe(removed(edited))
    })
    fc.assert(property, { seed: 5, numRuns: 400 })
  })
})

const withAgents = (rows: string) => `ui.sidebar.spaces.rows = [["$orq_mrs"]]\n[ui.sidebar.agents]\nrows = ${rows}\n`
const ours = '[{ token = "$orq" }]'

test.each([
  ['[["a"]]', `[["a"], ${ours}]`],
  ['[\n\t["a"], # mine\n]', `[\n\t["a"], # mine\n\t${ours},\n]`],
  ['[\n    ["a"] # mine\n]', `[\n    ["a"], # mine\n    ${ours}\n]`],
  ['[["a"],\n        ["b"]]', `[["a"],\n        ["b"],\n        ${ours}]`],
])("the row follows the layout of %j", (before, after) => {
  expect(added(withAgents(before), noKeys).toml.text).toBe(withAgents(after))
})

test.each([
  [`[${ours}, ["a"]]`, '[ ["a"]]'],
  [`[\n  ["a"],\n  ${ours},\n  ["b"]\n]`, '[\n  ["a"],\n  ["b"]\n]'],
  [`[\n  ["a"], # one\n  ${ours} # two\n]`, '[\n  ["a"] # one\n   # two\n]'],
])("a row that was moved or commented is still removed from %j", (before, after) => {
  expect(removed(withAgents(before))).toBe(withAgents(after))
})

test("what the person wrote for orq is neither repeated nor removed", () => {
  const key = '[[keys.command]]\nkey = "alt+u"\ntype = "plugin_action"\ncommand = "orq.popup-todos"\n'
  const text = withAgents('[["agent", "$orq"], [{ token = "$orq", bold = true }]]') + key
  expect(added(text, { ...keys, "orq.abrir-central": "" }).changes).toEqual([])
  expect(removed(text)).toBe(text)
})

test("a table added after ours stays, with its comment", () => {
  const text = withAgents("[]")
  expect(removed(`${added(text).toml.text}\n# mine\n[theme]\n`)).toBe(`${text}\n# mine\n[theme]\n`)
})

test.each([
  ["", "prefix+X", "close_tab"],
  ["", "prefix+-", "split_horizontal"],
  ["", "prefix+7", "switch_tab"],
  ["", "Control+b", "prefix"],
  ["", "prefix+U", "orq.popup-todos"],
  ['keys.zoom = ["alt+z", "prefix+ctrl+alt+m"]', "prefix+option+CONTROL+m", "keys.zoom"],
  ['[[keys.command]]\nkey = "alt+g"\ncommand = "lazygit"', "meta+g", "lazygit"],
])("with %j, %s is taken by %s", (text, key, owner) => {
  expect(refusal(text, { ...keys, "orq.popup-todos": key })).toMatchObject({
    code: "tecla_ocupada",
    message: expect.stringContaining(owner),
  })
})

test("a default key is free once its action has another", () => {
  const { changes } = added('keys.zoom = "alt+z"', { ...noKeys, "orq.popup-todos": "prefix+z" })
  expect(changes).toContain("keys.command: prefix+z → orq.popup-todos")
})

test.each([
  ["ui = { sidebar = { agents = { row_gap = 1 } } }", "ui está escrito como valor inline"],
  ['keys = { zoom = "alt+z" }', "keys está escrito como valor inline"],
  ["[keys]\ncommand = []", "keys.command está escrito como valor inline (linha 2)"],
  [withAgents(`[${'["a"],'.repeat(16)}]`), "16 linhas"],
  [withAgents('"agent"'), "não é uma lista"],
])("%j is refused", (text, cause) => {
  expect(refusal(text)).toMatchObject({ code: "config_nao_suportada", message: expect.stringContaining(cause) })
})
