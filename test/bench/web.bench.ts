import { once } from "node:events"
import { setTimeout as sleep } from "node:timers/promises"
import { gunzipSync } from "node:zlib"
import { onTestFinished, test } from "vitest"
import { makeOrq } from "../support/orq.ts"
import { desk, launch } from "../web/browser.ts"
import { logIn } from "../web/http.ts"
import { idleCost, median, percentile, report, timed, usageOf } from "./measure.ts"
import { seed } from "./seed.ts"

const compressed = { "accept-encoding": "gzip" }

async function central() {
  const orq = makeOrq({ ORQ_COORD: "loja" })
  await seed(orq, { open: 200, perWave: 20 })
  const { child } = await orq.daemon()
  await sleep(5000)
  const off = usageOf(child.pid).mebibytes
  const { url } = await orq.json("web")
  return { orq, url, off, pid: child.pid, ...(await logIn(url)) }
}

test("the first page, with 200 stories", async () => {
  const { orq, web, pid, off } = await central()
  const page = await web("/", { headers: compressed })
  const files = new Set(String(gunzipSync(page.bytes)).match(/\/estatico\/(orq\.(css|js)|icone\.svg)/g))
  const replies = await Promise.all(
    [...files, "/estatico/inter.woff2"].map((path) => web(path, { headers: compressed })),
  )
  const bytes = [page, ...replies].reduce((sum, reply) => sum + reply.bytes.length, 0)
  report("the first page with its style, script and font, compressed", bytes / 1000, " kB", 100)

  const samples = { quiet: [] as number[], written: [] as number[] }
  for (let round = 1; round <= 40; round++) {
    await orq.json(`us status 2 exec --rodada ${round}`)
    samples.written.push(await timed(() => web("/", { headers: compressed })))
    await sleep(300)
    samples.quiet.push(await timed(() => web("/", { headers: compressed })))
  }
  report("rendering and sending it", median(samples.quiet), " ms", 50)
  report("  right after a write, with the snapshot and the controllers' pass", median(samples.written), " ms")
  report("the daemon with the web off", off, " MiB")
  report("  and on", usageOf(pid).mebibytes, " MiB")
})

test("from a write to the page, in Chromium", async () => {
  const { orq, url } = await central()
  const browser = await launch()
  onTestFinished(() => browser.close())
  const page = await browser.newPage({ ...desk, bypassCSP: true })
  await page.goto(url)
  const samples: number[] = []
  for (let round = 1; round <= 60; round++) {
    const model = `modelo-${round}-x`
    const shown = page.waitForFunction(
      (text) => document.getElementById("us-loja-2")?.textContent?.includes(text),
      model,
    )
    await sleep(400)
    await orq.json(`us status 2 exec --modelo ${model}`)
    samples.push(await timed(() => shown))
  }
  report("write to page, p95", percentile(samples, 0.95), " ms", 250)
})

test("50 idle tabs, each with a stream of its own", async () => {
  const { web, pid } = await central()
  const alone = await idleCost(pid)
  for (let tab = 0; tab < 50; tab++) {
    const [events] = await once(web.open("/eventos").end(), "response")
    let shown = ""
    // As the page's script does.
    events.on("data", (event: Buffer) => {
      if (shown !== String(event)) web("/vivo", { headers: { ...compressed, "hx-request": "true" } }).catch(() => {})
      shown = String(event)
    })
    onTestFinished(() => void events.destroy())
  }
  await sleep(5000)
  report("what 50 idle tabs add", (await idleCost(pid, 120)).percentOfCore - alone.percentOfCore, "% of a core", 1)
})
