import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, test } from "vitest"
import { machine, writeFile } from "./machine.ts"

const mine = `# mine
[ui.sidebar.agents]
rows = [
  ["agent"], # who
]

[ui.sidebar.spaces]
rows = [["workspace"]]
`
const read = (path: string) => readFileSync(path, "utf8")

test("configures, starts the daemon, and gives back the same bytes", async () => {
  const orq = machine()
  chmodSync(writeFile(orq.config, mine), 0o664)

  const result = await orq.json("plugin configurar")
  expect(result).toMatchObject({
    config: orq.config,
    mudancas: [
      'ui.sidebar.agents.rows: + [{ token = "$orq" }]',
      'ui.sidebar.spaces.rows: + [{ token = "$orq_mrs" }]',
      "keys.command: prefix+u → orq.popup-todos",
      "keys.command: prefix+shift+u → orq.abrir-central",
    ],
    backup: expect.stringMatching(/config\.toml\.orq-\d{8}-\d{6}\.bak$/),
    check: "config: ok",
    recarregado: false,
    daemon: { estado: "iniciado" },
  })
  expect(read(result.backup)).toBe(mine)
  expect([orq.config, result.backup].map((path) => statSync(path).mode & 0o777)).toEqual([0o664, 0o664])

  const withoutHerdr = orq.with({ ORQ_HERDR_BIN: "/missing" })
  expect(await withoutHerdr.json("plugin configurar")).toMatchObject({
    mudancas: [],
    backup: null,
    check: null,
    daemon: { estado: "ja_ativo", pid: result.daemon.pid },
  })

  const undone = await orq.json("plugin desconfigurar")
  expect(undone.mudancas).toContain("keys.command: - prefix+u → orq.popup-todos")
  expect(undone.avisos.join()).toContain("orq daemon parar")
  expect(undone.backup).not.toBe(result.backup)
  expect(read(orq.config)).toBe(mine)
})

test("says that toasts are off, offers the skill and the automatic Central, and sets them up when asked", async () => {
  const orq = machine()
  const skill = writeFile(join(orq.home, ".claude/skills/orq/SKILL.md"), "edited")
  writeFile(orq.envFile, "ORQ_CENTRAL_AUTOMATICA=0 # mine")
  const { avisos, sugestoes } = await orq.json("plugin configurar")
  expect([avisos.join(), sugestoes.length, read(skill)]).toEqual([expect.stringContaining("[ui.toast]"), 2, "edited"])

  for (const changes of [2, 0]) {
    const { mudancas, sugestoes } = await orq.json("plugin configurar --skill --central-automatica")
    expect([mudancas.length, sugestoes]).toEqual([changes, []])
  }
  expect([read(skill), read(`${skill}.bak`)]).toEqual([expect.stringContaining("# Coordenar com o orq"), "edited"])
  expect(read(orq.envFile)).toBe("ORQ_CENTRAL_AUTOMATICA=0 # mine\nORQ_CENTRAL_AUTOMATICA=1\n")

  writeFile(skill, "an older release's")
  await orq.json("plugin configurar --skill")
  expect([read(`${skill}.bak`), read(`${skill}-2.bak`)]).toEqual(["edited", "an older release's"])
})

test("a missing file is created with the installed Herdr's own rows", async () => {
  const orq = machine()
  const path = join(orq.home, "elsewhere/herdr.toml")
  expect(await orq.json("plugin --config", [path], "configurar --tecla-central", [""])).toMatchObject({ backup: null })
  expect(read(path)).toMatch(
    /rows = \[\["state_icon", ("machine", )?"workspace", "tab"\], \["agent"\], \[\{ token = "\$orq" \}\]\]/,
  )
  expect(read(path)).not.toContain("abrir-central")
  expect(existsSync(orq.config)).toBe(false)
})

test("a link stays a link, and CRLF without a final newline comes back", async () => {
  const orq = machine()
  const text = mine.trimEnd().replaceAll("\n", "\r\n")
  const target = writeFile(join(orq.home, "dotfiles/herdr.toml"), text)
  mkdirSync(dirname(orq.config), { recursive: true })
  symlinkSync(target, orq.config)
  await orq.json("plugin configurar")
  expect(lstatSync(orq.config).isSymbolicLink()).toBe(true)
  expect(read(target)).toContain('  [{ token = "$orq" }],\r\n')
  await orq.json("plugin desconfigurar")
  expect(read(target)).toBe(text)
})

test("a BOM is kept", async () => {
  const orq = machine()
  writeFile(orq.config, `\uFEFF${mine}`)
  await orq.json("plugin configurar")
  expect(read(orq.config)).toMatch(/^\uFEFF# mine.*\$orq/s)
  await orq.json("plugin desconfigurar")
  expect(read(orq.config)).toBe(`\uFEFF${mine}`)
})

test.each([
  { name: "that is not TOML", content: "[ui\n", code: "config_invalida", cause: "linha" },
  { name: "in UTF-16", content: Buffer.from(`\uFEFF${mine}`, "utf16le"), code: "config_invalida", cause: "UTF-8" },
  { name: "that Herdr rejects", content: `bogus = 1\n${mine}`, code: "config_invalida", cause: "bogus" },
  { name: "that is read-only", content: mine, mode: 0o444, code: "config_nao_suportada", cause: "somente leitura" },
  { name: "whose key is taken", content: `keys.zoom = "prefix+u"\n${mine}`, code: "tecla_ocupada", cause: "keys.zoom" },
])("a file $name is refused and untouched", async ({ content, mode, code, cause }) => {
  const orq = machine()
  writeFile(orq.config, content, mode)
  expect(await orq.fails("plugin configurar")).toMatchObject({ exit: 4, code, cause: expect.stringContaining(cause) })
  expect(readFileSync(orq.config)).toEqual(Buffer.from(content))
  expect(readdirSync(dirname(orq.config))).toEqual(["config.toml"])
})

test("an edit that Herdr rejects is rolled back", async () => {
  const orq = machine()
  expect(await orq.fails("plugin configurar --tecla u")).toMatchObject({ exit: 4, code: "config_check_falhou" })
  expect(existsSync(orq.config)).toBe(false)

  writeFile(orq.config, mine)
  expect(await orq.fails("plugin configurar --tecla u")).toMatchObject({ code: "config_check_falhou" })
  expect(read(orq.config)).toBe(mine)
  expect(readdirSync(dirname(orq.config)).filter((name) => name.endsWith(".bak"))).toHaveLength(1)
})
