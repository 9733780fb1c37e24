import { existsSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { githubRepository } from "../../src/domain/plugin/upgrade.ts"
import { shellWord } from "../../src/domain/text.ts"
import { environmentOf } from "../../src/system/procfs.ts"
import { orqScript, root } from "../support/orq.ts"
import { machine, writeScript } from "./machine.ts"
import { background, goDaemon, isAlive, lockingScript } from "./processes.ts"
import { repository } from "./repository.ts"

// What needs no installer. Real installs between real commits are in reinstall.system.test.ts.

function withOrigin(
  files: Record<string, string> = { "package.json": '{"name":"orq"}', "plugin/herdr-plugin.toml": "" },
) {
  const host = machine()
  const origin = repository(join(host.home, "origin"))
  const commit = origin.commit(files)
  const orq = host.with({ ORQ_ORIGEM: origin.url })
  return {
    ...host,
    ...orq,
    commit,
    /** An orq on PATH that is at the origin's commit already. */
    current: (otherCommands = `exec ${shellWord(process.execPath)} ${shellWord(orqScript)} "$@"`) =>
      writeScript(
        join(host.bin, "orq"),
        `[ "$1" = version ] && echo '{"versao":"2","commit":"${commit}","schema":4,"schema_ext":9}' && exit\n${otherCommands}`,
      ),
    async upgrade() {
      const { exit, stdout, stderr } = await orq.run("upgrade")
      const report = JSON.parse(stdout)
      const steps = Object.fromEntries(
        report.etapas.map(({ nome, estado, detalhe }) => [nome, `${estado}: ${detalhe}`]),
      )
      return { ...report, exit, steps, code: stderr && JSON.parse(stderr).error.code }
    },
  }
}

test("a linked plugin is skipped with instructions, and the daemon is not touched", async () => {
  const orq = withOrigin()
  orq.herdr("plugin", "link", join(root, "plugin"))
  const { pid } = await orq.json("daemon --detach")
  const report = await orq.upgrade()
  expect(report).toMatchObject({ ok: false, exit: 4, code: "upgrade_incompleto", banco: { banco: 13 } })
  expect(report.steps).toEqual({
    npm: expect.stringMatching(/^pulado/),
    plugin: expect.stringMatching(/^pulado.*build\.sh/),
  })
  expect(report.depois).toMatchObject([{ rotulos: ["plugin"] }, { rotulos: ["daemon"], pid }])
})

test("the Go program's repository is never installed", async () => {
  const orq = withOrigin({ "go.mod": "module orq", "herdr-plugin.toml": 'id = "orq"' })
  orq.herdr("plugin", "link", join(root, "plugin"))
  expect((await orq.upgrade()).steps.plugin).toMatch(/^falhou.*não é o orq em Node/)
  expect(existsSync(join(orq.stateDir, "central.db"))).toBe(false)
})

test("takes over from a Go daemon, with its environment and intervals, and names the Go binary", async () => {
  const orq = withOrigin()
  orq.current()
  writeScript(join(orq.home, "go/bin/orq"), `echo '{"versao":"0.2.0","schema":3}'`)
  const go = await goDaemon({ ...orq, env: { ...orq.env, ONLY_THE_DAEMON: "a=b" } }, "--tick", "1h0m0s")
  const report = await orq.upgrade()
  expect(report.steps.daemon).toMatch(/^ok/)
  expect(isAlive(go.pid)).toBe(false)
  const status = await orq.json("daemon status")
  expect(status).toMatchObject({ programa: "node", tick: "1h" })
  expect(environmentOf(Number(status.pid))?.ONLY_THE_DAEMON).toBe("a=b")
  expect(report.atrasados[0]).toEqual({
    quem: expect.stringContaining("go install"),
    motivo: expect.stringMatching(/orq em Go.*não abre mais o banco/),
  })
})

test("a process that is not the daemon is never signalled", async () => {
  const orq = withOrigin()
  orq.current()
  const bystander = await background("/bin/sh", ["-c", "echo; read line"])
  await background(process.execPath, ["-e", lockingScript(orq.stateDir, String(bystander.pid))])
  expect(await orq.upgrade()).toMatchObject({
    code: "upgrade_incompleto",
    steps: { daemon: expect.stringMatching(/^falhou: daemon_alheio/) },
  })
  expect(isAlive(bystander.pid)).toBe(true)
})

test("says PARADO when not even the previous daemon comes back", async () => {
  const orq = withOrigin()
  orq.current("echo broken >&2; exit 1")
  await goDaemon(orq)
  rmSync(join(orq.home, "daemon"))
  expect((await orq.upgrade()).steps.daemon).toMatch(/^falhou: daemon PARADO.*broken.*nem o anterior/)
})

test("works on a database that it could not open, and leaves it as it was", async () => {
  const orq = withOrigin()
  await orq.json("coord list")
  orq.sql("PRAGMA user_version = 40")
  orq.sql("UPDATE banco_meta SET valor = '39' WHERE chave IN ('leitor_minimo', 'escritor_minimo')")
  const bytes = readFileSync(join(orq.stateDir, "central.db"))
  expect((await orq.upgrade()).banco).toEqual({ banco: 40, leitor_minimo: 39, escritor_minimo: 39 })
  expect(readFileSync(join(orq.stateDir, "central.db")).equals(bytes)).toBe(true)
})

test("a ref cannot be an option", async () => {
  expect(await machine().fails("upgrade --ref=--upload-pack=x")).toMatchObject({ exit: 2, code: "uso" })
})

test.each([
  ["https://github.com/acme/orq.git", "acme/orq"],
  ["git@github.com:acme/orq.js", "acme/orq.js"],
  ["ssh://git@github.com/acme/orq.git/", "acme/orq"],
  ["https://gitlab.com/acme/orq.git", undefined],
  ["https://github.com.example.com/acme/orq", undefined],
])("%s is the GitHub repository %s", (origin, expected) => {
  expect(githubRepository(origin)).toBe(expected)
})
