import { readdirSync, readFileSync } from "node:fs"
import * as fc from "effect/FastCheck"
import { describe, expect, test } from "vitest"
import { claudeReader } from "../../src/adapters/agents/claude-output.ts"
import { codexReader } from "../../src/adapters/agents/codex-output.ts"
import { parseVerdict, spokenVerdict } from "../../src/domain/motor/verdict.ts"
import { around, forAll, noise, withWrongField } from "./inputs.ts"

const fixtures = new URL("../fixtures/agents/", import.meta.url)

const recordedRuns = (client: string) =>
  readdirSync(fixtures)
    .filter((name) => name.startsWith(client))
    .map((name) => readFileSync(new URL(name, fixtures), "utf8").trimEnd().split("\n"))

const isAmount = (value: number) => Number.isFinite(value) && value >= 0
const isCount = (value: number) => Number.isSafeInteger(value) && value >= 0

describe.each([
  ["claude", claudeReader],
  ["codex", codexReader],
])("the stream of %s", (client, reader) => {
  const read = (lines: string[]) => lines.map(reader(() => 0))
  const run = fc.constantFrom(...recordedRuns(client))
  const spoiled = (line: string) =>
    line.startsWith("{") ? fc.oneof(withWrongField(JSON.parse(line)), around(fc.constant(line))) : noise

  test("with a line spoiled, still gives only usage and outages that can be stored", () => {
    const stream = fc.tuple(run, fc.nat(3)).chain(([lines, back]) => {
      const index = Math.max(0, lines.length - 1 - back)
      return spoiled(lines[index]).map((line) => lines.with(index, line))
    })
    forAll(stream, (lines) => {
      for (const { usage, ending } of read(lines)) {
        if (usage) {
          expect(usage.costUsd ?? 0).toSatisfy(isAmount)
          for (const count of [usage.inputTokens, usage.outputTokens]) expect(count ?? 0).toSatisfy(isCount)
        }
        if (ending?._tag === "Outage") {
          expect(ending.failure).toMatchObject({ _tag: "SourceFailure", class: expect.any(String) })
          expect(ending.failure.retryAt).not.toBeNaN()
        }
      }
    })
  })

  test("reads the same with a stray line anywhere", () =>
    forAll(fc.tuple(run, fc.nat(), noise), ([lines, at, stray]) => {
      const index = at % lines.length
      expect(read(lines.toSpliced(index, 0, stray)).toSpliced(index, 1)).toEqual(read(lines))
    }))
})

describe("verdicts", () => {
  const unmasked = (text: string) => text
  const blocked = {
    ...{ estado: "bloqueado", titulo: "Frete", resumo: "Feito em parte", motivo: "Qual banco?", custo_usd: 0.4 },
    opcoes: [1, 2].map((id) => ({ id, titulo: "Postgres", descricao: "Em produção", recomendada: true })),
  }
  const text = fc.oneof(withWrongField(blocked), around(fc.constant(JSON.stringify(blocked, null, 1))))

  test("no damage makes a blocked turn concluded, or its options unfit for a question", () =>
    forAll(text, (content) => {
      for (const verdict of [parseVerdict(content, unmasked), spokenVerdict(content, unmasked)]) {
        const { state, costUsd = 0, options = [] } = verdict ?? {}
        expect(state).not.toBe("concluded")
        expect(costUsd).toSatisfy(isAmount)
        expect(new Set(options.map(({ id }) => id).filter((id) => isCount(id) && id > 0)).size).toBe(options.length)
        expect(options.filter(({ title }) => title === "" || [...title].length > 200)).toEqual([])
        expect(options.filter(({ recommended }) => recommended).length).toBeLessThan(2)
      }
    }))

  test("a summary comes back as it was written, from a file, a fence or the end of a message", () =>
    forAll(fc.stringMatching(/^[!-~ç]([ -~ç\n“”]{0,30}[!-~])?$/), (summary) => {
      const json = JSON.stringify({ estado: "concluido", resumo: summary })
      for (const verdict of [
        parseVerdict(json, unmasked),
        parseVerdict(`\ufeff\`\`\`json\r\n${json}\r\n\`\`\`\r\n`, unmasked),
        spokenVerdict(`A rota devolve {"ok": true}.\n${json}`, unmasked),
      ]) {
        expect(verdict).toMatchObject({ state: "concluded", summary })
      }
    }))
})
