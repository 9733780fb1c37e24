import { setTimeout as sleep } from "node:timers/promises"
import { expect, test } from "vitest"
import { askQuestion } from "../../src/store/questions/questions.ts"
import { storeOf } from "../declare/support.ts"
import { decision, drop } from "../questions/support.ts"
import { withWave } from "../support/orq.ts"
import { percentile, report, timed } from "./measure.ts"

const rounds = Array.from({ length: 24 }, (_, round) => round)
const stories = "1,2,3,4,5,6,7,8"

test("a question file gets its receipt, with --tick 1h", async () => {
  const orq = await withWave(stories)
  await orq.daemon("--tick 1h --intervalo-remoto 1h")
  const delays: number[] = []
  for (const round of rounds) {
    await sleep(300 + round * 13)
    // Each story's first file also makes its folders.
    const { receipt } = drop(orq, decision, `loja/TG-${(round % 8) + 1}/pendencias/p${round}`)
    delays.push(await timed(() => expect.poll(receipt, { interval: 2 }).not.toBeNull()))
  }
  report("from a question file to its receipt, 95th percentile", percentile(delays, 0.95), " ms", 200)
})

test("esperar --por atencao exits soon after the write", async () => {
  const orq = await withWave(stories)
  const store = storeOf(orq)
  let { cursor } = await orq.json("esperar --por atencao")
  const delays: number[] = []
  for (const round of rounds) {
    const { ended } = orq.start("esperar --por atencao --depois", cursor)
    // Long enough to start, and out of step with the timer that backs the file watch up.
    await sleep(1000 + round * 47)
    await store.onStory("1", (story) => askQuestion(story, { kind: "duvida", text: "Qual?" }))
    delays.push(await timed(() => ended))
    const result = JSON.parse((await ended).stdout)
    expect(result.itens).toMatchObject([{ alvo: `loja/1#P${round + 1}` }])
    cursor = result.cursor
  }
  report("esperar --por atencao, from the write to the exit, 95th percentile", percentile(delays, 0.95), " ms", 200)
})
