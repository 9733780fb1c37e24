import { it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as TestClock from "effect/TestClock"
import { expect, test } from "vitest"
import { runMotor } from "../../src/controllers/motor/run.ts"
import { makeRun } from "../../src/controllers/motor/run-state.ts"
import { motorServices } from "../../src/controllers/motor/services.ts"
import { Environment } from "../../src/system/settings.ts"
import { eventually } from "../support/in-process.ts"
import { rateLimited } from "../support/op.ts"
import { makeLinearWorld, makeWorld, works } from "./world.ts"

test("it idles while off, reads the switch before each cycle, and keeps to its own waves", async () => {
  const world = makeWorld({ agent: `${works}; while [ -e "$0" ] && [ ! -e "$HOME/go" ]; do sleep 0.05; done` })
  await world.wave("8", "", "ana")
  await world.wave("9", "--ate plano")
  await world.wave("1,2,3", "--depende 3:1 --esperar-merge")
  const running = world.start("motor run")
  const timesOff = () => world.text("state/motor.log").match(/desligado/g)?.length
  await expect.poll(timesOff).toBe(1)
  expect(world.agentRuns()).toEqual([])

  await world.json("motor ligar")
  await expect.poll(world.agentRuns).toEqual(["loja/1"])
  await world.json("motor desligar")
  world.repo.write({ "../go": "" })
  await expect.poll(timesOff).toBe(2)
  expect(world.agentRuns()).toEqual(["loja/1"])

  await world.json("motor ligar")
  await expect.poll(() => world.text("state/motor.log")).toContain("sem US liberada")
  expect(world.conditions("loja/3")).toMatchObject([{ mensagem: "aguarda o merge de loja/1" }])
  expect(world.conditions("onda 2")).toMatchObject([{ motivo: "onda_de_plano" }])

  const following = world.start("motor log --seguir")
  await world.json("entrega confirmar loja/1")
  await expect.poll(() => following.output.stdout).toContain("loja/3: entregue")
  const { exit, stdout } = await running.stop()
  expect([exit, JSON.parse(stdout)]).toMatchObject([0, { modo: "B", entregues: ["loja/1", "loja/2", "loja/3"] }])
  expect(world.conditions("onda 2")).toEqual([])
})

test("three failures, across restarts, leave a story until its one question is resolved", async () => {
  const world = makeWorld({ agent: `[ "$ORQ_US" = loja/2 ] && ${works}` })
  await world.wave("1,2")
  await world.json("motor ligar")
  const exits = []
  for (let cycle = 0; cycle < 5; cycle++) exits.push((await world.motor("--once")).exit)
  expect(exits).toEqual([1, 0, 1, 1, 0])
  expect(world.agentRuns()).toEqual(["loja/1", "loja/2", "loja/1", "loja/1"])
  expect(world.questions()).toEqual([{ ref: 1, aberta: 1, texto: expect.stringContaining("tentativa 3") }])

  await world.json("pend resolver loja/1#P1")
  await world.motor("--once")
  expect(await world.json("motor status")).toMatchObject({
    ativo: false,
    ligado: true,
    tentativas: [{ us: "loja/1", falhas: 1 }],
  })
})

it.scoped("an outage idles it for growing periods, or until the stated reset", () =>
  Effect.gen(function* () {
    const world = yield* Effect.promise(() => makeLinearWorld())
    world.linear.put("DEV-1")
    world.op.refuse(rateLimited)
    yield* Effect.promise(() => world.wave("1").then(() => world.json("motor ligar")))
    const services = Layer.provide(motorServices, Layer.succeed(Environment, world.env))
    yield* Effect.forkScoped(
      Effect.provide(Effect.flatMap(makeRun({ scope: { _tag: "Released" }, until: "stopped" }), runMotor), services),
    )

    const pausedUntil = (minute: number, calls: number) =>
      Effect.gen(function* () {
        const until = minute * 60_000
        yield* eventually(() => expect(Date.parse(world.conditions("motor")[0]?.proxima_tentativa)).toBe(until))
        expect(world.op.calls()).toHaveLength(calls)
        return until
      })
    yield* TestClock.setTime(yield* pausedUntil(1, 1))
    yield* TestClock.setTime(yield* pausedUntil(3, 2))
    const third = yield* pausedUntil(7, 3)
    world.op.refuse("(429) Too Many Requests: Please retry in 58 minutes")
    yield* TestClock.setTime(third)
    const reset = yield* pausedUntil(65, 4)
    world.op.heal()
    yield* TestClock.setTime(reset)
    yield* eventually(() => expect(world.statuses()).toEqual(["done"]))
    expect([world.conditions("motor"), world.questions()]).toEqual([[], []])
  }),
)
