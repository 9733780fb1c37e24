import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { asYaml, waveFileOf } from "../../src/domain/waves/export.ts"
import { readWaveFile } from "../../src/domain/waves/file.ts"
import { executeScript } from "../../src/store/db/query.ts"
import { cancelStory } from "../../src/store/waves/cancellations.ts"
import { closeWave } from "../../src/store/waves/edits.ts"
import { applyPlan, exportWaves, planFile } from "../../src/store/waves/files.ts"
import { readJournal } from "../../src/store/waves/journal.ts"
import { changeStatus } from "../../src/store/waves/story-status.ts"
import { listWaves } from "../../src/store/waves/waves.ts"
import { makeOrq } from "../support/orq.ts"
import { storeOf } from "./support.ts"

const keys = ["loja/1", "loja/2", "loja/3", "loja/4", "loja/5", "infra/1", "infra/2"]
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 })
const label = fc.constantFrom("Noite", "true", "007", "1.10", "null", "ver #215", "a: b", "*x", "'é\"", "[1]", "\uFFFD")
const pieces = [
  "a",
  " ",
  "\n",
  "\r",
  "\t",
  "#1",
  ": ",
  "- ",
  "\\",
  '"',
  "\x1b",
  "\x85",
  "\u200d",
  "\u2028",
  "\u{E0041}",
  "😀",
]
const text = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 8 }).map((parts) => parts.join(""))

const settings = fc.record({
  titulo: maybe(label),
  ate: maybe(fc.constantFrom("plano", "merge")),
  ordem: maybe(fc.constant("estrita")),
  max_paralelo: maybe(fc.integer({ min: 1, max: 3 })),
  esperar_merge: maybe(fc.boolean()),
})
const details = fc.record({ wave: fc.nat(1), on: fc.subarray(keys), titulo: maybe(label), descricao: maybe(text) })

const files = fc
  .tuple(
    fc.shuffledSubarray(["a", "b", "c"], { minLength: 1, maxLength: 2 }),
    fc.tuple(settings, settings),
    fc.shuffledSubarray(keys, { minLength: 2 }),
    fc.tuple(...keys.map(() => details)),
  )
  .map(([names, options, listed, about]) => ({
    versao: 1,
    coordenador: "loja",
    projeto: "loja",
    ondas: names.map((nome, index) => {
      const own = listed.filter((key) => about[keys.indexOf(key)].wave % names.length === index)
      const us = own.map((ref, position) => {
        const { on, titulo, descricao } = about[keys.indexOf(ref)]
        return { ref, depende: on.filter((key) => own.slice(0, position).includes(key)), titulo, descricao }
      })
      return { nome, ...options[index], us }
    }),
  }))

const steps = fc.oneof(
  { weight: 4, arbitrary: fc.record({ file: files, force: fc.boolean() }) },
  fc.record({ story: fc.constantFrom(...keys), status: fc.constantFrom("exec", "done") }),
  fc.record({ cancel: fc.constantFrom(...keys) }),
  fc.record({ close: fc.integer({ min: 1, max: 3 }) }),
)

/** Open waves by name, told without the code that is being tested. */
const stateOf = (waves, texts) =>
  Object.fromEntries(
    waves.map((wave) => [
      wave.name,
      {
        id: wave.id,
        settings: {
          nome: wave.name,
          titulo: wave.title,
          ate: wave.limit,
          ordem: wave.order,
          max_paralelo: wave.maxParallel,
          esperar_merge: wave.waitForMerge,
        },
        order: wave.stories.filter(({ cancelled }) => !cancelled).map(({ key }) => key),
        stories: Object.fromEntries(
          wave.stories.map(({ key, dependsOn, cancelled }) => [
            key,
            { cancelled, depende: dependsOn.toSorted(), ...texts(key) },
          ]),
        ),
      },
    ]),
  )

/** What the state would be if exactly the listed changes were made. */
function replay(before, changes, texts) {
  const state = structuredClone(before)
  const edit = (target, edits) => {
    for (const [name, { de, para }] of Object.entries(edits)) {
      expect(target[name] ?? null).toEqual(de)
      target[name] = para
    }
  }
  const cancellationsFirst = changes.toSorted((a, b) => (b.type === "us.cancelar") - (a.type === "us.cancelar"))
  for (const { type, waveId, waveName, story, edits } of cancellationsFirst) {
    if (type === "coord.registrar" || type === "onda.reordenar") continue
    if (type === "onda.criar") {
      state[waveName] = { id: waveId, settings: { max_paralelo: null, esperar_merge: false }, stories: {} }
    }
    const { stories, settings } = state[waveName]
    if (type === "us.adicionar") {
      for (const other of Object.values(state)) delete other.stories[story]
      stories[story] = { cancelled: false, depende: [], ...texts(story) }
    }
    if (type === "us.cancelar" || type === "us.retomar") {
      expect(stories[story].cancelled).toBe(type === "us.retomar")
      stories[story].cancelled = type === "us.cancelar"
    }
    edit(story ? stories[story] : settings, edits)
  }
  return state
}

const withoutOrder = (state) =>
  Object.entries(state)
    .map(([name, { order: _, ...wave }]) => [name, wave])
    .sort()

test("a dry run lists what the real run does, and apply, export, apply changes nothing", async () => {
  const orq = makeOrq()
  const store = storeOf(orq)
  const tables = "evento dependencia us onda ext_onda ext_us ext_status ext_cancelamento coordenador".split(" ")
  const seen = new Set()
  const planOf = (text, force) => Effect.flatMap(readWaveFile({ file: "f", text }), (read) => planFile(read, { force }))
  const applying = (text, force) => store.write(Effect.tap(planOf(text, force), applyPlan)).catch((error) => error)
  const observe = async () => {
    const events = (await store.read(readJournal({ limit: 0 }))).length
    const rows = orq.sql("SELECT projeto || '/' || ref AS key, titulo, descricao FROM ext_us")
    const texts = (key) => {
      const { titulo = null, descricao = null } = rows.find((row) => row.key === key) ?? {}
      return { titulo, descricao }
    }
    return { events, texts, state: stateOf(await store.read(listWaves({ onlyOpen: true })), texts) }
  }

  async function check({ file, force }) {
    const text = JSON.stringify(file).replaceAll("\uFFFD", "\\uFFFD")
    const before = await observe()
    const planned = await store.read(planOf(text, force)).catch((error) => error)
    const done = await applying(text, force)
    const after = await observe()
    if (done instanceof Error) {
      seen.add(done.message.includes("começaram") ? "refusal" : "other refusal")
      expect(planned.message).toBe(done.message)
      return expect([after.state, after.events]).toEqual([before.state, before.events])
    }
    expect(planned.changes).toEqual(done.changes)
    for (const { type } of done.changes) seen.add(type)
    expect(withoutOrder(replay(before.state, planned.changes, before.texts))).toEqual(withoutOrder(after.state))
    for (const { nome, us } of file.ondas) {
      expect(after.state[nome].order).toEqual(us.map(({ ref }) => ref))
      for (const { ref, depende, titulo = null, descricao = null } of us) {
        expect(after.state[nome].stories[ref]).toEqual({
          cancelled: false,
          depende: depende.toSorted(),
          titulo,
          descricao,
        })
      }
      const was = Object.keys(before.state[nome]?.stories ?? {}).filter((key) => after.state[nome].order.includes(key))
      const moved = `${was}` !== `${after.state[nome].order.filter((key) => was.includes(key))}`
      expect(planned.changes.some(({ type, waveName }) => type === "onda.reordenar" && waveName === nome)).toBe(moved)
    }
    const exported = asYaml(await store.read(exportWaves(undefined)))
    expect(exported).not.toMatch(/(?![\n\t])[\p{Cc}\p{Cf}]/u)
    for (const again of [text, exported]) expect((await applying(again, false)).changes, again).toEqual([])
    expect((await observe()).events).toBe(after.events)
  }

  /** An edit by a verb, which may well be refused. */
  const meddle = ({ story, status, cancel, close }) => {
    if (close) return store.write(closeWave(close))
    return store.onStory(story ?? cancel, (found) =>
      cancel ? cancelStory(found, "") : changeStatus(found, { status }),
    )
  }

  await fc.assert(
    fc.asyncProperty(fc.array(steps, { minLength: 4, maxLength: 10 }), async (history) => {
      await store.write(Effect.forEach(tables, (table) => executeScript(`DELETE FROM ${table}`)))
      for (const step of history) await (step.file ? check(step) : meddle(step).catch(() => undefined))
    }),
    { seed: 6, numRuns: 50 },
  )
  // Eight kinds of change and two of refusal: the generator reaches them all.
  expect(seen.size).toBe(10)
})

test("any description survives export", () => {
  const wave = { name: "a", title: "a", limit: "merge", order: "livre" }
  fc.assert(
    fc.property(text, (description) => {
      const stories = [{ project: "loja", ref: 1, dependsOn: [], title: null, description }]
      const exported = asYaml(waveFileOf({ name: "loja", defaultProject: "loja" }, [{ ...wave, stories }]))
      const { value } = Either.getOrThrow(readWaveFile({ file: "f", text: exported }))
      expect(value.waves[0].stories[0].description).toBe(description)
    }),
    { seed: 6, numRuns: 1000 },
  )
})
