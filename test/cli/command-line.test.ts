import { execFileSync, spawnSync } from "node:child_process"
import { existsSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as fc from "effect/FastCheck"
import * as Layer from "effect/Layer"
import stringWidth from "string-width"
import { expect, test } from "vitest"
import { command } from "../../src/cli/kit/command.ts"
import { readCommandLine } from "../../src/cli/kit/command-line.ts"
import { argument, argumentList, flag, toggle } from "../../src/cli/kit/parameters.ts"
import * as Value from "../../src/cli/kit/values.ts"
import { makeOrq, orqScript, withWave } from "../support/orq.ts"

test.each([
  ["us status 1 exec --FORCAR", "--FORCAR", "--forcar"],
  ["onda list --aberta", "--aberta", "--abertas"],
  ["onda crair x", "onda crair", "orq onda criar"],
  ["ONDA list", "ONDA", "orq onda"],
  ["daemon statu", "daemon statu", "orq daemon status"],
  ["us status 1 exce", "exce", "exec"],
  ["us status 1 exec --pane", "falta o valor de --pane", "--help"],
  ["us status 1 exec --pane --forcar", "falta o valor de --pane", "--help"],
  ["us status 1", "falta o argumento <status>", "--help"],
  ["us status 1 exec rev", "argumento a mais", "--help"],
  ["us status 1 exec --rodada 0", "--rodada", "--help"],
  ["us status 1 exec --forcar=talvez", "não leva valor", "--help"],
  ["pend add 1 texto", "falta --tipo", "--help"],
  ["us status 1 exec --rodada 0 --papel x", "--papel", "--help"],
  ["onda adicionar 1", "falta o argumento <ref>", "--help"],
  ["atualizar --fonte erro --fonte herdr", "--fonte", "--help"],
  ["atualizar --fonte", "falta o valor de --fonte", "--help"],
  ["daemon --tick 5", "não é uma duração", "5s"],
  ["mr add 1 https://user:secret@github.com/a/b/pull/1", "URL de MR inválida", "sem credenciais"],
])("`%s` is a usage error that writes nothing", async (line, cause, recovery) => {
  const orq = makeOrq()
  expect(await orq.fails(line)).toEqual({
    exit: 2,
    code: "uso",
    cause: expect.stringContaining(cause),
    recovery: expect.stringContaining(recovery),
  })
  expect(existsSync(orq.stateDir)).toBe(false)
})

test("flags go anywhere, in either form, and the last one wins", async () => {
  const orq = await withWave()
  const { us } = await orq.json("--output=json us --coord loja status --pane=a 215 --pane b exec --rodada=2")
  expect(us).toMatchObject({ status: "exec", pane_id: "b", rodada: 2 })
})

test("any text reaches a command unchanged", async () => {
  const received = {}
  const { specs, execute } = command({
    summary: "",
    example: "",
    input: {
      text: argument("texto", Value.text, ""),
      answer: flag("resposta", Value.text, ""),
      on: toggle("forcar", ""),
      rest: argumentList("resto", Value.text, ""),
    },
    services: Layer.empty,
    run: (input) => Effect.sync(() => Object.assign(received, input)),
  })
  const awkward = fc.oneof(
    fc.fullUnicodeString(),
    fc.constantFrom("--", "--help", "--wizard", "--forcar", "-x", "a=b\n", " ", "", '"', "1", "true"),
  )
  const property = fc.asyncProperty(awkward, awkward, fc.boolean(), async (text, answer, inline) => {
    const words = [
      "--forcar",
      ...(inline ? [`--resposta=${answer}`] : ["--resposta", answer]),
      "--",
      text,
      answer,
      text,
    ]
    const line = readCommandLine(words, specs)
    expect(line.mistake).toBeUndefined()
    await Effect.runPromise(execute("teste", line, {}))
    expect(received).toEqual({ text, answer, on: true, rest: [answer, text] })
  })
  await fc.assert(property, { seed: 1, numRuns: 500 })
})

test("text is stored byte for byte, and shown with control characters escaped", async () => {
  const orq = await withWave()
  const text = "- linha 1\n\t'$(id)' \"👩‍💻\" \u001b[2J\u202e; DROP TABLE us; --  "
  await orq.json("pend add 215 --tipo duvida", [text])
  await orq.json("pend resolver 215#P1 --resposta", [text])
  expect(orq.sql("SELECT texto, resposta FROM pendencia")).toEqual([{ texto: text, resposta: text }])

  for (const line of ["pend list", "diario"]) {
    const { stdout } = await orq.run(line, "--output text")
    expect(stdout).toContain("\\u001b[2J\\u202e")
    expect(stdout).toContain("👩‍💻")
    expect(stdout.replace(/\n|👩‍💻/gu, "")).not.toMatch(/[\p{Cc}\p{Cf}]/u)
  }
  expect(await orq.fails("onda criar", ["a\u001b[31m"], "--us 9")).toMatchObject({ code: "uso" })
})

test("errors follow the output mode", async () => {
  const orq = makeOrq()
  expect((await orq.run("onda ver 9 --output text")).stderr).toMatch(
    /^erro \[nao_encontrado\]: .+\n {2}como resolver: .+\n$/,
  )
  expect(await orq.run("version --output xml")).toMatchObject({
    exit: 2,
    stderr: expect.stringMatching(/^erro \[uso\]/),
  })
})

test("tables stay aligned around wide characters", async () => {
  const orq = makeOrq()
  for (const name of ["漢字の名前", "a🎉", "plain"]) await orq.json(`coord registrar ${name} --pane p:${name.length}x`)
  const rows = (await orq.run("coord list --output text")).stdout.trimEnd().split("\n")
  expect(rows).toHaveLength(4)
  expect(new Set(rows.map((row) => stringWidth(row.slice(0, row.search(/\d\d\/\d\d|registrado/))))).size).toBe(1)
})

test("text is the default on a terminal, and JSON elsewhere", async () => {
  const orq = await withWave()
  expect((await orq.with({}, { terminal: true }).run("onda list")).stdout).toContain("\u001b[32maberta")
  expect(await orq.json("onda list")).toMatchObject([{ id: 1 }])
})

test("a long result reaches a slow reader whole, and a reader that leaves causes no error", async () => {
  const orq = await withWave(String(Array.from({ length: 1500 }, (_, index) => index + 1)))
  const shell = (reader: string) =>
    execFileSync("sh", ["-c", `node ${orqScript} snapshot 2>&1 | ${reader}`], {
      env: orq.env,
      encoding: "utf8",
      maxBuffer: 1e8,
    })
  expect(JSON.parse(shell("(sleep 0.5; cat)")).coordenadores[0].ondas[0].us).toHaveLength(1500)

  const leaving = orq.start("snapshot")
  leaving.child.stdout.destroy()
  expect(await leaving.ended).toMatchObject({ exit: 141, stderr: "" })
})

test.each(["exportar", "snapshot", "onda ver --output text"])(
  "`%s` fails when its output cannot be written",
  async (line) => {
    const { env } = await withWave()
    const { status, stderr } = spawnSync("sh", ["-c", `node ${orqScript} ${line} > /dev/full`], {
      env,
      encoding: "utf8",
    })
    expect(status).toBe(1)
    expect(stderr).toMatch(/saida_falhou.*ENOSPC/s)
  },
)

test("help needs no database, and a group lists its commands", async () => {
  const orq = makeOrq()
  const { stdout } = await orq.run("onda criar --help")
  expect(stdout).toMatch(/Uso: orq onda criar <titulo> --us/)
  expect(stdout).toMatch(/Exemplo\n {2}orq onda criar/)
  expect((await orq.run("help onda criar")).stdout).toBe(stdout)
  expect(await orq.run("pend")).toMatchObject({ exit: 0, stdout: expect.stringContaining("pend resolver") })
  expect(await orq.json("version")).toMatchObject({ versao: expect.stringMatching(/^\d/), schema: 13 })
  expect(existsSync(orq.stateDir)).toBe(false)
})

test("bash completes commands and flags", async () => {
  const { stdout: script } = await makeOrq().run("completion bash")
  const complete = (...words: string[]) => {
    const call = `COMP_WORDS=(${words.join(" ")}); COMP_CWORD=${words.length - 1}; $(complete -p orq | grep -o '_[a-z_]*') orq`
    return execFileSync("bash", { input: `${script}\n${call}\necho "\${COMPREPLY[*]}"`, encoding: "utf8" }).trim()
  }
  expect(complete("orq", "onda", "pro")).toBe("proxima")
  expect(complete("orq", "us", "status", "--rod")).toBe("--rodada")
  expect(complete("orq", "us", "status", "1", "exec", "--papel", "r")).toBe("revisao")
  for (const shell of ["bash", "zsh", "fish"]) {
    const { stdout } = await makeOrq().run("completion", shell)
    expect(stdout).toContain("rodada")
    expect(stdout).not.toMatch(/wizard\b[^)]|Show the/)
  }
})
