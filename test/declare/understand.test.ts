import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { attentionList } from "../../src/domain/attention/attention.ts"
import { putCondition } from "../../src/store/attention/conditions.ts"
import { currentSnapshot } from "../../src/store/snapshot.ts"
import { changeStatus } from "../../src/store/waves/story-status.ts"
import { makeOrq, root, withWave } from "../support/orq.ts"
import { pull, storeOf } from "./support.ts"

/** A wave in which each story is held up in its own way. */
async function troubledWave() {
  const orq = await withWave("1,2,3,4,5,6,7,8", "--depende 6:1+5 --max-paralelo 4 --esperar-merge")
  const store = storeOf(orq)
  for (const ref of [1, 2, 3, 4]) {
    await store.onStory(`${ref}`, (story) => changeStatus(story, { status: "exec", paneId: `w1:p${ref}` }))
  }
  await store.seePanes({ "w1:p1": "blocked", "w1:p2": "done", "w1:p4": "shell" })
  await orq.json("us status 5 done")
  for (const number of [1, 2]) await orq.json("mr add 5", pull(number))
  await store.observe(pull(1), { pipeline: "falhou", conflict: true, approval: "pendente" })
  await store.observe(pull(2), { state: "pronta" })
  await orq.json("us status 7 done")
  const report = {
    reason: "item_preservado",
    message: "worktree sujo",
    recovery: "orq limpar loja/7",
    nextAttempt: null,
  }
  await store.write(putCondition("limpeza", "loja/7", report))
  await orq.json("pend add 8 --tipo duvida esquecida")
  await orq.json("us cancelar 8 --motivo escopo")
  await orq.json("pend add 2 --tipo decisao", ["qual\nbanco?\x1b[2J"])
  orq.sql("UPDATE pendencia SET aberta_em = '2020-01-02T00:00:00Z'")
  orq.sql("INSERT INTO suspensao VALUES ('gh', 'autenticacao', 'HTTP 401', '2020-01-01T00:00:00Z')")
  return { orq, store }
}

describe("explicar", () => {
  test("gives each story's reasons, with since when and the next command", async () => {
    const { orq } = await troubledWave()
    const { us } = await orq.json("explicar --onda 1")
    const told = us.flatMap(({ us: key, motivos }) =>
      motivos.map(({ motivo, comando }) => `${key} ${motivo}: ${comando}`),
    )
    expect(told).toEqual([
      "loja/1 pane_bloqueado: orq focar w1:p1",
      "loja/2 pendencia: orq pend resolver 'loja/2#P1' --resposta '…'",
      "loja/2 agente_parado: orq focar w1:p2",
      "loja/3 pane_ausente: orq us status loja/3 exec --pane <id>",
      "loja/4 pane_sem_agente: orq focar w1:p4",
      "loja/5 pipeline_falhou: orq us status loja/5 exec --forcar",
      "loja/5 conflito: orq us status loja/5 exec --forcar",
      `loja/5 sem_aprovacao: gh pr view ${pull(1)} --web`,
      `loja/5 mr_pronta: gh pr view ${pull(2)} --web`,
      "loja/5 fonte_suspensa: orq atualizar --fonte mr --forcar",
      "loja/6 dependencia: orq explicar loja/1",
      "loja/6 dependencia_sem_merge: orq explicar loja/5",
      "loja/6 max_paralelo: orq esperar --onda 1 --por proxima",
      "loja/7 item_preservado: orq limpar loja/7",
      "loja/8 cancelada: orq us cancelar loja/8 --desfazer",
    ])
    expect(await orq.json("explicar TG-2")).toEqual(us[1])
    expect(us[1].motivos[0].desde).toBe("2020-01-02T00:00:00Z")
    const { stdout } = await orq.run("explicar --output text")
    expect(stdout).toContain("foi cancelada: escopo")
    expect(stdout).toContain("o daemon está parado")
    expect(stdout).not.toContain("\x1b")
  })

  test("follows a strict wave to its end", async () => {
    const orq = await withWave("1,2", "--ordem estrita")
    const reasons = async () => {
      const wave = await orq.json("explicar")
      return [wave, ...wave.us].flatMap(({ motivos }) => motivos.map(({ motivo }) => motivo))
    }
    expect(await reasons()).toEqual(["liberada", "ordem_estrita"])
    await orq.json("us status 1 done")
    await orq.json("us status 2 plan")
    expect(await reasons()).toEqual(["em_andamento"])
    await orq.json("us status 2 done")
    expect(await reasons()).toEqual(["pronta_para_encerrar"])
    expect((await orq.fails("explicar 1 --onda 1")).code).toBe("uso")
  })
})

test("atencao lists what needs a person, oldest first, and an idle agent only after 15 minutes", async () => {
  const { orq, store } = await troubledWave()
  for (const reason of ["merge_nao_provado", "aguardando_merge"]) {
    await store.write(putCondition(reason, "loja/5", { reason, message: "", recovery: null, nextAttempt: null }))
  }
  const items = await orq.json("atencao")
  expect(items.slice(0, 2)).toMatchObject([
    { id: "fonte_suspensa gh", coordenador: null },
    { id: "pendencia loja/2#P1", coordenador: "loja", onda_id: 1, us: "loja/2" },
  ])
  expect(
    items
      .slice(2)
      .map(({ id }) => id)
      .sort(),
  ).toEqual([
    `conflito ${pull(1)}`,
    "item_preservado loja/7",
    "merge_nao_provado loja/5",
    `mr_pronta ${pull(2)}`,
    "pane_ausente w1:p3",
    "pane_bloqueado w1:p1",
    "pane_sem_agente w1:p4",
    `pipeline_falhou ${pull(1)}`,
  ])
  expect(await orq.json("atencao --coord outro")).toMatchObject([{ motivo: "fonte_suspensa" }])

  const snapshot = await store.read(currentSnapshot)
  const since = Date.parse(snapshot.coordinators[0].waves[0].stories[1].pane.since)
  const idleAfter = (seconds: number) =>
    attentionList(snapshot, since + seconds * 1000).filter(({ reason }) => reason === "agente_parado")
  expect(idleAfter(15 * 60)).toEqual([])
  expect(idleAfter(15 * 60 + 1)).toMatchObject([{ story: "loja/2" }])
})

test("every suspended host needs the person, and holds up only the stories whose MRs are there", async () => {
  const orq = await withWave("1")
  await orq.json("mr add 1 https://b.example/loja/api/-/merge_requests/1")
  for (const host of ["a.example", "b.example"]) {
    orq.sql(
      `INSERT INTO ext_suspensao (ferramenta, host, classe, mensagem, desde, ate)
       VALUES ('glab', ?, 'autenticacao', 'HTTP 401', '2020-01-01T00:00:00Z', '2999-01-01T00:00:00Z')`,
      host,
    )
  }
  const suspended = (findings) => findings.filter(({ motivo }) => motivo === "fonte_suspensa").map(({ alvo }) => alvo)
  expect(suspended(await orq.json("atencao"))).toEqual(["glab a.example", "glab b.example"])
  expect(suspended((await orq.json("explicar 1")).motivos)).toEqual(["glab b.example"])
})

describe("guia", () => {
  const skill = readFileSync(join(root, "skills/orq/SKILL.md"), "utf8")
  const workflow = skill.slice(skill.indexOf("# Coordenar"))

  test("prints the skill's text, in under 60 lines, and then the caller's own open waves", async () => {
    const orq = await withWave("1,2")
    await orq.json("coord registrar pix --projeto pix")
    await orq.json("onda criar Alheia --us 9 --coord pix")
    const { stdout } = await orq.run("guia")
    expect(workflow.split("\n").length).toBeLessThan(60)
    expect(stdout.startsWith(workflow)).toBe(true)
    expect(stdout.slice(workflow.length)).toMatch(/onda 1: Noite.*próxima: loja\/1/s)
    expect(stdout).not.toContain("Alheia")
  })

  test("works before anything is registered, and its sample file applies", async () => {
    const orq = makeOrq()
    expect((await orq.run("guia")).stdout).toContain("Não há coordenador corrente")
    const { child, ended } = orq.start("aplicar -f -")
    child.stdin.end(/```yaml\n(.*?)```/s.exec(workflow)?.[1])
    expect(await ended).toMatchObject({ exit: 0 })
  })
})
