import { expect, test } from "vitest"
import { finishedNights } from "../../src/domain/motor/night.ts"
import { requestFor } from "../../src/domain/phone/channel.ts"
import { messageFor } from "../../src/domain/phone/message.ts"
import { burstDelay, noticeOfItem } from "../../src/domain/phone/notice.ts"
import { decision, drop } from "../questions/support.ts"
import { withWave } from "../support/orq.ts"

const item = (reason: string, subject: string, story: string | null, waveId: number | null = 1) =>
  noticeOfItem({ id: "x", reason, subject, story, waveId, message: "TEXTO", command: "TEXTO", coordinator: "TEXTO" })

test.each([
  [item("pendencia", "loja/1#P2", "loja/1"), "pendencia: loja/1#P2", "/p/loja/1/2"],
  [item("mr_pronta", "feat/TEXTO", "loja/1"), "mr_pronta: loja/1", "/p/loja/1"],
  [item("item_preservado", "/home/TEXTO", "/home/TEXTO"), "item_preservado: onda 1", "/#onda-1"],
  [item("fonte_suspensa", "gh TEXTO.example", null, null), "fonte_suspensa", "/"],
])("an item leaves as its reason and its key, with its page: %#", (notice, line, path) => {
  expect(messageFor([notice], "https://orq.test/")).toEqual({
    title: "orq: 1 item precisa de você",
    lines: [line],
    link: `https://orq.test${path}`,
  })
})

test("a flood is one short message that counts what it leaves out", () => {
  const notices = Array.from({ length: 900 }, (_, ref) => item(ref % 2 ? "conflito" : "mr_pronta", "", `loja/${ref}`))
  const { title, lines, link } = messageFor(notices, undefined)
  expect([title, link, lines.join().length < 1600]).toEqual(["orq: 900 itens precisam de você", undefined, true])
  for (const line of lines) expect(line.split(", ").length + Number(/e mais (\d+)$/.exec(line)?.[1])).toBe(450)
})

test.each([
  [[9_000], 2_000],
  [[1_000], 0],
  [[1_000, 9_500], 2_500],
  [[-9_000, 9_500], 1_000],
  [[99_000], 0],
])("at 10 s, notices queued at %j wait %i ms", (times, delay) => {
  expect(
    burstDelay(
      times.map((queuedAt) => ({ queuedAt })),
      10_000,
    ),
  ).toBe(delay)
})

test("ntfy gets JSON at its root, and the URL's login as a header", () => {
  const message = { title: "t", lines: ["a", "b"], link: "https://orq.test/" }
  const { url, headers, body } = requestFor("ORQ_NTFY", "https://:tk%40x@ntfy.test/sub/noite/?auth=1", message)
  expect([url, headers.authorization]).toEqual(["https://ntfy.test/sub/?auth=1", `Basic ${btoa(":tk@x")}`])
  expect(JSON.parse(body)).toEqual({ topic: "noite", title: "t", message: "a\nb", click: "https://orq.test/" })
})

test.each([
  ["fim:1 fim: fim:1", [0, 2]],
  ["ocioso:1,2 fim:1,2", [0]],
  ["ocioso:1 ocioso:1,2 fim:1,2,3", [0, 1, 2]],
])("of the ends %s, those at %j finish a night", (ends, expected) => {
  const events = ends.split(" ").map((end, id) => {
    const [type, stories] = end.split(":")
    return { id, type: `motor.${type}`, delivered: stories ? stories.split(",") : [], failed: [] }
  })
  expect(finishedNights(events).map(({ id }) => id)).toEqual(expected)
})

test("a URL is masked in what is stored, and is not repeated when it is refused", async () => {
  const orq = await withWave("1", "", { ORQ_NTFY: "https://ntfy.test/noite-x7" })
  await orq.json("pend add 1 --tipo duvida", ["é ntfy.test/noite-x7?"])
  await orq.json("pend importar", drop(orq, decision.replace("Qual banco", "https://ntfy.test/noite-x7")).path)
  expect((await orq.run("snapshot")).stdout).not.toContain("noite-x7")
  for (const ORQ_NTFY of ["https://ntfy.test/noite.x7", "noite.x7"]) {
    const error = await orq.with({ ORQ_NTFY }).fails("atencao")
    expect([error.code, JSON.stringify(error).includes("noite.x7")]).toEqual(["uso", false])
  }
})
