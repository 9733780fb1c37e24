import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { attentionList, idsSetAside } from "../../src/domain/attention/attention.ts"
import { coordinatorItems } from "../../src/domain/attention/coordinator.ts"
import { reviewCommand } from "../../src/domain/attention/review-command.ts"
import { withoutBold } from "../../src/domain/motor/markdown.ts"
import { isForPhone, noticeOfItem } from "../../src/domain/phone/notice.ts"
import { readCoordinatorFacts } from "../../src/store/attention/facts.ts"
import { markSent, queueChanges, unsentNotices } from "../../src/store/phone/queue.ts"
import { currentSnapshot } from "../../src/store/snapshot.ts"
import { getWave } from "../../src/store/waves/waves.ts"
import { pull, storeOf } from "../declare/support.ts"
import { withWave } from "../support/orq.ts"

const work = (story: string, more = {}) => ({
  story,
  branch: `b${story.at(-1)}`,
  step: null,
  nextCause: null,
  target: null,
  stackedOn: [],
  delivered: true,
  ...more,
})

test.each([
  [{}, "diff up/main...up/b4"],
  [{ stackedOn: ["loja/2"], target: "b2" }, "diff up/b2...up/b4"],
  [{ stackedOn: ["loja/2", "loja/3"] }, "log -p --no-merges up/b4 --not up/main up/b2 up/b3"],
])("a branch is reviewed without its parents' code: %j", (stack, words) => {
  const story = { key: "loja/4", branches: [{ repo: "/a b", remote: "up", branch: "b4", base: "main", head: "h" }] }
  const works = [work("loja/2"), work("loja/3"), work("loja/4", stack)]
  expect(reviewCommand(story, { id: "b4", head: "h" }, works)).toBe(`git -C '/a b' ${words}`)
})

async function withReadyMergeRequest() {
  const orq = await withWave("1")
  const store = storeOf(orq)
  await orq.json("us status 1 exec")
  await orq.json("mr add 1", pull(1))
  await store.observe(pull(1), { state: "pronta" })
  return store
}

const inStep = (facts, step: string | null, more = {}) => ({
  ...facts,
  motor: { ...facts.motor, state: "rodando", stories: [work("loja/1", { step, ...more })] },
})

test("a delivery rings once through a restack, and again after a turn", async () => {
  const store = await withReadyMergeRequest()
  const stored = await store.read(currentSnapshot)
  const rings = []
  for (const step of [null, "verificar", null, "agente", "verificar", null]) {
    const snapshot = inStep(stored, step)
    const standing = { notices: attentionList(snapshot, 0).map(noticeOfItem), setAside: idsSetAside(snapshot) }
    await store.write(Effect.flatMap(queueChanges("ntfy", standing), Effect.all))
    const unsent = await store.read(unsentNotices("ntfy"))
    await store.write(markSent(unsent))
    rings.push(unsent.length)
  }
  expect(rings).toEqual([1, 0, 0, 0, 0, 1])
})

test("an MR that the motor has linked and not yet announced is not the coordinator's", async () => {
  const store = await withReadyMergeRequest()
  const facts = await store.read(Effect.flatMap(getWave(1), readCoordinatorFacts))
  const reasons = (seen) => coordinatorItems(seen, [], 0).map(({ reason }) => reason)
  expect(reasons(facts)).toContain("mr_pronta")
  expect(reasons(inStep(facts, "avisar", { delivered: false }))).not.toContain("mr_pronta")
})

test("one's own message does not ring the phone", () => {
  expect(["mensagem_sem_coordenador", "pendencia"].map((reason) => isForPhone({ reason }))).toEqual([false, true])
})

test.each([
  ["**Frete:** soma o **CEP**.", "Frete: soma o CEP."],
  ["lê src/**/a/**/b e 2**3**4", "lê src/**/a/**/b e 2**3**4"],
  ["aceita `f(**a, b**)`", "aceita `f(**a, b**)`"],
])("a terminal gets no bold marks: %s", (markdown, text) => {
  expect(withoutBold(markdown)).toBe(text)
})
