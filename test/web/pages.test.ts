import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { expect, test } from "vitest"
import {
  ago,
  coordinator,
  mergeRequest,
  now,
  snapshotOf,
  sourceError,
  story,
  wave,
} from "../../scripts/picture/sample.ts"
import { Snapshot } from "../../src/domain/snapshot.ts"
import { formatAddress, parseCentralAddress } from "../../src/domain/web/address.ts"
import { countFailingForLong } from "../../src/domain/web/staleness.ts"
import { shownDetail } from "../../src/web/diary-detail.ts"
import { layOut } from "../../src/web/graph-layout.ts"
import { markdown } from "../../src/web/markdown.ts"
import { centralPage } from "../../src/web/pages/central.ts"
import { pageContent, viewOf } from "../../src/web/pages/layout.ts"
import { publicSpecPage } from "../../src/web/pages/public-spec.ts"
import { withWave } from "../support/orq.ts"

const rendered = (source: string) => String(markdown(source, { topLevel: 2 }))

test.each([
  "<script>alert(1)</script>",
  '<img src=x onerror="alert(1)">',
  "[a](javascript:alert(1))",
  "[a](JaVa&#x09;Script:alert(1))",
  "[a](<  javascript:alert(1)>)",
  "<javascript:alert(1)>",
  "[a](data:text/html,x)",
  "[a](//outro.example)",
  "[a][b]\n\n[b]: vbscript:x",
  '![a"><b>](https://outro.example/a.png)',
  "| a |\n|:-:|\n| b |",
])("Markdown gives %j no link, image, script or style", (source) => {
  expect(rendered(source)).not.toMatch(/<(a|img|script|b)\b|style=/)
})

test.each(["https://a.example/b", "mailto:a@b.example", "#fim", "docs/a.md"])("Markdown keeps a link to %s", (href) => {
  expect(rendered(`[a](${href})`)).toContain(`<a href="${href}" rel="noopener noreferrer nofollow">`)
})

test.each([
  ["[a](#a)", ["p"]],
  ["- [a](#a)\n- veja [b](#b)\n- [c **d**](#c)", ["li", "li"]],
  ["| a |\n|:-:|\n| https://a.example |", ["td"]],
  ["[a](#a) e [b](#b)", []],
])("in %j, a link that is a block by itself is marked, to be given a finger's room", (source, blocks) => {
  expect(Array.from(rendered(source).matchAll(/<(\w+) class="[^"]*one-link"/g), ([, tag]) => tag)).toEqual(blocks)
})

test("the Central puts what needs the person first, keeps their text as text, and names no pane", async () => {
  const hostile = '<img src=x onerror=alert(1)>"'
  const orq = await withWave("1")
  await orq.json("onda criar", [hostile], "--us 2")
  await orq.json("pend add 2 --tipo duvida", [hostile])
  await orq.json("msg enviar 2", [hostile])
  await orq.json("us status 1 exec --pane w7:p3")
  await orq.json("mr add 1 https://github.com/loja/api/pull/1")
  const json = await orq.json("snapshot")
  const [first] = json.coordenadores[0].ondas[0].us
  const old = "2020-01-01T00:00:00Z"
  Object.assign(first.herdr, { status: "blocked", agente: "claude", nome: "tg-1_impl", atualizado_em: old })
  Object.assign(first.taiga, { url: "javascript:alert(1)", status: "New", atualizado_em: json.gerado_em })
  const view = viewOf(Schema.decodeSync(Snapshot)(json), {
    user: hostile,
    revision: { data: 1, logs: 0 },
    now: Date.now(),
    held: new Set(),
  })
  const page = String(pageContent(view, centralPage(view, undefined)))

  expect(page).toMatch(/<b>2<\/b> itens precisam de você.*Agente bloqueado.*id="onda-2".*id="onda-1"/s)
  expect(page).toMatch(/id="us-loja-1".*vencido.*pipeline desconhecida/s)
  expect(page).toContain("&lt;img src=x onerror=alert(1)&gt;&quot;")
  expect(page).not.toMatch(/<img src=x|javascript:|w7:p3|tg-1_impl/)
})

test("a value counts as failing for long only once its reading has failed and it is past its source's limit", () => {
  const failing = (minutes: number) => ({ error: sourceError, updatedAt: ago(minutes) })
  const mergeRequests = [failing(2), failing(10), { updatedAt: ago(10) }].map((more) => mergeRequest(1, "aberta", more))
  const snapshot = snapshotOf([coordinator("a", [wave(1, "a", "A", [story("a/1", "A", "rev", { mergeRequests })])])])
  expect([0, 2].map((minutes) => countFailingForLong(snapshot as never, now + minutes * 60_000))).toEqual([1, 2])
})

test("a public page numbers its sections, and links only between them", () => {
  const file = (path: string, content = "") => ({
    path,
    content,
    role: path.includes("TG-7") ? ("pasta" as const) : ("epico" as const),
    size: 1,
    tooLarge: false,
  })
  const files = [
    file("e/TG-7/spec.md", "[a](TG-7-api.md) [b](/e/README.md) [c](../../src/x.ts)"),
    file("e/TG-7/TG-7-api.md"),
    file("e/README.md"),
    file("e/termos.md"),
  ]
  const page = String(
    publicSpecPage({ title: null, state: "aprovada", version: 1, replacedAt: null, readAt: null, files }),
  )
  const ids = Array.from(page.matchAll(/<section id="(.+?)"/g), ([, id]) => id)
  expect(ids).toEqual(["us-spec", "us-extra-1", "epico-readme", "epico-compartilhada-1"])
  expect(page).toMatch(/href="#us-extra-1" rel.*href="#epico-readme" rel.*<span>c<\/span>/)
  expect(page).not.toMatch(/TG-7|<script/)
})

test.each([
  ["us.status", { status: "exec", pane_id: "w1:p2" }, '{"status":"exec"}'],
  ["limpar.removido", { tipo: "pane", alvo: "qualquer" }, '{"tipo":"pane"}'],
  ["limpar.recusada", { motivo: "em\nw1:p2 (revisor), loja/impl (wB:t3)" }, '{"motivo":"em\\n[pane], [pane]"}'],
  ["tipo.novo", { a: 1 }, ""],
  ["msg.enviar", { texto: "é".repeat(400) }, `{"texto":"${"é".repeat(295)}…`],
])("the diary's detail of %s", (type, detail, expected) => {
  expect(shownDetail({ id: 1, at: "", coordinator: null, waveId: 1, story: null, type, detail })).toBe(expected)
})

test.each([
  ["a chain", { a: "", b: "a", c: "b" }, "a0 b0 c0"],
  ["a diamond", { a: "", b: "a", c: "a", d: "bc" }, "a0 b1 c0 d0"],
  ["a story between a parent and its child", { a: "", b: "", c: "a" }, "a0 b1 c0"],
  ["a parent listed last", { a: "bz", b: "" }, "b0 a0"],
])("the graph of %s", (_, parents, expected) => {
  const nodes = Object.entries(parents).map(([key, keys]) => ({ key, parents: [...keys] }))
  expect(layOut(nodes).map(({ key, lane }) => key + lane)).toEqual(expected.split(" "))
})

test.each([
  ["[::1]:80", "[::1]:80"],
  ["unix:", "unix:/run/user/1/orq/web.sock"],
  ["0.0.0.0:80", undefined],
  [":80", undefined],
  ["localhost:70000", undefined],
  ["unix:web.sock", undefined],
  [`unix:/${"a".repeat(100)}`, undefined],
])("the address %s", (typed, expected) => {
  expect(Either.getOrUndefined(Either.map(parseCentralAddress(typed, "/run/user/1"), formatAddress))).toBe(expected)
})
