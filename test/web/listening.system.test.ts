import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { makeOrq, orqScript, root, scratchDir, withWave } from "../support/orq.ts"
import { addressIn, client, logIn, onSocket } from "./http.ts"

test("the daemon takes over only a dead socket, and a restart keeps the settings until they are turned off", async () => {
  const orq = await withWave()
  const { daemon, socketPath } = await onSocket(orq.with({ ORQ_WEB_USUARIOS: "ana" }), "--web-cabecalho Quem")
  const other = makeOrq()
  writeFileSync(join(other.home, "file"), "mine")
  for (const path of [socketPath, join(other.home, "file")]) {
    expect(await other.run(`daemon --web unix:${path}`)).toMatchObject({
      exit: 4,
      stderr: expect.stringContaining("web_nao_abriu"),
    })
  }
  expect(await other.fails("daemon --detach --web 0.0.0.0:80")).toMatchObject({ exit: 2, code: "uso" })

  await daemon.stop("SIGKILL")
  const again = await orq.daemon()
  const asUser = (quem: string) => client({ socketPath }, { quem }).status("/")
  expect([await asUser("ana"), await asUser("bia")]).toEqual([200, 403])
  await again.stop()
  await (await orq.daemon("--web", [""])).stop()
  expect(addressIn((await orq.daemon()).output.stderr, "Central")).toBe("")
  expect(existsSync(socketPath)).toBe(false)
})

test("`orq web` starts the daemon, and on a terminal hands the browser a link that works once", async () => {
  const base = makeOrq({ ORQ_WEB_URL: "https://orq.example" })
  const opened = join(base.home, "opened")
  writeFileSync(join(base.home, "xdg-open"), `#!/bin/sh\necho "$1" > ${opened}.tmp; mv ${opened}.tmp ${opened}\n`, {
    mode: 0o755,
  })
  const orq = base.with({ PATH: `${base.home}:${base.env.PATH}` })
  onTestFinished(async () => void (await orq.run("daemon parar")))
  const { url_local } = await orq.with({}, { spawn: true }).json("web")
  expect(await (await logIn(url_local)).web.status("/")).toBe(200)

  expect((await orq.with({}, { terminal: true }).run("web")).stdout).toContain("▄")
  await expect.poll(() => existsSync(opened)).toBe(true)
  const link = readFileSync(opened, "utf8").trim()
  expect([(await logIn(link)).cookie !== "", (await logIn(link)).cookie !== ""]).toEqual([true, false])
})

test("the program's own bundle holds no page and no server", () => {
  const holds = (name: string) => /<!doctype html>|orq\.css/.test(readFileSync(join(root, "dist", name), "utf8"))
  expect([holds("main.cjs"), holds("web.cjs")]).toEqual([false, true])
})

test("the demo leaves a Central with questions, a spec and a motor at work", async () => {
  const scratch = scratchDir()
  const env = { PATH: process.env.PATH, HOME: scratch, TMPDIR: scratch }
  const demo = spawn(process.execPath, [orqScript, "demo", "--web"], {
    env,
    stdio: ["ignore", "pipe", 2],
  })
  const ended = once(demo, "exit")
  onTestFinished(async () => void (demo.kill() && (await ended)))
  const [printed] = await once(demo.stdout, "data")
  const { web } = await logIn(/http\S+/.exec(String(printed))?.[0] ?? "")
  const page = (path: string) => expect.poll(async () => (await web(path)).text, { interval: 500 })
  await page("/").toContain("Os dois podem valer no mesmo pedido?")
  await page("/p/portal/215/1").toContain("Critérios de aceite")
  await page("/motor").toContain("editando us-4.txt")
  demo.kill()
  await ended
  expect(readdirSync(scratch)).toEqual([])
})
