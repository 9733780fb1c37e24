import { existsSync, readFileSync } from "node:fs"
import { expect, test } from "vitest"
import { makeWorld, sh } from "../motor/world.ts"
import { startHerdr, startSimulator } from "../support/herdr/index.ts"
import { started } from "../support/orq.ts"

async function worldWith(
  herdr: { env: object; createWorkspace(label: string): Promise<unknown> },
  project = {},
  flags = "",
) {
  await herdr.createWorkspace("loja")
  const world = makeWorld({ project, env: { ...herdr.env, ORQ_COORD: "" } })
  await world.wave("1,2,3", flags, "ana")
  for (const ref of [1, 2, 3]) world.describe(ref, `Story ${ref}`)
  return world
}

test("a story gets a worktree, its resources, a brief and a named agent, once", async () => {
  const herdr = await started(startHerdr())
  const world = await worldWith(herdr, { preparar: sh('echo "$PWD" >> "$HOME/prepared"') })
  world.describe(1, "Export $(id)", "As CSV.")
  await world.json("pend add loja/1 --tipo duvida Which?")
  await world.json("pend resolver loja/1#P1 --resposta Both.")
  world.sql("UPDATE pendencia SET detalhe = 'There are two. Which?'")
  const first = await world.json("us despachar loja/1")
  expect(first).toMatchObject({
    despachada: true,
    agente: "tg-1_loja",
    branch: "orq/loja-1",
    us: { status: "exec", pane_id: first.pane_id, papel: "implementacao" },
  })
  expect(world.text("work/loja/TG-1/brief.md")).toContain("# loja/1: Export $(id)\n\nAs CSV.")
  expect(world.text("work/loja/TG-1/brief.md")).toContain("There are two. Which?\n\nResposta: Both.")
  expect(JSON.parse(world.text("work/loja/TG-1/recursos.json"))).toMatchObject({
    panes: ["tg-1_loja"],
    repos: [{ worktree: first.worktree }],
  })

  expect(await world.json("us despachar loja/1")).toMatchObject({ despachada: false, pane_id: first.pane_id })
  const { agents, tabs } = await herdr.snapshot()
  expect(agents).toMatchObject([{ name: "tg-1_loja", pane_id: first.pane_id, cwd: first.worktree }])
  expect([tabs.length, world.text("prepared"), world.claims()]).toEqual([2, `${first.worktree}\n`, []])
  expect(await world.motor("--issues 1")).toMatchObject({ puladas: ["loja/1"] })
})

const argvIn = async (herdr, pane_id) =>
  (await herdr.call("pane.process_info", { pane_id })).process_info.foreground_processes[0].argv

const tabLabels = async (herdr) => (await herdr.snapshot()).tabs.map(({ label }) => label)

test("a tab that only has the story's label is neither used nor closed", async () => {
  const herdr = await started(startHerdr())
  const world = await worldWith(herdr)
  const { root_pane } = await herdr.call("tab.create", { label: "loja/1", cwd: world.file("app") })
  const { pane_id, worktree } = await world.json("us despachar loja/1")
  const { agents, panes } = await herdr.snapshot()
  expect(agents).toMatchObject([{ pane_id, cwd: worktree }])
  expect(panes.map((pane) => pane.pane_id)).toEqual(["w1:p1", root_pane.pane_id, pane_id])
})

test("after Herdr restarts, a new tab with the story's variables replaces the old one", async () => {
  const herdr = await started(startHerdr())
  const world = await worldWith(herdr)
  const first = await world.json("us despachar loja/1")
  await herdr.restart()
  await expect.poll(() => argvIn(herdr, first.pane_id)).toEqual(["/bin/sh"])
  const second = await world.json("us despachar loja/1")
  expect(second).toMatchObject({ despachada: true, us: { status: "exec", pane_id: second.pane_id } })
  expect((await herdr.snapshot()).panes.map(({ pane_id }) => pane_id)).toEqual(["w1:p1", second.pane_id])
  expect(await herdr.environmentOf(second.pane_id)).toMatchObject({
    ORQ_US: "loja/1",
    TMPDIR: second.tmpdir,
    ...Object.fromEntries(["LINEAR_API_KEY", "TAIGA_TOKEN", "OP_CONNECT_TOKEN", "ORQ_NTFY"].map((name) => [name, ""])),
    ORQ_PROJETOS: world.file("projetos.yaml"),
  })
})

test("an agent that does not come up is a failure, in the pane's words, and leaves no tab", async () => {
  const herdr = await started(startHerdr())
  const world = await worldWith(herdr, {}, "--ate plano")
  await herdr.uninstall("claude")
  expect(await world.fails("us despachar loja/1")).toMatchObject({
    code: "despacho_falhou",
    cause: expect.stringContaining("claude: command not found"),
  })
  expect([world.statuses(), world.claims(), world.events("us.despachar")]).toEqual([["wait", "wait", "wait"], [], []])
  expect(await tabLabels(herdr)).toEqual(["1"])
})

test("an agent that is at work from the start has the project's arguments, and keeps its name", async () => {
  const herdr = await started(startHerdr())
  const world = await worldWith(herdr, { agente: { tipo: "claude", argv: ["--busy", "--model", "a b"] } })
  const { pane_id, brief, status_agente } = await world.json("us despachar loja/1")
  expect(status_agente).toBe("working")
  const argv = (await argvIn(herdr, pane_id)).join("|")
  expect(argv).toContain(`claude|--busy|--model|a b|--allowedTools|Read(/${brief})|`)
  expect(argv).toContain(`|--|Leia ${brief}`)
  const { agents } = await herdr.snapshot()
  expect(agents).toMatchObject([{ name: "tg-1_loja", agent_status: "working" }])
  expect(agents[0]).not.toHaveProperty("launch_pending")
})

test("an agent that opens with a dialog is reported as blocked, though Herdr calls it idle", async () => {
  const herdr = await started(startSimulator())
  const world = await worldWith(herdr)
  herdr.onRequest(async ({ method, phase, params }) => {
    if (method === "agent.start" && phase === "after") await herdr.type(params.pane_id, "/menu", "Enter")
  })
  expect(await world.json("us despachar loja/1")).toMatchObject({ despachada: true, status_agente: "blocked" })
})

test("an agent of the story's name that works elsewhere is not taken for the story's", async () => {
  const herdr = await started(startSimulator())
  const world = await worldWith(herdr)
  await herdr.setAgent(await herdr.createPane("w1", { cwd: world.file("app") }), "idle", { name: "tg-1_loja" })
  expect(await world.fails("us despachar loja/1")).toMatchObject({
    code: "despacho_falhou",
    cause: expect.stringContaining(`trabalha em ${world.file("app")}`),
  })
  expect(world.statuses()).toEqual(["wait", "wait", "wait"])
})

test("a wave that stops at the plan has its stories planned, and a later wave has them implemented", async () => {
  const herdr = await started(startSimulator())
  const world = await worldWith(herdr, { entrega: "pr" }, "--ate plano")
  const { us, brief } = await world.json("us despachar loja/1")
  expect(us).toMatchObject({ status: "plan", papel: "planejamento" })
  expect(world.events("us.status").map(({ para }) => para)).not.toContain("exec")
  expect(readFileSync(brief, "utf8")).not.toContain("orq mr add")

  await herdr.call("pane.close", { pane_id: us.pane_id })
  await world.json("onda encerrar 1")
  await world.wave("1", "", "ana")
  expect((await world.json("us despachar loja/1")).us).toMatchObject({ status: "exec", papel: "implementacao" })
  expect(readFileSync(brief, "utf8")).toContain("orq mr add")
})

test("a story with no text gets no worktree and no agent", async () => {
  const herdr = await started(startSimulator())
  const world = await worldWith(herdr)
  await world.json("onda adicionar 1 loja/4")
  expect(await world.fails("us despachar loja/4")).toMatchObject({ exit: 4, code: "us_sem_texto" })
  expect([world.statuses().at(-1), existsSync(world.file("work/loja/worktrees/TG-4"))]).toEqual(["wait", false])
  expect(await tabLabels(herdr)).toEqual(["1"])
})

test("the tab opens beside the coordinator's pane, whichever workspace is active", async () => {
  const herdr = await started(startHerdr())
  const world = await worldWith(herdr)
  const home = await herdr.createWorkspace("coordenador")
  await world.json(`coord registrar ana --pane ${home.paneId}`)
  const { pane_id } = await world.json("us despachar loja/1")
  expect((await herdr.snapshot()).agents).toMatchObject([{ pane_id, workspace_id: home.workspaceId }])
})

test("a story of a project that is not declared is refused untouched", async () => {
  const world = await worldWith(await started(startSimulator()))
  await world.json("onda adicionar 1 outro/9")
  const before = world.sql("SELECT * FROM evento")
  expect(await world.fails("us despachar outro/9")).toMatchObject({ code: "projeto_nao_configurado" })
  expect(world.sql("SELECT * FROM evento")).toEqual(before)
})

test("a dispatched story's pushed branch is its delivery, and its merge leads to the cleanup", async () => {
  const world = await worldWith(await started(startSimulator()))
  const refusal = async () => (await world.fails("entrega registrar loja/1")).cause
  expect(await refusal()).toContain("não foi despachada")
  const { worktree, brief } = await world.json("us despachar loja/1")
  expect(readFileSync(brief, "utf8")).toContain("orq entrega registrar loja/1")
  expect(await refusal()).toContain("não traz nada")

  const head = world.worktree(1).commit({ "export.csv": "a,b" })
  expect(await refusal()).toContain("não está no commit do worktree")
  world.worktree(1).git("push", "origin", "HEAD")
  expect(await world.json("entrega registrar loja/1")).toMatchObject({ alterada: true })
  expect(await world.json("entrega registrar loja/1")).toMatchObject({ alterada: false })
  expect(world.deliveries()).toEqual([{ branch: "orq/loja-1", head, estado: "pronta" }])

  await world.json("us status loja/1 done")
  world.repo.merge("orq/loja-1", "squash")
  await world.with({ ORQ_DOCKER_BIN: "/bin/true" }).daemon("--tick 100ms --intervalo-remoto 100ms")
  await expect.poll(() => existsSync(worktree)).toBe(false)
})

test("callers at the same time get different stories, each with its TMPDIR", async () => {
  const herdr = await started(startSimulator())
  const world = await worldWith(herdr)
  const results = await Promise.all([1, 2, 3, 4].map(() => world.run("us despachar --proxima --coord ana")))
  const keys = results.map(({ stdout, stderr }) =>
    stdout ? JSON.parse(stdout).us.chave : JSON.parse(stderr).error.cause,
  )
  expect(keys.sort()).toEqual([expect.stringContaining("não tem US para despachar"), "loja/1", "loja/2", "loja/3"])
  const tabs = herdr.requests.filter(({ method }) => method === "tab.create")
  expect(tabs.map(({ params }) => params.env.TMPDIR).sort()).toEqual(
    [1, 2, 3].map((ref) => world.file(`tmp/loja/TG-${ref}`)),
  )
})

test("a failure leaves the story waiting, and a dispatch that was killed is taken up by the next", async () => {
  const herdr = await started(startSimulator())
  const world = await worldWith(herdr, { preparar: sh("echo no lockfile; exit 1") }, "--depende 3:1")
  expect(await world.fails("us despachar loja/3")).toMatchObject({
    code: "us_nao_liberada",
    cause: expect.stringContaining("aguarda loja/1"),
  })
  expect(await world.fails("us despachar loja/1")).toMatchObject({
    code: "despacho_falhou",
    cause: expect.stringContaining("no lockfile"),
  })
  expect([world.statuses(), world.claims()]).toEqual([["wait", "wait", "wait"], []])

  world.configure({ preparar: undefined })
  const { child, ended } = world.start("us despachar --proxima --onda 1")
  const unhook = herdr.onRequest(({ method }) => void (method === "tab.create" && child.kill("SIGKILL")))
  await ended
  unhook()
  expect(await world.json("us despachar --proxima --onda 1")).toMatchObject({
    despachada: true,
    us: { chave: "loja/1" },
  })
  expect((await herdr.snapshot()).tabs).toHaveLength(2)
})

test("neither a dispatch nor the cleanup takes a story from a live motor", async () => {
  const world = await worldWith(await started(startSimulator()))
  world.setAgent("sleep 600")
  const running = world.start("motor run --issues 1")
  await expect.poll(world.agentRuns).toHaveLength(1)
  expect(await world.fails("us despachar loja/1")).toMatchObject({ exit: 4, code: "us_reivindicada" })
  expect(await world.fails("limpar loja/1 --descartar")).toMatchObject({
    exit: 4,
    cause: expect.stringMatching(/motor|reivindic/),
  })
  await running.stop()
})
