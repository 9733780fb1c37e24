import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import * as Either from "effect/Either"
import { describe, expect, test } from "vitest"
import { settingsFrom } from "../../src/system/settings.ts"
import { makeOrq, scratchDir } from "../support/orq.ts"

function envFileIn(home: string) {
  const file = join(home, ".config/herdr/plugins/config/orq/orq.env")
  mkdirSync(dirname(file), { recursive: true })
  return file
}

function withEnvFile(content: string | Buffer, env = {}) {
  const HOME = scratchDir()
  writeFileSync(envFileIn(HOME), content)
  return settingsFrom({ HOME, ...env })
}

describe("orq.env", () => {
  test.each([
    "ORQ_PROJETOS=/a#b",
    "\ufeffORQ_PROJETOS=/a#b\r\n",
    "export  ORQ_PROJETOS = '/a#b'  # why",
    'ORQ_PROJETOS="/a#b"',
    "ORQ_PROJETOS=old\n# ORQ_PROJETOS=off\nEDITOR=vi\n\tORQ_PROJETOS=/a#b\t# why\n",
    Buffer.from("# configuração\nORQ_PROJETOS=/a#b", "latin1"),
  ])("%j gives the same value", (content) => {
    const { value, faults, warnings } = withEnvFile(content)
    expect([value("ORQ_PROJETOS"), faults, warnings]).toEqual(["/a#b", [], []])
  })

  test.each([
    ["0   # desliga", false],
    ["no", false],
    ["Desativada", false],
    ["NÃO".normalize("NFD"), false],
    ["'off'", false],
    ["sim", true],
    ["TRUE", true],
    ["ligada", true],
  ])("a switch at %j is %s", (typed, expected) => {
    const { isOn, faults } = withEnvFile(`ORQ_LIMPEZA_AUTOMATICA=${typed}`)
    expect([isOn("ORQ_LIMPEZA_AUTOMATICA", !expected), faults]).toEqual([expected, []])
  })

  test.each([
    ["\nORQ_LIMPEZA_AUTOMATICA=talvez", 'orq.env:2: ORQ_LIMPEZA_AUTOMATICA: "talvez"'],
    ["ORQ_LIMPEZA_AUTOMATICA: 0", "orq.env:1: a linha não é NOME=valor"],
    ['ORQ_LIMPEZA_AUTOMATICA="0', "orq.env:1: ORQ_LIMPEZA_AUTOMATICA: as aspas"],
    [Buffer.from("\ufeffORQ_LIMPEZA_AUTOMATICA=0", "utf16le"), "orq.env: o arquivo não está em UTF-8"],
    [Buffer.from("ORQ_STATE_DIR=/ação", "latin1"), "orq.env:1: o arquivo não está em UTF-8"],
    ["ORQ_RESGATE_DIAS=2 semanas", "ORQ_RESGATE_DIAS"],
    ["ORQ_FORJAS=a.test;b.test", "ORQ_FORJAS"],
    ["ORQ_LINEAR_URL=linear", "ORQ_LINEAR_URL"],
    ["ORQ_STATE_DIR=estado", "em cada diretório"],
    ["ORQ_STATE_DIR=~ana/estado", "não sabe expandir"],
    ["ORQ_TMP_DIR=/run/user/$UID/orq", "não sabe expandir"],
  ])("%j is a fault", (content, cause) => {
    expect(withEnvFile(content).faults).toMatchObject([{ message: expect.stringContaining(cause) }])
  })

  test.each([mkdirSync, (file: string) => symlinkSync("/gone", file)])("that cannot be read is a fault", (make) => {
    const HOME = scratchDir()
    make(envFileIn(HOME))
    expect(settingsFrom({ HOME }).faults).toMatchObject([{ code: "arquivo_inacessivel" }])
  })

  test.each(["ORQ_LIMPESA_AUTOMATICA", "orq_limpeza_automatica", "LIMPEZA_AUTOMATICA", "ORQ_LIMPEZA_AUTOMÁTICA"])(
    "warns of %s",
    (name) => {
      expect(withEnvFile(`${name}=0`).warnings).toEqual([expect.stringMatching(/:1: .*dizer ORQ_LIMPEZA_AUTOMATICA\?/)])
    },
  )

  test("the process wins unless it is empty, and children never see the file", () => {
    const { value, env } = withEnvFile("ORQ_COORD=file\nORQ_ORIGEM=file", { ORQ_COORD: "process", ORQ_ORIGEM: "" })
    expect([value("ORQ_COORD"), value("ORQ_ORIGEM"), env.ORQ_ORIGEM]).toEqual(["process", "file", ""])
  })
})

describe("a path", () => {
  test.each(["~", "$HOME"])("may start with %s", (start) => {
    const names = ["STATE_DIR", "TRABALHO_DIR", "PROJETOS", "GIT_BIN"]
    const { home, stateDir, workRoot, value } = withEnvFile(names.map((name) => `ORQ_${name}=${start}/x`).join("\n"))
    const paths = [
      Either.getOrThrow(stateDir),
      Either.getOrThrow(workRoot),
      value("ORQ_PROJETOS"),
      value("ORQ_GIT_BIN"),
    ]
    expect(paths).toEqual(Array(4).fill(join(home, "x")))
  })

  test("that is relative in the environment reaches children as the place it named", () => {
    expect(withEnvFile("", { ORQ_PROJETOS: "p.yaml" }).env.ORQ_PROJETOS).toBe(resolve("p.yaml"))
  })
})

test("a faulty setting stops a command before it writes, but not the commands that stop or diagnose", async () => {
  const orq = makeOrq({ ORQ_LIMPEZA_AUTOMATICA: "talvez" })
  expect(await orq.fails("coord registrar a")).toMatchObject({
    exit: 2,
    cause: expect.stringContaining("ORQ_LIMPEZA_AUTOMATICA"),
  })
  expect(readdirSync(orq.home)).toEqual([])
  expect(await orq.run("daemon parar")).toMatchObject({ exit: 0, stderr: expect.stringContaining("talvez") })
})

test("a misspelt name is a warning, which stays out of an error's JSON", async () => {
  const orq = makeOrq()
  writeFileSync(envFileIn(orq.home), "ORQ_AVISO=1")
  expect(await orq.run("coord list")).toMatchObject({ exit: 0, stderr: expect.stringContaining("ORQ_AVISOS?") })
  expect(await orq.fails("onda ver 9")).toMatchObject({ code: "nao_encontrado" })
})
