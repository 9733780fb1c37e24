import { existsSync } from "node:fs"
import { join } from "node:path"
import { it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/TestClock"
import { expect, test } from "vitest"
import { rescueExpiry } from "../../src/controllers/cleanup/rescue-expiry.ts"
import { storyCleaner } from "../../src/controllers/cleanup/story-cleaner.ts"
import { waveCloser } from "../../src/controllers/cleanup/wave-closer.ts"
import { defaultPace } from "../../src/controllers/pace.ts"
import type { MakeController } from "../../src/controllers/services.ts"
import { runForever } from "../../src/reconcile/engine.ts"
import { Conditions } from "../../src/store/attention/conditions.ts"
import { makeRepo } from "../support/git.ts"
import { startSimulator } from "../support/herdr/index.ts"
import { eventually, servicesFor } from "../support/in-process.ts"
import { type Orq, orqScript, started } from "../support/orq.ts"
import {
  allButTmp,
  clean,
  conditions,
  contentsOf,
  events,
  everything,
  installation,
  passOf,
  story,
  url,
  withScript,
} from "./world.ts"

const pass = (make: MakeController, orq: Orq) => Effect.runPromise(passOf(make, orq))

/** As the MR observer leaves it. */
async function observed() {
  const world = await story()
  world.orq.sql("UPDATE mr SET estado = 'mesclada'")
  return world
}

const isOpen = (orq: Orq) => orq.sql("SELECT 1 FROM onda WHERE encerrada_em IS NULL").length === 1

test("the daemon sees the merge, cleans the story and closes the wave", async () => {
  const { orq, left } = await story()
  await orq.json("us status 1 done")
  await orq.daemon()
  await expect.poll(() => isOpen(orq)).toBe(false)
  expect(left()).toEqual([])
  expect(events(orq, "").slice(-2)).toMatchObject([
    { evento: "onda.encerrar" },
    { evento: "limpar.onda", acao: "encerrada pelo daemon" },
  ])
  await expect.poll(() => conditions(orq)).toEqual([])
})

test("ORQ_LIMPEZA_AUTOMATICA turns off both the cleanup and the closing", async () => {
  const { orq, left, file } = await observed()
  await orq.json("us status 1 done")
  const off = orq.with({ ORQ_LIMPEZA_AUTOMATICA: "Não" })
  await pass(storyCleaner, off)
  await pass(waveCloser, orq)
  expect([left(), conditions(orq)]).toMatchObject([everything, [{ chave: "onda 1", motivo: "aguardando_limpeza" }]])
  await pass(storyCleaner, orq)
  await pass(waveCloser, off)
  expect([existsSync(file), isOpen(orq)]).toEqual([false, true])
  expect(await orq.with({ ORQ_TMP_DIR: "relative" }).run("daemon")).toMatchObject({ exit: 2 })
})

test("a story that is not merged in the cache costs no call", async () => {
  const { orq, forge, left } = await story()
  await pass(storyCleaner, orq)
  expect([left(), forge.calls(), conditions(orq)]).toEqual([everything, [], []])
})

it.scoped("a preserved item is tried again after five minutes, and told of only when its fate changes", () =>
  Effect.gen(function* () {
    const { orq, worktree, left } = yield* Effect.promise(observed)
    worktree.write({ "draft.txt": "mine" })
    const engine = Effect.gen(function* () {
      const controller = yield* Effect.flatMap(storyCleaner(defaultPace), Effect.fromNullable)
      yield* runForever([controller], yield* Conditions)
    })
    yield* Effect.forkScoped(Effect.provide(engine, servicesFor(orq.env)))
    const dueAt = (minutes: string) =>
      eventually(() =>
        expect(conditions(orq)).toMatchObject([
          { motivo: "item_preservado", proxima_tentativa: `1970-01-01T00:${minutes}:00Z` },
        ]),
      )
    const asleep = (millis: number) =>
      Effect.repeat(Effect.zipRight(Effect.yieldNow(), TestClock.sleeps()), {
        until: (sleeps) => [...sleeps].includes(millis),
      })

    yield* dueAt("05")
    const told = events(orq)
    expect(told).toHaveLength(5)
    yield* asleep(300_000)
    yield* TestClock.adjust("5 minutes")
    yield* dueAt("10")
    expect([events(orq), left()]).toEqual([told, allButTmp])

    worktree.write({ "draft.txt": null })
    yield* asleep(600_000)
    yield* TestClock.adjust("5 minutes")
    yield* eventually(() => expect([left(), conditions(orq)]).toEqual([[], []]))
  }),
)

test("a refusal is told of once, and an approval is a new generation", async () => {
  const { orq, declare, left } = await observed()
  declare({ aprovados: undefined })
  await pass(storyCleaner, orq)
  await pass(storyCleaner, orq)
  expect([events(orq), conditions(orq)]).toMatchObject([
    [{ evento: "limpar.recusada" }],
    [{ motivo: "limpeza_recusada" }],
  ])
  orq.sql("DELETE FROM ext_condicao")
  await orq.daemon()
  await expect.poll(() => conditions(orq)).toMatchObject([{ motivo: "limpeza_recusada" }])
  await orq.json(`mr aprovar 1 ${url}`)
  await expect.poll(left).toEqual([])
})

test("it waits for a second repository until the story is done", async () => {
  const { orq, declare, checkout, left } = await observed()
  const other = makeRepo({ dir: orq.home, name: "infra" })
  const fresh = other.addWorktree("TG-1")
  declare({ repos: [checkout, { repo: other.path, worktree: fresh.path, branch: "TG-1" }] })
  await pass(storyCleaner, orq)
  expect([left(), events(orq), conditions(orq)]).toMatchObject([everything, [], [{ motivo: "aguardando_merge" }]])
  fresh.commit({ "unpushed.txt": "mine" })
  await orq.json("us status 1 done")
  await pass(storyCleaner, orq)
  expect([left(), existsSync(fresh.path)]).toEqual([["pasta_trabalho"], true])
})

test.each(["limpar 1", "recursos reabrir 1"])("a restored story is left alone until `%s`", async (words) => {
  const { orq, worktree, left } = await observed()
  await pass(storyCleaner, orq)
  await orq.json("restaurar 1")
  const restored = left()
  await pass(storyCleaner, orq)
  expect([left(), conditions(orq)]).toMatchObject([restored, [{ motivo: "restaurada" }]])
  worktree.write({ "draft.txt": "mine" })
  await orq.json(words)
  expect(orq.sql("SELECT * FROM ext_restaurada")).toEqual([])
})

test("a merged story that is back at work is left alone", async () => {
  const { orq, left } = await observed()
  await orq.json("us status 1 exec")
  await pass(storyCleaner, orq)
  expect([left(), conditions(orq)]).toMatchObject([everything, [{ motivo: "us_ativa" }]])
})

it.scoped("an agent that was seen working has to stay idle for five minutes", () =>
  Effect.gen(function* () {
    const { orq, left } = yield* Effect.promise(async () => {
      const herdr = await started(startSimulator())
      const world = await story({ env: herdr.env })
      const pane = await herdr.createPane((await herdr.createWorkspace("loja")).workspaceId, {
        cwd: world.worktree.path,
      })
      world.declare({ panes: ["executor"] })
      for (const status of ["working", "idle"] as const) {
        await herdr.setAgent(pane, status, { name: "executor" })
        await world.orq.json("atualizar --fonte herdr")
      }
      world.orq.sql("UPDATE mr SET estado = 'mesclada'")
      return world
    })
    yield* TestClock.setTime(Date.now())
    yield* passOf(storyCleaner, orq)
    expect([left(), conditions(orq)]).toMatchObject([everything, [{ motivo: "item_em_uso" }]])
    yield* TestClock.adjust("6 minutes")
    yield* passOf(storyCleaner, orq)
    expect(left()).toEqual([])
  }),
)

test("a story of a closed wave is cleaned too", async () => {
  const { orq, left } = await observed()
  await orq.json("onda encerrar 1")
  await pass(storyCleaner, orq)
  expect(left()).toEqual([])
})

test("a wave that gains work while Docker is asked stays open, as does one of plans", async () => {
  const { orq } = await installation()
  orq.sql("DELETE FROM mr")
  await orq.json("us status 1 done")
  const ask = `'${process.execPath}' '${orqScript}' pend add 1 --tipo duvida late`
  await pass(waveCloser, withScript(orq, "docker", `[ "$1" != ps ] || ${ask} >/dev/null`))
  await orq.json("pend resolver 1#P1")
  expect(isOpen(orq)).toBe(true)
  orq.sql("UPDATE onda SET autorizacao_ate = 'plano'")
  await pass(waveCloser, orq)
  expect(isOpen(orq)).toBe(true)
})

test("a cancelled story keeps its resources and does not hold its wave", async () => {
  const { orq, left } = await story({ merge: false })
  await orq.json("us cancelar 1")
  await pass(storyCleaner, orq)
  await pass(waveCloser, orq)
  expect([isOpen(orq), left()]).toEqual([false, everything])
})

it.effect("rescues expire after ORQ_RESGATE_DIAS, refs and copies alike", () =>
  Effect.gen(function* () {
    const { orq, repo } = yield* Effect.promise(() => story())
    yield* Effect.promise(() => clean(orq))
    const held = () => [
      repo.git("for-each-ref", "refs/orq") !== "",
      Object.keys(contentsOf(join(orq.stateDir, "resgates"))).length > 0,
    ]
    yield* TestClock.setTime(Date.now())
    yield* TestClock.adjust("13 days")
    yield* passOf(rescueExpiry, orq)
    yield* TestClock.adjust("2 days")
    yield* passOf(rescueExpiry, orq.with({ ORQ_RESGATE_DIAS: "30" }))
    const misread = yield* Effect.flip(passOf(rescueExpiry, orq.with({ ORQ_RESGATE_DIAS: "2 semanas" })))
    expect([misread.message, held()]).toEqual([expect.stringContaining("ORQ_RESGATE_DIAS"), [true, true]])
    yield* passOf(rescueExpiry, orq)
    expect([held(), orq.sql("SELECT * FROM ext_resgate"), events(orq, "resgate.").length]).toEqual([
      [false, false],
      [],
      5,
    ])
  }),
)

test("a wave that has no stories yet is not closed", async () => {
  const { orq } = await story()
  orq.sql("INSERT INTO onda VALUES (2, 'loja', 'Amanhã', 'merge', 'livre', '2026-01-01T00:00:00Z', NULL, NULL)")
  await pass(waveCloser, orq)
  expect(orq.sql("SELECT encerrada_em FROM onda WHERE id = 2")).toEqual([{ encerrada_em: null }])
})
