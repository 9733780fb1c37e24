import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { version } from "../../package.json"
import { makeOrq, type Orq, root } from "../support/orq.ts"
import { storeEverything } from "./store-everything.ts"

const releases = join(root, "test/fixtures/released")
const answersFile = (release: string) => join(releases, release, "answers.json")

function open(release: string) {
  const orq = makeOrq({ ORQ_COORD: "loja" })
  for (const name of ["state", "work"]) cpSync(join(releases, release, name), join(orq.home, name), { recursive: true })
  return orq
}

/** What a command prints, less the two things that differ from one run to the next. */
async function answer(orq: Orq, line: string) {
  const { gerado_em: _, ...printed } = await orq.json(line)
  return JSON.parse(JSON.stringify(printed).replaceAll(orq.home, "~"))
}

test.each(readdirSync(releases))("what release %s stored opens whole, and takes more", async (release) => {
  const orq = open(release)
  for (const [line, expected] of Object.entries(JSON.parse(readFileSync(answersFile(release), "utf8")))) {
    expect(await answer(orq, line), line).toMatchObject(expected)
  }

  expect(await orq.json("pend add 215 --tipo duvida outra?")).toMatchObject({ id: "TG-215#P3" })
  await orq.json("recursos gravar 215 --pane outro")
  expect(JSON.parse(readFileSync(join(orq.home, "work/loja/TG-215/recursos.json"), "utf8"))).toMatchObject({
    panes: ["tg-215", "outro"],
  })
})

test.runIf(process.env.ORQ_TEST_RECORD && !existsSync(answersFile(version)))("records this release", async () => {
  const { home, files } = await storeEverything()
  for (const file of files) cpSync(join(home, file), join(releases, version, file))

  const orq = open(version)
  const lines = [
    "snapshot --incluir-encerradas",
    "diario --limite 0",
    "exportar --output json",
    "recursos ver 215",
    "recursos ver 2",
    "restaurar --list",
    "motor status",
  ]
  const answers = await Promise.all(lines.map(async (line) => [line, await answer(orq, line)]))
  writeFileSync(answersFile(version), `${JSON.stringify(Object.fromEntries(answers), null, 1)}\n`)
})
