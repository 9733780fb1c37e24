import { closeSync, existsSync, openSync, readdirSync, readFileSync, renameSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { flockSync } from "fs-ext-extra-prebuilt"
import { describe, expect, onTestFinished, test } from "vitest"
import { holdStoryLock } from "../../src/store/cleanup/resources.ts"
import { isLocked } from "../../src/system/flock.ts"
import { initRepo, writeFiles } from "../support/git.ts"
import { startSimulator } from "../support/herdr/index.ts"
import { servicesFor } from "../support/in-process.ts"
import { makeOrq, started } from "../support/orq.ts"
import {
  allButTmp,
  clean,
  conditions,
  contentsOf,
  events,
  everything,
  interfering,
  story,
  url,
  type World,
} from "./world.ts"

describe("a merged story", () => {
  test.each(["merge", "squash", "fast-forward"] as const)("loses everything after a %s", async (merge) => {
    const { orq, repo, worktree, workFolder, tmpFolder, left } = await story({ merge })
    const itens = [
      { tipo: "worktree", alvo: worktree.path, estado: "removido" },
      { tipo: "branch_local", alvo: `${repo.path} TG-1`, estado: "removido" },
      { tipo: "branch_remota", alvo: `origin/TG-1 em ${repo.path}`, estado: "removido" },
      { tipo: "pasta_tmp", alvo: tmpFolder, estado: "removido" },
      { tipo: "docker", alvo: "orq.us=loja/1", estado: "ausente" },
      { tipo: "pasta_trabalho", alvo: workFolder, estado: "removido" },
    ]
    expect(await orq.json("limpar 1")).toEqual({ us: "loja/1", dry_run: false, itens, agiu: true, completa: true })
    expect(left()).toEqual([])
    expect(events(orq).map(({ evento, tipo }) => `${evento} ${tipo}`)).toEqual(
      everything.map((kind) => `limpar.removido ${kind}`),
    )
    expect([workFolder, tmpFolder].flatMap((folder) => readdirSync(join(folder, "..")))).toEqual([])
    expect(repo.git("config", "--list")).not.toContain("branch.TG-1")
    expect(orq.sql("SELECT estado FROM mr")).toEqual([{ estado: "mesclada" }])
  })

  test("is not one if only its spec's MR was merged, forced or not", async () => {
    const { orq, left } = await story()
    const before = left()
    await orq.json(`spec registrar 1 --caminho docs --mr ${url}`)
    expect(await orq.fails("limpar 1 --forcar")).toMatchObject({ code: "limpeza_recusada" })
    expect(left()).toEqual(before)
  })

  test("leaves an unrecorded worktree of its name alone, with a warning", async () => {
    const { orq, repo } = await story()
    const stray = repo.addWorktree("extra", join(orq.home, "TG-1-extra")).path
    expect(await orq.json("limpar 1")).toMatchObject({ completa: true, avisos: [expect.stringContaining(stray)] })
    expect(existsSync(stray)).toBe(true)
  })

  test("a dry run changes only remote-tracking refs, whatever fetch is configured to prune", async () => {
    const { orq, repo, left } = await story()
    repo.git("tag", "only-here")
    repo.git("config", "fetch.pruneTags", "true")
    repo.git("config", "--add", "remote.origin.fetch", "+refs/tags/*:refs/tags/*")
    const refs = () => repo.git("for-each-ref").replace(/^.*refs\/remotes\/.*\n?/gm, "")
    const before = refs()
    const { kinds, report } = await clean(orq, "1 --dry-run")
    expect([kinds("remover"), report.agiu, report.completa]).toEqual([everything, false, false])
    expect([left(), refs(), events(orq), await orq.json("restaurar --list")]).toEqual([everything, before, [], []])
  })

  test("a remote branch that the forge deleted is absent, and a closed MR beside it holds nothing", async () => {
    const { orq, forge, repo } = await story()
    repo.origin.git("branch", "-D", "TG-1")
    const abandoned = url.replace(/1$/, "2")
    forge.put(abandoned, { state: "closed", sourceBranch: "TG-1" })
    await orq.json(`mr add 1 ${abandoned}`)
    const { item, report } = await clean(orq)
    expect([item("branch_remota")?.estado, report.completa]).toEqual(["ausente", true])
  })

  test("a delivered branch stands for an MR, and its head for the approval", async () => {
    const { orq, forge, repo, head, declare, left } = await story({ merge: false })
    declare({ aprovados: undefined })
    orq.sql("DELETE FROM mr")
    const at = "2026-01-01T00:00:00Z"
    const columns = "projeto, ref, repo, remoto, branch, base, head, estado, entregue_em, desde"
    orq.sql(
      `INSERT INTO ext_entrega (${columns}) VALUES ('loja', 1, ?, 'origin', 'TG-1', 'main', ?, 'pronta', ?, ?)`,
      repo.path,
      head,
      at,
      at,
    )
    expect((await clean(orq)).report.recusa).toContain("branch TG-1 não está mesclada")
    // Nothing has observed this merge yet.
    repo.merge("TG-1", "squash")
    await clean(orq)
    expect([left(), forge.calls()]).toEqual([[], []])
    expect((await orq.json("recursos reabrir 1")).recursos.entregas_encerradas).toEqual([`TG-1@${head}`])
    expect((await clean(orq)).report.recusa).toContain("reaberta")
  })

  test("the text shows why an item stayed and what to run", async () => {
    const { orq, worktree } = await story()
    worktree.write({ "new\u001b[2J.txt": "x" })
    const { stdout } = await orq.run("limpar 1 --output text")
    expect(stdout).toMatch(/limpeza incompleta\n +preservado +worktree .*\n.*sem commit.*\n +como resolver: .*git -C/)
    expect(stdout).not.toContain("\u001b")
    expect(await orq.json("snapshot")).toMatchObject({
      condicoes: [{ motivo: "item_preservado", recuperacao: expect.stringContaining("orq limpar loja/1") }],
    })
  })
})

describe("the gate", () => {
  const refusals: Record<string, [arrange: (world: World) => unknown, says: string]> = {
    "no MR": [({ orq }) => orq.sql("DELETE FROM mr"), "não tem MR"],
    "an open MR that the cache calls merged": [
      ({ orq, forge }) => [orq.sql("UPDATE mr SET estado = 'mesclada'"), forge.put(url, { state: "open" })],
      "não está mesclada",
    ],
    "only a closed MR": [({ forge }) => forge.put(url, { state: "closed" }), "nenhuma MR"],
    "another head than the approved one": [
      ({ declare }) => declare({ aprovados: { [url]: "0000000" } }),
      "o aprovado é 0000000",
    ],
    "a forge out of reach": [({ forge }) => forge.fail("github.com", "disconnect"), "não foi possível conferir"],
  }
  test.each(Object.entries(refusals))("refuses %s", async (_, [arrange, says]) => {
    const world = await story()
    arrange(world)
    const { exit, report, error } = await clean(world.orq)
    const recusa = expect.stringContaining(says)
    expect([exit, error.code]).toEqual([4, "limpeza_recusada"])
    expect(report).toEqual({ us: "loja/1", dry_run: false, recusa, itens: [], agiu: false, completa: false })
    expect(events(world.orq)).toEqual([{ evento: "limpar.recusada", motivo: recusa }])
    expect([world.left(), conditions(world.orq)]).toMatchObject([everything, [{ mensagem: recusa }]])
  })

  test("refuses while another process holds the story, and says nothing in the diary", async () => {
    const { orq, left } = await story()
    const lock = openSync(join(orq.home, "work/loja/.TG-1.lock"), "w")
    onTestFinished(() => closeSync(lock))
    flockSync(lock, "ex")
    expect((await clean(orq)).exit).toBe(4)
    expect((await clean(orq, "1 --dry-run")).exit).toBe(0)
    expect([left(), events(orq)]).toEqual([everything, []])
  })

  test("whoever waited for a lock whose file was deleted meanwhile holds the new one", async () => {
    const orq = makeOrq()
    const lock = holdStoryLock({ project: "loja", ref: 1 })
    const waiter = Effect.scoped(Effect.zipRight(lock, isLocked(join(orq.home, "work/loja/.TG-1.lock"))))
    const holder = Effect.scoped(Effect.zipRight(lock, Effect.zipLeft(Effect.fork(waiter), Effect.yieldNow())))
    const both = Effect.provide(Effect.flatMap(holder, Fiber.join), servicesFor(orq.env))
    expect(await Effect.runPromise(both)).toBe(true)
  })

  test("a cleaned story is refused, and needs nobody's attention", async () => {
    const { orq } = await story()
    await clean(orq)
    expect([(await clean(orq)).report.recusa, conditions(orq)]).toEqual([
      expect.stringContaining("não tem recursos.json"),
      [],
    ])
    for (const words of ["limpar", "limpar 1 --onda 1", "limpar --onda 1 --descartar", "restaurar"]) {
      expect(await orq.fails(words)).toMatchObject({ exit: 2, code: "uso" })
    }
    expect(await orq.fails("limpar --onda 1")).toMatchObject({ exit: 4, code: "onda_aberta" })
  })

  test("nothing is removed through a database that cannot be written", async () => {
    const { orq, left } = await story()
    orq.sql("PRAGMA user_version = 14")
    orq.sql("UPDATE banco_meta SET valor = 14 WHERE chave = 'escritor_minimo'")
    expect(await orq.fails("limpar 1")).toMatchObject({ code: "banco_somente_leitura" })
    expect([(await clean(orq, "1 --dry-run")).kinds("remover"), left()]).toEqual([everything, everything])
  })
})

describe("what changes between the plan and its run", () => {
  // The first rescue ref is written after the plan and before any removal.
  const afterPlan = ({ orq }: World, action: string) => interfering(orq, "git", "update-ref refs/orq", action)

  test("a rewritten recursos.json stops everything", async () => {
    const world = await story()
    const { kinds } = await clean(afterPlan(world, `echo >> ${world.file}`))
    expect([kinds("preservado"), world.left()]).toEqual([everything, everything])
  })

  test.each([
    ["an edit", "echo x > app.txt"],
    ["a commit", "git commit --allow-empty -m late"],
  ])("%s keeps the worktree and its branches", async (_, action) => {
    const world = await story()
    await clean(afterPlan(world, `cd ${world.worktree.path} && ${action}`))
    expect(world.left()).toEqual(allButTmp)
  })

  test("a late ignored file and a late note are rescued too", async () => {
    const world = await story()
    const late = [join(world.worktree.path, ".env"), join(world.workFolder, "plano.md")]
    await clean(afterPlan(world, `echo late | tee ${late.join(" ")}`))
    expect(world.left()).toEqual([])
    await world.orq.json("restaurar 1")
    expect(late.map((path) => readFileSync(path, "utf8"))).toEqual(["late\n", "late\n"])
  })

  test.each([
    ["moved", "update-ref refs/heads/TG-1 main", "preservado"],
    ["deleted", "update-ref -d refs/heads/TG-1", "ausente"],
    ["protected", "config receive.denyDeletes true", "falhou"],
  ])("a remote branch that is %s meanwhile", async (_, action, state) => {
    const world = await story()
    const { item, exit } = await clean(afterPlan(world, `git -C ${world.repo.origin.path} ${action}`))
    expect([item("branch_remota")?.estado, exit]).toEqual([state, state === "falhou" ? 1 : 0])
    expect(world.left()).toEqual(state === "ausente" ? [] : ["branch_remota", "pasta_trabalho"])
  })
})

describe("paths", () => {
  test("a declared folder other than the derived one is never removed", async () => {
    const { orq, declare, left, repo } = await story()
    declare({ tmp: repo.path, trabalho: join(orq.home, "work/loja/TG-1/..") })
    await clean(orq)
    expect([left(), existsSync(repo.path)]).toEqual([["pasta_tmp", "pasta_trabalho"], true])
  })

  test.each(["tmp/loja/TG-1", "tmp/loja", "app.TG-1"])("a link at %s is not followed", async (path) => {
    const { orq } = await story()
    renameSync(join(orq.home, path), join(orq.home, "precious"))
    symlinkSync(join(orq.home, "precious"), join(orq.home, path))
    const before = contentsOf(join(orq.home, "precious"))
    const { items } = await clean(orq)
    expect(items.filter(({ motivo }) => motivo?.includes("link simbólico"))).toHaveLength(1)
    expect(contentsOf(join(orq.home, "precious"))).toEqual(before)
  })

  test("a link inside a folder goes, and what it points to stays; the root itself may be a link", async () => {
    const { orq, tmpFolder, workFolder, worktree, left } = await story()
    writeFiles(orq.home, { "precious/file": "mine" })
    for (const folder of [tmpFolder, workFolder, worktree.path])
      symlinkSync(join(orq.home, "precious"), join(folder, "link.bin"))
    symlinkSync(join(orq.home, "tmp"), join(orq.home, "tmp-link"))
    await clean(orq.with({ ORQ_TMP_DIR: join(orq.home, "tmp-link") }))
    expect([left(), contentsOf(join(orq.home, "precious"))]).toEqual([[], { file: "mine" }])
  })

  test("a root that is the home directory removes nothing", async () => {
    const { orq } = await story()
    writeFiles(orq.home, { "loja/TG-1/mine": "x" })
    expect((await clean(orq.with({ ORQ_TMP_DIR: orq.home }))).item("pasta_tmp")?.estado).toBe("preservado")
    expect(existsSync(join(orq.home, "loja/TG-1/mine"))).toBe(true)
  })

  test("a checkout reached through .. or a plain folder of a repository is left alone", async () => {
    const { orq, declare, checkout, repo, left } = await story({ base: { "sub/file": "x" } })
    declare({
      repos: [
        { ...checkout, worktree: `${repo.path}/../app.TG-1` },
        { ...checkout, repo: join(repo.path, "sub") },
      ],
    })
    await clean(orq)
    expect(left()).toEqual(allButTmp)
  })

  test.each(["tmp", "work"])("a worktree inside the %s folder keeps it for as long as it stays", async (root) => {
    const { orq, declare, checkout, repo } = await story()
    const path = join(orq.home, root, "loja/TG-1/wt")
    repo.git("worktree", "move", checkout.worktree, path)
    declare({ repos: [] })
    initRepo(join(orq.home, "tmp/loja/TG-1/left-by-a-test"))
    await clean(orq)
    declare({ repos: [{ ...checkout, worktree: path }] })
    writeFiles(path, { "draft.txt": "mine" })
    await clean(orq)
    writeFiles(path, { "draft.txt": null })
    expect((await clean(orq)).report.completa).toBe(true)
    await orq.json("restaurar 1")
    expect(readFileSync(join(path, "feature.txt"), "utf8")).toBe("feature\n")
  })
})

describe("panes", () => {
  async function withAgents() {
    const herdr = await started(startSimulator())
    const world = await story({ env: herdr.env })
    const { workspaceId } = await herdr.createWorkspace("loja")
    world.declare({ panes: ["TG-1_executor", "gone"] })
    const agent = async (name: string, status: "idle" | "done" | "working", cwd = world.worktree.path) => {
      const id = await herdr.createPane(workspaceId, { cwd })
      await herdr.setAgent(id, status, { name })
      return id
    }
    const agents = async () => (await herdr.snapshot()).agents.map(({ name }) => name)
    return { ...world, herdr, agent, agents }
  }

  test("only the recorded name is closed", async () => {
    const { orq, agent, agents, left } = await withAgents()
    const id = await agent("tg-1_executor", "done")
    await agent("tg-1_executor2", "idle")
    expect((await clean(orq)).items[0]).toEqual({ tipo: "pane", alvo: `${id} (tg-1_executor)`, estado: "removido" })
    expect([await agents(), left()]).toEqual([["tg-1_executor2"], []])
  })

  test("the tab that dispatch opened is closed, though its agent has left", async () => {
    const { orq, herdr, worktree, left } = await withAgents()
    const { root_pane } = await herdr.call("tab.create", { label: "loja/1", cwd: worktree.path })
    expect((await clean(orq)).items[0]).toEqual({ tipo: "pane", alvo: root_pane.pane_id, estado: "removido" })
    expect(left()).toEqual([])
  })

  type Arrange = (world: Awaited<ReturnType<typeof withAgents>>) => Promise<World["orq"] | undefined>
  const holders: Record<string, Arrange> = {
    "at work": async ({ agent }) => void (await agent("tg-1_executor", "working")),
    "outside the story's folders": async ({ agent, repo }) => void (await agent("tg-1_executor", "idle", repo.path)),
    "running the command": async ({ agent, orq }) => orq.with({ HERDR_PANE_ID: await agent("tg-1_executor", "idle") }),
    "that is a coordinator": async ({ agent, orq }) =>
      void orq.sql("UPDATE coordenador SET pane_id = ?", await agent("tg-1_executor", "idle")),
    "that is a coordinator, moved to another workspace": async ({ agent, orq, herdr }) => {
      const id = await agent("tg-1_executor", "idle")
      orq.sql("UPDATE coordenador SET pane_id = ?", id)
      await orq.json("atualizar --fonte herdr")
      await herdr.moveToNewWorkspace(id)
    },
    "in a Herdr that is down": async ({ agent, herdr }) =>
      void (await agent("tg-1_executor", "idle").then(herdr.pause)),
    "that starts to work after the plan": async ({ agent, herdr }) => {
      const pane_id = await agent("tg-1_executor", "idle")
      let reads = 0
      herdr.onRequest(({ method }) => {
        if (method === "session.snapshot" && ++reads === 2)
          void herdr.call("pane.report_agent", { pane_id, source: "test", agent: "claude", state: "working" })
      })
    },
  }
  test.each(Object.entries(holders))("an agent %s keeps everything", async (_, arrange) => {
    const world = await withAgents()
    const { kinds } = await clean((await arrange(world)) ?? world.orq)
    expect([kinds("removido"), world.left(), await world.agents()]).toEqual([[], everything, ["tg-1_executor"]])
  })

  test("an unrecorded agent at work keeps the worktree", async () => {
    const { orq, agent, left } = await withAgents()
    await agent("someone", "working")
    await clean(orq)
    expect(left()).toEqual(allButTmp)
  })
})
