import { spawn } from "node:child_process"
import { once } from "node:events"
import { test } from "vitest"
import {
  coordinator,
  mergeRequest,
  pane,
  question,
  screenStateOf,
  snapshotOf,
  story,
  wave,
} from "../../scripts/picture/sample.ts"
import { shellWord } from "../../src/domain/text.ts"
import { frameOf } from "../../src/tui/frame.ts"
import { paint } from "../../src/tui/paint.ts"
import { darkTheme } from "../../src/tui/theme.ts"
import { startSimulator } from "../support/herdr/index.ts"
import { type Orq, orqScript, started, withWave } from "../support/orq.ts"
import { inTmux } from "../tui/tmux.ts"
import { idleCost, interleaved, median, report, timed } from "./measure.ts"

const refs = (count: number) => Array.from({ length: count }, (_, index) => index + 1)

async function busyWave(count: number, title: string, env = {}) {
  const orq = await withWave(refs(count).join(","), "", env)
  for (const ref of refs(count))
    orq.sql("INSERT INTO ext_us (projeto, ref, titulo) VALUES ('loja', ?, ?)", ref, `${title} ${ref}`)
  await orq.json("mr add 1 https://github.com/loja/api/pull/1")
  await orq.json("pend add 1 --tipo duvida", ["Posso aplicar a migração em homologação? ".repeat(4)])
  return orq
}

/** Milliseconds until a program prints `marker` on a pty, which util-linux's `script` provides. */
async function untilShown(orq: Orq, argv: string[], marker: string) {
  const start = performance.now()
  const child = spawn("script", ["-qfec", `exec ${argv.map(shellWord).join(" ")}`, "/dev/null"], {
    env: { ...orq.env, TERM: "xterm-256color", SHELL: "/bin/sh" },
  })
  const closed = once(child, "close")
  await new Promise<void>((shown) => child.stdout.on("data", (chunk) => chunk.includes(marker) && shown()))
  const elapsed = performance.now() - start
  child.stdin.on("error", () => undefined).write("q")
  await closed
  return elapsed
}

test("first frame", async () => {
  const orq = await busyWave(24, "Confirmação do pedido por e-mail")
  const samples = { pty: [] as number[], node: [] as number[], tui: [] as number[] }
  for (let round = 0; round < 30; round++) {
    samples.pty.push(await untilShown(orq, ["echo", "Noite"], "Noite"))
    samples.node.push(await timed(() => once(spawn(process.execPath, ["-e", "0"], { env: orq.env }), "close")))
    samples.tui.push(await untilShown(orq, [process.execPath, orqScript, "tui"], "Noite"))
  }
  const firstFrame = median(samples.tui) - median(samples.pty)
  report("orq tui, 24 stories: first frame, less the opening of the pty", firstFrame, " ms")
  report("  against node -e 0", firstFrame / median(samples.node), "×", 5)
})

test("a frame of 200 stories", async () => {
  const snapshotWith = (title: string) =>
    snapshotOf(
      refs(4).map((lead) =>
        coordinator(`c${lead}`, [
          wave(
            lead,
            `c${lead}`,
            "Noite",
            refs(50).map((ref) =>
              story(`c${lead}/${ref}`, `${title} ${lead}.${ref}`, "exec", {
                paneId: `w${lead}:p${ref}`,
                pane: pane(ref % 20 ? "working" : "blocked"),
                mergeRequests: [mergeRequest(ref, ref % 5 ? "aberta" : "pronta", { pipeline: "sucesso" })],
                questions: ref % 10 ? [] : [question(`c${lead}/${ref}`, 1, "duvida", title.repeat(4))],
              }),
            ),
          ),
        ]),
      ),
    )
  const drawing = (snapshot) => (scroll: number) =>
    frameOf(screenStateOf(snapshot, 100, 50, { view: { scroll } })).lines.map((line) => paint(line, darkTheme))
  const { latin, wide } = await interleaved(
    {
      latin: drawing(snapshotWith("Confirmação do pedido por e-mail, com o prazo de entrega")),
      wide: drawing(snapshotWith("注文確認メールに配送予定日を表示する 🚚 注文確認メールに配送予定日")),
    },
    200,
  )
  report("a 100×50 frame of 200 stories, scrolling", latin, " ms", 16)
  report("  with CJK and emoji in every title", wide, " ms", 16)
})

test("idle", async () => {
  const herdr = await started(startSimulator())
  const measure = async (stories: number) => {
    const orq = await busyWave(stories, "Confirmação do pedido por e-mail", herdr.env)
    await orq.daemon()
    const { shows, pid } = await inTmux(orq, ["tui"], { rows: 50 })
    await shows("Noite")
    return { stories, ...(await idleCost(pid())) }
  }
  for (const { stories, percentOfCore, mebibytes } of await Promise.all([24, 200].map(measure))) {
    report(`orq tui idle for 60 s beside a daemon, ${stories} stories: CPU`, percentOfCore, "%", 1)
    report("  resident memory", mebibytes, " MiB", 90)
  }
})
