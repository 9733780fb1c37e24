import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { rgbOf } from "../../src/tui/theme.ts"
import { startHerdr } from "../support/herdr/index.ts"
import { started, withWave } from "../support/orq.ts"
import { lightTheme } from "./screen.ts"
import { inTmux, skipWithoutTmux } from "./tmux.ts"

const RESTORED = "alt0 cursor1 mouse0 wrap1"

/** A story has two open questions, and the input for the first is open. */
async function answeringFirstOfTwo() {
  const orq = await withWave()
  for (const text of ["Primeira?", "Segunda?"]) await orq.json("pend add 215 --tipo duvida", text)
  const { shows, keys, type } = await inTmux(orq, ["tui", "--todos"])
  await shows("Precisa de você")
  await keys("a")
  await shows("Esc cancela")
  return { orq, shows, keys, type }
}

describe.skipIf(skipWithoutTmux)("in a real terminal (needs tmux)", () => {
  test("it redraws on a write and on a resize, and shows a story's diary", async () => {
    const orq = await withWave()
    const { shows, keys, tmux, screen } = await inTmux(orq, ["tui", "--intervalo", "1h"])
    await shows(/#215.*Wait[\s\S]*daemon está parado/)
    await orq.json("us status 215 exec --rodada 2")
    await shows(/#215.*Exec r2/)
    await keys("d")
    await shows(/Diário[\s\S]*us.status/)
    await keys("Escape")
    await shows("╭")
    await tmux("resize-window", "-x", "20", "-y", "5")
    await shows(/^▎loja +0\/3 ▱▱▱\n▎Noite +onda 1\n.*#215 .*Exec\n ⚠ daemon parado\n.*\? ajuda\n$/)
    await tmux("resize-window", "-x", "70", "-y", "20")
    await shows(/╭─+┬[\s\S]*#217/)
    await orq.daemon()
    await keys("r")
    await shows("relido")
    await keys("k")
    await expect.poll(screen).not.toMatch(/relido|daemon/)
  })

  test("the interval notices what no write announces, and a failed read keeps the screen", async () => {
    const orq = await withWave()
    const daemon = await orq.daemon()
    const { shows, screen } = await inTmux(orq, ["tui", "--intervalo", "100ms"])
    await shows("#215")
    await daemon.stop("SIGKILL")
    await shows("daemon está parado")
    orq.sql("ALTER TABLE projeto_tom RENAME TO sumiu")
    await shows(/#215[\s\S]*leitura falhou/)
    orq.sql("ALTER TABLE sumiu RENAME TO projeto_tom")
    await expect.poll(screen).not.toContain("leitura falhou")
  })

  test("a question is answered in place; if that fails the text is kept", async () => {
    const { orq, shows, keys, type } = await answeringFirstOfTwo()
    await type("só às 18h; $(não) 👍\r")
    await shows("TG-215#P1 respondida")
    await keys("a")
    await shows(/TG-215#P2.*Esc cancela/)
    await orq.json("pend resolver 215#P2 --resposta antes")
    await type("tarde demais\r")
    await shows(/não foi gravada[\s\S]*› tarde demais/)
    expect((await orq.json("pend list")).map(({ resposta }) => resposta)).toEqual(["só às 18h; $(não) 👍", "antes"])
  })

  test("a key that follows an answer at once already finds that question gone", async () => {
    const { shows, type } = await answeringFirstOfTwo()
    await type("sim\ra")
    await shows(/TG-215#P2.*Esc cancela/)
  })

  test("Enter and a click focus a pane, a failure goes to the status line, and the popup closes on focusing", async () => {
    const herdr = await started(startHerdr())
    const { workspaceId } = await herdr.createWorkspace("trabalho")
    const panes = [await herdr.createPane(workspaceId), await herdr.createPane(workspaceId)]
    const focused = async () => (await herdr.snapshot()).focused_pane_id
    const orq = await withWave("215,216,217", "", herdr.env)
    for (const [index, pane] of [...panes, "w9:p9"].entries())
      await orq.json(`us status ${215 + index} exec --pane ${pane}`)

    const tiled = await inTmux(orq, ["tui"])
    await tiled.shows("#217")
    await tiled.keys("Down", "Enter")
    await expect.poll(focused).toBe(panes[0])
    await tiled.type("\u001b[<0;12;7M\u001b[<0;12;7m")
    await expect.poll(focused).toBe(panes[1])
    await tiled.keys("j", "Enter")
    await tiled.shows("foco em w9:p9 falhou: nao_encontrado")

    const popup = await inTmux(orq.with({ HERDR_PLUGIN_ENTRYPOINT_ID: "todos" }), ["tui", "--todos"])
    await popup.shows("#217")
    await popup.keys("Down", "Enter")
    await popup.shows("exit 0, tty restored")
    expect(await focused()).toBe(panes[0])
  })

  test("it starts dark, and follows the terminal's background whenever that is reported", async () => {
    const { shows, type, screen } = await inTmux(await withWave("215", "", { COLORTERM: "truecolor" }), ["tui"])
    const lightBlue = `38;2;${rgbOf(lightTheme, "blue").join(";")}`
    await shows("Noite")
    expect(await screen("-e")).not.toContain(lightBlue)
    await type("\u001b]11;rgb:ffff/ffff/ffff\u001b\\")
    await expect.poll(() => screen("-e")).toContain(lightBlue)
  })

  test("a terminal that does not offer 24-bit colour gets 256 colours", async () => {
    const { shows, screen } = await inTmux(await withWave(), ["tui"])
    await shows("#215")
    expect(await screen("-e")).toMatch(/38;5;/)
    expect(await screen("-e")).not.toMatch(/[34]8;2;/)
  })

  test("NO_COLOR sends no colour", async () => {
    const { shows, screen } = await inTmux(await withWave("215", "", { NO_COLOR: "1" }), ["tui"])
    await shows("#215")
    expect(await screen("-e")).not.toMatch(/[34]8;[25];/)
  })

  test.each(["q", "C-c", "SIGTERM", "SIGHUP", "SIGINT"])("%s restores the terminal", async (how) => {
    const { shows, keys, pid, modes } = await inTmux(await withWave(), ["tui"])
    await shows("#215")
    expect(await modes()).toBe("alt1 cursor0 mouse1 wrap0")
    if (how.startsWith("SIG")) process.kill(pid(), how)
    else await keys(how)
    await shows("exit 0, tty restored")
    expect(await modes()).toBe(RESTORED)
  })

  test("a crash restores the terminal, and its message stays readable", async () => {
    const orq = await withWave()
    const bomb = join(orq.home, "bomb.cjs")
    writeFileSync(bomb, 'process.on("SIGUSR2", () => { throw new Error("boom") })')
    const { shows, pid, modes } = await inTmux(orq, ["tui"], { node: ["--require", bomb] })
    await shows("#215")
    process.kill(pid(), "SIGUSR2")
    await shows(/Error: boom[\s\S]*exit 1, tty restored/)
    expect(await modes()).toBe(RESTORED)
  })

  test("it ends when its terminal goes away", async () => {
    const { shows, pid, tmux } = await inTmux(await withWave(), ["tui"])
    await shows("#215")
    const stat = `/proc/${pid()}/stat`
    await tmux("kill-server")
    await expect.poll(() => existsSync(stat) && !readFileSync(stat, "utf8").includes(") Z ")).toBe(false)
  })
})

test("--once prints one plain frame into a pipe, for the current coordinator or for all", async () => {
  const orq = await withWave()
  await orq.json("coord registrar outra")
  const { stdout, exit } = await orq.run("tui --once --largura 48")
  expect(exit).toBe(0)
  expect(stdout).toMatch(/^▎loja +até MR pronta +0\/3 ▱▱▱\n[\s\S]*#217/)
  expect(stdout).not.toMatch(/outra|\p{Cc}(?<!\n)/u)
  expect(Math.max(...stdout.split("\n").map(({ length }) => length))).toBe(48)
  expect((await orq.run("tui --once --todos")).stdout).toContain("outra · sem onda aberta")
  expect((await orq.with({ ORQ_COORD: undefined }).run("tui --once")).stdout).toContain("outra · sem onda aberta")
})

test("what cannot be drawn is refused with its reason", async () => {
  const orq = await withWave()
  expect(await orq.fails("tui")).toMatchObject({ exit: 1, code: "tui_falhou" })
  expect(await orq.fails("tui --once --coord ninguem")).toMatchObject({ exit: 5, code: "nao_encontrado" })
  for (const flags of ["--todos --coord loja", "--once --largura 3", "--largura 80", "--intervalo 0"]) {
    expect(await orq.fails("tui", flags)).toMatchObject({ exit: 2, code: "uso" })
  }
})
