import { expect, test } from "vitest"
import { bareResult } from "../../src/adapters/agents/client-run.ts"
import type { AgentEnding } from "../../src/domain/motor/agent-result.ts"
import { usefulLines } from "../../src/domain/motor/output-tail.ts"
import { totalsAfter, unknownUsage, usageOfTurn } from "../../src/domain/motor/usage.ts"
import { outcomeOf, parseVerdict, spokenVerdict } from "../../src/domain/motor/verdict.ts"
import { failure } from "../../src/domain/sources/source-failure.ts"

const mask = (text: string) => text.replaceAll("hunter2", "[segredo]")
const parse = (text: string) => parseVerdict(text, mask)
const unreadable = { state: "blocked", reason: expect.stringContaining("veredito ilegível") }

test.each([
  ['```json\r\n{"Estado": "Concluído", "Título": " a\\n b "}\r\n```', { state: "concluded", title: "a b" }],
  ["{estado: 'concluido', /* ok */ custo_usd: '0,42',}", { state: "concluded", costUsd: 0.42 }],
  ['{"status": "done", "summary": "um\ndois"}', { state: "concluded", summary: "um\ndois" }],
  ['{"estado": "concluido", "resumo": ["a", "b"], "custo_usd": -1}', { summary: "- a\n- b", costUsd: undefined }],
  ['{"estado": "concluido"}\n{"estado": "bloqueado"}', { state: "blocked" }],
  ['{"estado": "parcial", "motivo": "\\u0068unter2\\u001b"}', { state: "blocked", reason: "[segredo]" }],
  ['{"estado": "não concluído"}', { state: "blocked" }],
  ['{"estado": "concluido", "resumo": "abre com {"}', { state: "concluded", summary: "abre com {" }],
  ['{"motivo": "qual banco?"}', { state: "blocked" }],
  ['{"custo_usd": 1}', { state: undefined, costUsd: 1 }],
  ['{"estado": "concluido", "resumo": "cort', unreadable],
  ['{"erro": "x"}', unreadable],
  ["bloqueado!", unreadable],
])("the verdict %j", (text, verdict) => {
  expect(parse(text)).toMatchObject(verdict)
})

test("options get valid ids and one recommendation at most", () => {
  const options = (opcoes: unknown) => parse(JSON.stringify({ estado: "bloqueado", opcoes }))?.options
  const recommended = { titulo: "b", recomendada: true }
  expect(options(["a", recommended, {}, recommended])?.map(Object.values)).toEqual([
    [1, "a", "", false],
    [2, "b", "", true],
    [3, "b", "", false],
  ])
  expect(options([{ id: 7, titulo: "a", descricao: "d" }])).toMatchObject([{ id: 7, description: "d" }])
  expect(options("a ou b")).toEqual([])
})

test("an object that a reviewer only quotes is no verdict", () => {
  expect(spokenVerdict('A rota devolve {"status": "ok"} mesmo com erro.', mask)).toBeUndefined()
  expect(spokenVerdict('Vi {"a": 1}. {"estado": "concluido"}', mask)?.state).toBe("concluded")
})

const finished: AgentEnding = { _tag: "Finished" }
const failed: AgentEnding = { _tag: "Failed", exit: "saiu com 1" }

test.each<["claude" | "comando", AgentEnding, string, string]>([
  ["comando", finished, "", "Concluded"],
  ["claude", finished, "", "Blocked"],
  ["claude", finished, '{"titulo": "a"}', "Blocked"],
  ["claude", finished, '{"estado": "concluido"}', "Concluded"],
  ["claude", failed, '{"estado": "concluido"}', "Failed"],
  ["comando", failed, '{"estado": "bloqueado"}', "Blocked"],
  ["claude", { _tag: "TimedOut" }, '{"estado": "concluido"}', "Failed"],
  ["claude", { _tag: "Capped", error: "teto" }, "", "Capped"],
  ["claude", { _tag: "Outage", failure: failure("indisponivel", "") }, '{"estado": "bloqueado"}', "Outage"],
])("%s, having ended %j with the verdict %j, is %s", (kind, ending, verdict, outcome) => {
  expect(outcomeOf(kind, bareResult(ending), parse(verdict), "45m")._tag).toBe(outcome)
})

test.each([
  // reported, previous totals, the turn's own, the new totals
  [0.3, 0.1, 0.2, 0.3],
  [0.3, null, 0.3, 0.3],
  [null, 0.1, null, 0.1],
  [0.1, 0.1, 0, 0.1],
  [0, 0.1, null, 0.1],
  [0.05, 0.1, 0.05, 0.05],
  [0, null, 0, 0],
])("a reported cost of %s after %s is %s, and leaves %s", (reported, previous, own, total) => {
  const usage = (costUsd: number | null) => ({ ...unknownUsage, costUsd })
  expect(usageOfTurn(usage(reported), usage(previous))).toEqual(usage(own))
  expect(totalsAfter(usage(reported), usage(previous))).toEqual(usage(total))
})

test("a cause keeps the error that later lines buried, once, and no stack frame", () => {
  const later = Array.from({ length: 30 }, (_, index) => `ok ${index}`)
  const output = ["Error: 1 != 2", "  at sum (a.js:1:2)", "-----", "Error: 1 != 2", ...later].join("\n")
  expect(usefulLines(output).split(" | ")).toEqual(["Error: 1 != 2", ...later.slice(-7)])
})

test.each([
  ["Round up? I would.", "Round up? I would."],
  ["Fixed, see /a?b=1.", "Fixed, see /a?b=1. (o agente parou sem dizer se concluiu)"],
])("with no verdict, the last words %j are asked as %j", (lastWords, question) =>
  expect(outcomeOf("codex", { ...bareResult(finished), lastWords }, undefined, "45m")).toMatchObject({ question }),
)
