import { setTimeout as sleep } from "node:timers/promises"
import { expect, test } from "vitest"
import { changeStatus } from "../../src/store/waves/story-status.ts"
import { file, storeOf, waves } from "../declare/support.ts"
import { makeOrq, withWave } from "../support/orq.ts"
import { interleaved, median, percentile, report, timed } from "./measure.ts"

/** A chain of stories, each with a title. */
const chain = (count: number) => {
  const stories = Array.from({ length: count }, (_, n) => `{ ref: ${n + 1}, titulo: US ${n}, depende: [${n || ""}] }`)
  return waves(`nome: noite\n    us:\n${stories.map((story) => `      - ${story}`).join("\n")}`)
}

test("aplicar grows no faster than the file", async () => {
  const applying = (count: number) => async () => {
    const orq = makeOrq()
    expect((await orq.json("aplicar -f", file(orq, chain(count)))).mudancas).toHaveLength(count + 2)
  }
  const { small, large } = await interleaved({ small: applying(200), large: applying(2000) }, 7)
  report("aplicar, 200 stories", small, " ms")
  report("aplicar, 2,000 stories", large, " ms")
  report("aplicar, 2,000 stories against 200", large / small, "×", 12)
})

test("esperar returns soon after the write", async () => {
  const orq = await withWave("1")
  const store = storeOf(orq)
  const delays: number[] = []
  for (let round = 0; round < 20; round++) {
    const status = round % 2 === 0 ? "exec" : "rev"
    const { ended } = orq.start(`esperar 1 --por status=${status}`)
    // Long enough to start, and out of step with the timer that backs the file watch up.
    await sleep(1000 + round * 47)
    await store.onStory("1", (story) => changeStatus(story, { status }))
    delays.push(await timed(async () => expect((await ended).exit).toBe(0)))
  }
  report("esperar, from the write to the exit, median", median(delays), " ms", 200)
  report("esperar, from the write to the exit, 95th percentile", percentile(delays, 0.95), " ms", 200)
})
