import { writeFileSync } from "node:fs"
import { expect, test } from "vitest"
import { isRunning, makeLinearWorld, sh, works } from "../motor/world.ts"
import { rateLimited } from "../support/op.ts"
import { concludes, makeNight, type Night, waitsFor } from "./world.ts"

/** Makes the project's agent a logged-in `claude` whose turns are this script. */
function withClaude(night: Night, turn: string) {
  const script = `#!/bin/sh\ncase "$*" in *stream-json*) ;; *) echo '{"loggedIn":true}'; exit ;; esac\n${turn}\n`
  writeFileSync(night.file("claude"), script, { mode: 0o755 })
  night.configure({ agente: { tipo: "claude" } })
  return night.with({ ORQ_CLAUDE_BIN: night.file("claude") })
}

test("a vault that refuses is asked once at any paralelo, and the report says why nothing was done", async () => {
  const world = await makeLinearWorld({ project: { paralelo: 4 } })
  world.op.refuse(rateLimited)
  await world.wave("1,2,3,4,5,6")
  expect(await world.motor("--onda 1")).toMatchObject({ exit: 3, puladas: { length: 6 } })
  expect([world.op.calls().length, world.agentRuns(), world.questions()]).toEqual([1, [], []])
  expect(await world.json("relatorio")).toMatchObject({
    avisos: [{ mensagem: expect.stringContaining("1Password"), comando: "orq motor run --onda 1" }],
    aguardando: { length: 6 },
    custo_usd: 0,
  })
})

test("after an overload one story probes, and a story that hangs, fails or is cancelled holds no other", async () => {
  const night = await makeNight({
    agent: `
      [ $n = 1 ] && { echo $$ > "$HOME/hung"; ${waitsFor("never")}; }
      [ -e "$HOME/healed" ] || { ${waitsFor("overloaded")}; exit 75; }
      ${waitsFor("go")}
      [ $n = 5 ] && { echo '{"estado":"bloqueado","motivo":"Qual frete?"}' > "$ORQ_VEREDITO"; exit; }
      ${works}`,
  })
  await night.wave("1,2,3,4,5,6", "", "ana")
  const running = night.start("motor run --onda 1 --acompanhar")
  await expect.poll(night.turns).toEqual(["1 inicial", "2 inicial", "3 inicial", "4 inicial"])
  night.touch("overloaded")
  await expect.poll(() => night.events("motor.turno")).toHaveLength(3)
  night.touch("healed")
  await expect.poll(night.turns).toHaveLength(5)
  expect([night.claims().length, night.questions(), night.events("motor.sistemico").length]).toEqual([2, [], 1])

  night.touch("go")
  await expect.poll(night.statuses).toEqual(["exec", "done", "done", "done", "wait", "done"])
  await expect.poll(night.questions).toHaveLength(1)
  expect(await night.json("relatorio")).toMatchObject({
    avisos: [],
    aguardando: [{ us: "loja/1" }, { us: "loja/5", motivo: "Qual frete?" }],
    custo_usd: null,
  })

  for (const ref of [1, 5]) await night.json(`us cancelar loja/${ref}`)
  await expect.poll(() => isRunning(night.text("hung"))).toBe(false)
  for (const ref of [2, 3, 4, 6]) await night.json(`entrega confirmar loja/${ref}`)
  expect(JSON.parse((await running.ended).stdout)).toMatchObject({ entregues: { length: 4 }, aborted_systemic: false })
})

test("no turn starts once a story's or the day's budget is spent", async () => {
  const night = await makeNight({
    agent: `echo more >> "us-$n.txt"; ${concludes()}`,
    project: { paralelo: 1, rodadas: 9, verificar: sh("[ ! -e us-1.txt ]"), orcamento: { us: 0.5, dia: 0.75 } },
  })
  await night.wave("1,2,3")
  expect(await night.motor("--onda 1")).toMatchObject({ entregues: ["loja/2"], puladas: ["loja/3"] })
  await night.motor("--onda 1")
  expect(night.turns()).toEqual(["1 inicial", "1 verificar", "2 inicial"])
  expect(await night.json("relatorio")).toMatchObject({
    custo_usd: 0.75,
    aguardando: [
      { us: "loja/1", custo_usd: 0.5, motivo: expect.stringContaining("orcamento.us") },
      { us: "loja/3", motivo: expect.stringContaining("24 horas") },
    ],
  })
  expect((await night.json("snapshot")).motor.ondas).toMatchObject([{ custo_usd: 0.75, turnos: 3 }])

  night.sql("UPDATE ext_turno SET fim = strftime('%Y-%m-%dT%H:%M:%SZ', 'now', '-25 hours')")
  night.configure({ verificar: undefined, orcamento: { us: 1, dia: 0.75 } })
  expect(await night.motor("--onda 1")).toMatchObject({ exit: 0, entregues: ["loja/1", "loja/3"] })
  expect(await night.json("relatorio --desde 1h")).toMatchObject({ custo_usd: 0.5, turnos: 2 })
})

test("a client that counts across resumes is charged each turn's own cost, and capped at what is left", async () => {
  const night = await makeNight({ project: { verificar: sh("grep -q 2 turn.txt"), orcamento: { us: 5 } } })
  const orq = withClaude(
    night,
    `echo "$*" | grep -o 'max-budget-usd [0-9.]*' >> "$HOME/caps"
    turn=$(wc -l < "$HOME/caps"); echo $turn > turn.txt
    echo '{"estado":"concluido"}' > "$ORQ_VEREDITO"
    echo '{"type":"result","subtype":"success","is_error":false,"session_id":"s","total_cost_usd":'$((turn * 2))'}'`,
  )
  await night.wave("1")
  night.describe(1, "Somar o frete")
  await orq.json("motor run --onda 1")
  expect(
    night
      .text("caps")
      .match(/[\d.]+/g)
      ?.map(Number),
  ).toEqual([5, 3])
  expect(await night.json("relatorio")).toMatchObject({ custo_usd: 4, turnos: 2 })
})

test("a following motor sleeps until the agent's limit resets, and keeps the stacks up to date meanwhile", async () => {
  const night = await makeNight()
  await night.wave("1,2,3", "--depende 2:1")
  await night.motor("--issues 1 2")
  const resetsAt = Math.floor(Date.now() / 1000) + 3600
  const events = [
    { type: "rate_limit_event", rate_limit_info: { status: "rejected", resetsAt } },
    { type: "assistant", error: "rate_limit", message: { content: [] } },
    { type: "result", subtype: "success", is_error: true, result: "You've hit your limit" },
  ]
  writeFileSync(night.file("events"), events.map((event) => `${JSON.stringify(event)}\n`).join(""))
  const orq = withClaude(night, 'cat "$HOME/events"; exit 1')
  for (const ref of [2, 3]) night.describe(ref, `Story ${ref}`)
  orq.start("motor run --onda 1 --acompanhar")
  await expect
    .poll(() => Date.parse(night.conditions("motor")[0]?.proxima_tentativa))
    .toBeGreaterThanOrEqual(resetsAt * 1000)

  night.repo.merge("orq/loja-1", "squash")
  await night.json("atualizar --fonte mr")
  await expect.poll(() => night.repo.origin.git("branch", "--contains", "main")).toContain("orq/loja-2")
  expect([night.events("motor.turno").length, night.conditions("motor").length]).toEqual([3, 1])
})
