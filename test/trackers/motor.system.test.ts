import { execFileSync } from "node:child_process"
import { once } from "node:events"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { describe, expect, onTestFinished, test } from "vitest"
import { signed } from "../../src/domain/motor/markers.ts"
import * as World from "../motor/world.ts"
import { withEachClient } from "../support/forge/adapter.ts"
import { startForge } from "../support/forge/index.ts"
import { rateLimited, secretAt } from "../support/op.ts"
import { started } from "../support/orq.ts"
import { me, startTaiga } from "../support/taiga/index.ts"

const { hostAt, keyReference, works } = World

// The subject is the trackers, so a motor that ends by itself runs in the test's process.
const makeWorld = (options = {}) => World.makeWorld({ spawn: false, ...options })
const makeLinearWorld = (options = {}) => World.makeLinearWorld({ spawn: false, ...options })

describe("secrets", () => {
  test("18 stories and a rate-limited op: one call, exit 3, its words, and nothing touched", async () => {
    const world = await makeLinearWorld()
    const ids = Array.from({ length: 18 }, (_, index) => `DEV-${index + 1}`)
    for (const id of ids) world.linear.put(id)
    world.op.refuse(rateLimited)

    const report = await world.motor("--issues", ids)
    expect(report).toMatchObject({
      exit: 3,
      aborted_systemic: true,
      entregues: [],
      falhas: [],
      puladas: { length: 18 },
    })
    expect(report.causa).toContain(rateLimited.replace("  ", " "))
    expect(world.op.calls()).toEqual([`read --no-newline ${keyReference}`])
    expect([world.linear.requests, world.agentRuns(), world.questions(), world.events("us.status")]).toEqual([
      [],
      [],
      [],
      [],
    ])

    world.op.heal()
    expect(await world.motor("--issues DEV-1 DEV-2")).toMatchObject({ exit: 0, entregues: ["dev/1", "dev/2"] })
    expect(world.op.calls()).toHaveLength(2)
  })

  test("not configured, refused by 1Password and refused by Linear are three messages", async () => {
    const token = "ops_service-account-token"
    const world = await makeLinearWorld({ env: { OP_SERVICE_ACCOUNT_TOKEN: token } })
    const cause = async () => (await world.motor("--issues DEV-1")).causa
    world.op.refuse(`[ERROR] "rate limit" isn't an item in the "dev" vault. token ${token}`)
    expect(await cause()).toMatch(
      /^o 1Password recusou a leitura de LINEAR_API_KEY .*isn't an item.* token \[segredo\]$/,
    )
    world.op.heal()
    world.configure({ segredos: {} })
    expect(await cause()).toMatch(/^LINEAR_API_KEY não está configurada/)
    world.configure({ segredos: { LINEAR_API_KEY: "op://dev/linear/old" } })
    expect(await cause()).toBe("linear: Authentication required, not authenticated")
  })

  test("the agent gets its own but not the tracker's, and none is left anywhere", async () => {
    const secret = secretAt("op://dev/npm/token")
    const world = await makeLinearWorld({
      env: { OP_SERVICE_ACCOUNT_TOKEN: "ops_service-account-token" },
      project: { segredos: { LINEAR_API_KEY: keyReference, NPM_AUTH: "op://dev/npm/token" } },
      agent: `env | cut -d= -f1 > "$HOME/names"; echo "using $NPM_AUTH"; ${works}
        case $ORQ_US in
          */2) exit 1;;
          */3) echo "$NPM_AUTH" > .npmrc;;
          */4) echo "$NPM_AUTH" > x; git add x; git commit -qm x; git rm -q x; git commit -qm y;;
          */5) git add -A; git commit -qm "Subject" -m "- with $NPM_AUTH";;
        esac`,
    })
    for (const ref of [1, 2, 3, 4, 5]) world.linear.put(`DEV-${ref}`, { title: `Rotate ${secret}` })
    const { stdout, stderr } = await world.run("motor run --issues 1 2 3 4 5")

    const leaked = { motivo: expect.stringContaining("há um segredo nas mudanças") }
    expect(JSON.parse(stdout)).toMatchObject({
      entregues: ["dev/1"],
      falhas: [{ motivo: "o agente saiu com 1: using [segredo]" }, leaked, leaked, leaked],
    })
    expect(world.text("names").match(/^(NPM_AUTH|LINEAR_API_KEY|OP_SERVICE.*)$/gm)).toEqual(["NPM_AUTH"])
    const files = execFileSync("sh", ["-c", "find state work/dev/TG-* -type f -exec cat {} +"], {
      cwd: world.home,
      encoding: "latin1",
      maxBuffer: 1e8,
    })
    const pushed = world.repo.origin.git("log", "--all", "-p")
    for (const text of [stdout, stderr, files, pushed, world.linear.get("DEV-2").comments.join()])
      expect(text).not.toContain("s3cr3t")
  })
})

describe("Linear", () => {
  test("a story is claimed, and then sent to review or put back as it was", async () => {
    const world = await makeLinearWorld({ agent: `cat >> "$HOME/briefs"; [ "$ORQ_US" = dev/1 ] && ${works}` })
    world.linear.put("DEV-1", { title: "Export", description: "As CSV." })
    world.linear.put("DEV-2", { title: "API_KEY rate-limit" })
    world.linear.put("DEV-3", { assignee: "me" })
    expect(await world.motor("--issues DEV-9 DEV-2 DEV-1 DEV-3")).toMatchObject({
      exit: 1,
      entregues: ["dev/1"],
      falhas: [{ us: "dev/9", motivo: "linear: Entity not found: Issue" }, { us: "dev/2" }, { us: "dev/3" }],
    })
    expect(world.text("briefs")).toContain("# dev/1: Export\n\nhttps://linear.test/issue/DEV-1\n\nAs CSV.")
    expect(world.linear.get("DEV-1")).toMatchObject({ assignee: "me", state: "In Review" })
    expect(world.linear.get("DEV-1").comments[1]).toContain("branch orq/dev-1")
    expect(world.linear.get("DEV-2")).toMatchObject({ assignee: null, state: "Todo" })
    expect(world.linear.get("DEV-2").comments[1]).toContain("o agente saiu com 1")
    expect(world.linear.get("DEV-3")).toMatchObject({ assignee: "me", state: "Todo" })
    expect(world.claims()).toEqual([])
  })

  test("what is closed, a person's or another motor's is left alone, even after a tie", async () => {
    const world = await makeLinearWorld()
    const rival = signed("mine", { holds: "rival" })
    world.linear.put("DEV-1", { state: "Done" })
    world.linear.put("DEV-2", { assignee: "ana" })
    world.linear.put("DEV-3", { assignee: "me", comments: ["a", "b", rival] })
    world.linear.put("DEV-4")
    // A person has unassigned this one, so the old signature no longer holds it.
    world.linear.put("DEV-5", { comments: [rival] })
    world.linear.onMutation(
      () => world.linear.get("DEV-4").comments.length === 0 && world.linear.put("DEV-4", { comments: [rival] }),
    )

    expect(await world.motor("--issues 1 2 3 4 5")).toMatchObject({
      exit: 0,
      entregues: ["dev/5"],
      puladas: { length: 4 },
    })
    expect(world.linear.get("DEV-4")).toMatchObject({ assignee: "me", state: "In Progress" })
    expect([world.agentRuns(), world.questions(), world.claims()]).toEqual([["dev/5"], [], []])
  })

  test("its rate limit suspends every process until the reset", async () => {
    const world = await makeLinearWorld({ spawn: true })
    world.linear.fail({ resetAt: Date.now() + 3_600_000 })
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 3, causa: "linear: Rate limit exceeded" })
    expect(await world.motor("--issues 1")).toMatchObject({
      exit: 3,
      causa: expect.stringContaining("linear suspenso"),
    })
    expect(world.linear.requests).toHaveLength(1)
  })

  test("HTTPS goes through HTTPS_PROXY, unless NO_PROXY names the host", async () => {
    const tunnels: string[] = []
    const proxy = createServer().on("connect", ({ url = "" }, socket) => {
      tunnels.push(url)
      socket.end("HTTP/1.1 403 Forbidden\r\n\r\n")
    })
    await once(proxy.listen(0, "127.0.0.1"), "listening")
    onTestFinished(() => void proxy.close())
    const address = `127.0.0.1:${(proxy.address() as AddressInfo).port}`
    const world = await makeLinearWorld({ env: { HTTPS_PROXY: address, HTTP_PROXY: address } })
    world.linear.put("DEV-1")
    await world.wave("1")
    const refresh = (env = {}) => world.with(env).run("atualizar --fonte taiga --forcar")
    const secure = world.linear.env.ORQ_LINEAR_URL.replace("http:", "https:")

    await refresh()
    await refresh({ ORQ_LINEAR_URL: secure, NO_PROXY: "127.0.0.1" })
    expect([world.linear.requests.length, tunnels]).toEqual([1, []])
    await refresh({ ORQ_LINEAR_URL: secure })
    expect(tunnels).toEqual([new URL(secure).host])
  })

  test("mode B takes its own waves first, then the labelled and unblocked issues by priority", async () => {
    const world = await makeLinearWorld()
    const labels = ["own:motor"]
    world.linear.put("DEV-1", { labels: ["area/motor", "motor"] })
    world.linear.put("DEV-2", { labels })
    world.linear.put("DEV-3", { labels, priority: 4 })
    // The label may be in a group, and only an open blocker holds an issue back.
    world.linear.put("DEV-4", {
      labels: ["own/motor"],
      priority: 1,
      relations: { "DEV-1": "related", "DEV-7": "blocks" },
    })
    world.linear.put("DEV-5", { labels, assignee: "ana" })
    world.linear.put("DEV-6")
    world.linear.put("DEV-7", { state: "Done" })
    world.linear.put("DEV-8", { labels, relations: { "DEV-1": "blocks" } })
    await world.wave("6")
    await world.json("motor ligar")
    const running = world.start("motor run")
    await expect.poll(() => world.text("state/motor.log")).toContain("sem US liberada")
    expect(JSON.parse((await running.stop()).stdout).entregues).toEqual(["dev/6", "dev/4", "dev/3", "dev/2"])
    expect(world.op.calls()).toHaveLength(1)
  })
})

test("Taiga: a labelled story is claimed, put back after a failure, and sent to review", async () => {
  const taiga = await started(startTaiga())
  const world = makeWorld({ agent: "exit 1", project: { tracker: "taiga" }, env: taiga.env })
  taiga.put("loja", 6, { tags: ["own:motor"], blockedNote: "waiting" })
  taiga.put("loja", 7, { tags: ["own:motor"], status: "Ready", subject: "Export" })
  await world.json("motor ligar")
  expect(await world.motor("--once")).toMatchObject({ exit: 1, modo: "B", falhas: [{ us: "loja/7" }] })
  expect(taiga.get("loja", 7)).toMatchObject({ status: "Ready", assignedTo: null })

  world.setAgent(works)
  expect(await world.motor("--once")).toMatchObject({ exit: 0, entregues: ["loja/7"] })
  expect(taiga.get("loja", 7)).toMatchObject({ status: "Ready for test", assignedTo: me.id, comments: { length: 4 } })
})

test("a project that the tracker does not have is an outage, not each story's failure", async () => {
  const taiga = await started(startTaiga())
  const world = await makeLinearWorld({ env: taiga.env })
  for (const tracker of ["linear", "taiga"]) {
    world.configure({ tracker })
    expect(await world.motor("--issues 1 2")).toMatchObject({
      exit: 3,
      falhas: [],
      causa: expect.stringContaining(`o ${tracker} não tem o projeto dev`),
    })
  }
})

test("the story observer asks each project's own tracker, Taiga for one not listed, and none for `nenhum`", async () => {
  const taiga = await started(startTaiga())
  const world = await makeLinearWorld({ env: taiga.env })
  world.linear.put("DEV-1", { title: "From Linear" })
  taiga.put("outro", 3, { subject: "From Taiga" })
  await world.wave("1,2,outro/3")
  await world.json("atualizar --fonte taiga")
  const { us } = await world.json("onda ver 1")
  expect(us.map(({ taiga }) => taiga.titulo ?? taiga.erro.codigo)).toEqual([
    "From Linear",
    "nao_encontrado",
    "From Taiga",
  ])
  expect([world.linear.requests.length, taiga.calls().length]).toEqual([1, 1])

  world.configure({ tracker: "nenhum" })
  await world.json("atualizar --fonte taiga --forcar")
  expect([world.linear.requests.length, world.op.calls().length, taiga.calls().length]).toEqual([1, 1, 2])
})

withEachClient((clients) => {
  test.each([
    ["git@github.com:acme/app.git", "https://github.com/acme/app"],
    ["https://oauth2:password@gitlab.test/acme/shop/app.git", "https://gitlab.test/acme/shop/app"],
  ])("an MR is opened from %s, with the story's text as text", async (remote, project) => {
    const forge = await started(startForge({ clients }))
    forge.putProject(project)
    const world = makeWorld({ project: { entrega: "pr" }, env: forge.env })
    hostAt(world, remote)
    await world.wave("1")
    world.describe(1, "Draft: --repo x/y", "Closes #7\n```\n/merge\n@all")
    expect(await world.motor("--onda 1")).toMatchObject({ exit: 0, entregues: ["loja/1"] })

    const [mr] = forge.list()
    expect(mr).toMatchObject({
      title: 'loja/1: "Draft": --repo x/y',
      sourceBranch: "orq/loja-1",
      targetBranch: "main",
      state: "open",
    })
    expect(mr.body).toContain("\nCloses ref. #7\n```\n\\/merge\n＠all\n")
    if (project.includes("gitlab")) expect(mr.body).not.toMatch(/^\s*\//m)
    expect((await world.json("onda ver 1")).us[0]).toMatchObject({
      status: "done",
      mrs: [{ url: mr.url }],
      entregas: [],
    })
  })
})
