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

test("turns side by side share the day, and one that has spent its share goes on with what the others left", async () => {
  const night = await makeNight({ project: { paralelo: 2, orcamento: { dia: 6 } } })
  const orq = withClaude(
    night,
    `n=\${ORQ_US##*/}; echo $n $(echo "$*" | sed 's/.*max-budget-usd //') >> "$HOME/caps"; touch $n.txt
    result() { echo '{"type":"result","subtype":"'$1'","session_id":"s'$n'","total_cost_usd":'$2'}'; }
    until [ $(wc -l < "$HOME/caps") -ge 2 ]; do sleep 0.05; done
    case "$n $*" in
      1*--resume*) cost=4 ;;
      1*) until git ls-remote --exit-code origin orq/loja-2; do sleep 0.1; done; result error_max_budget_usd 3; exit 1 ;;
      *) cost=1 ;;
    esac
    echo '{"estado":"concluido"}' > "$ORQ_VEREDITO"; result success $cost`,
  )
  await night.wave("1,2")
  for (const ref of [1, 2]) night.describe(ref, `Story ${ref}`)
  expect(await orq.json("motor run --onda 1")).toMatchObject({ entregues: { length: 2 }, falhas: [] })
  const [first, second, last] = night.text("caps").split("\n")
  expect([first, second].sort()).toEqual(["1 3", "2 3"])
  // Half of the 2 that are left, while the other story may still need a turn.
  expect(last).toMatch(/^1 [12]$/)
  expect([(await night.json("relatorio")).custo_usd, night.questions()]).toEqual([5, []])
})

test("a review that the day's other turns cut short is made again with what they gave back", async () => {
  const project = { paralelo: 2, orcamento: { dia: 6 }, revisor: { tipo: "claude" } }
  const night = await makeNight({ project })
  const orq = withClaude(
    night,
    `n=\${ORQ_US##*/}; cap=$(echo "$*" | sed 's/.*max-budget-usd //; s/ .*//'); echo $n $ORQ_CAUSA $cap >> "$HOME/caps"
    result() { echo '{"type":"result","subtype":"'$1'","total_cost_usd":'$2'}'; }
    until [ $(wc -l < "$HOME/caps") -ge 2 ]; do sleep 0.05; done
    case "$n $ORQ_CAUSA $cap" in
      "1 inicial "*) cost=2.75; touch 1.txt ;;
      "2 inicial "*) cost=0.5; touch 2.txt; until grep -q revisor "$HOME/caps"; do sleep 0.05; done ;;
      *" 0.25") result error_max_budget_usd 0.25; exit 1 ;;
      *) cost=0.5 ;;
    esac
    echo '{"estado":"concluido"}' > "$ORQ_VEREDITO"; result success $cost`,
  )
  await night.wave("1,2")
  for (const ref of [1, 2]) night.describe(ref, `Story ${ref}`)
  expect(await orq.json("motor run --onda 1")).toMatchObject({ entregues: { length: 2 }, falhas: [] })
  expect(night.text("caps")).toContain("1 revisor 0.25")
  expect([(await night.json("relatorio")).custo_usd, night.questions()]).toEqual([4.5, []])
})

test("a review keeps nothing back for stories that are not under way, and fails if the whole day is too little", async () => {
  const night = await makeNight({ project: { paralelo: 4, orcamento: { dia: 6 }, revisor: { tipo: "claude" } } })
  const orq = withClaude(
    night,
    `result() { echo '{"type":"result","subtype":"'$1'","total_cost_usd":'$2'}'; }
    [ $ORQ_CAUSA = revisor ] && { echo "$*" >> "$HOME/reviews"; result error_max_budget_usd 5; exit 1; }
    touch 1.txt; echo '{"estado":"concluido"}' > "$ORQ_VEREDITO"; result success 1`,
  )
  await night.wave("1")
  night.describe(1, "Story 1")
  expect((await orq.run("motor run --onda 1")).exit).toBe(1)
  expect(night.text("reviews").match(/max-budget-usd \S+/g)).toEqual(["max-budget-usd 5"])
})

test("a client that tells only tokens is stopped by the budget too, and its cost stays unknown", async () => {
  const night = await makeNight({ project: { agente: { tipo: "codex" }, orcamento: { dia: 1.5 } } })
  night.setAgent(`[ "$1" = exec ] || exit 0; ${works}; echo '{"estado":"concluido"}' > "$ORQ_VEREDITO"
    echo '{"type":"turn.completed","usage":{"input_tokens":2000000,"output_tokens":1000}}'`)
  await night.wave("1,2")
  for (const ref of [1, 2]) night.describe(ref, `Story ${ref}`)
  expect(await night.with({ ORQ_CODEX_BIN: night.file("agent.sh") }).json("motor run --onda 1")).toMatchObject({
    entregues: ["loja/1"],
    motivos_das_puladas: [{ us: "loja/2", motivo: expect.stringContaining("estimado pelos tokens") }],
  })
  expect((await night.json("relatorio")).custo_usd).toBeNull()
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
