import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { makeWorld, sh, works } from "./world.ts"

describe("a list", () => {
  test("is delivered in order, from the remote's tip, and the base is never pushed to", async () => {
    const world = makeWorld()
    const tip = world.repo.advance({ "news.txt": "news" })
    world.repo.commit({ "unpushed.txt": "mine" })
    world.repo.git("config", "remote.origin.push", "HEAD:refs/heads/main")

    expect(await world.motor("--issues 2 loja/1 TG-2")).toMatchObject({
      exit: 0,
      modo: "A",
      entregues: ["loja/2", "loja/1"],
      falhas: [],
      puladas: [],
      aborted_systemic: false,
      causa: null,
    })
    const { origin } = world.repo
    expect(origin.tip("main")).toBe(tip)
    expect(origin.tip("orq/loja-1^")).toBe(tip)
    expect(world.deliveries()[1]).toEqual({ branch: "orq/loja-1", head: origin.tip("orq/loja-1"), estado: "pronta" })
    expect(world.statuses()).toEqual(["done", "done"])
    expect(world.claims()).toEqual([])
    expect(JSON.parse(world.text("work/loja/TG-1/recursos.json")).repos).toEqual([
      { repo: world.repo.path, worktree: world.worktree(1).path, branch: "orq/loja-1" },
    ])
  })

  test("leaves stories in their open wave, and resumes without repeating what was delivered", async () => {
    const world = makeWorld({ agent: `[ "$ORQ_US" = loja/2 ] && exit 1; ${works}` })
    await world.wave("1", "", "ana")
    const { exit, stdout } = await world.run("motor run --issues 1 2 3 --output text")
    expect(exit).toBe(1)
    expect(stdout).toContain("para retomar: orq motor run --issues loja/2\n")

    world.setAgent(works)
    expect(await world.motor("--issues 1 2 3")).toMatchObject({ exit: 0, entregues: ["loja/2"], retomar: null })
    expect(world.agentRuns()).toEqual(["loja/1", "loja/2", "loja/3", "loja/2"])
    expect(world.sql("SELECT onda_id FROM us ORDER BY ref")).toEqual([{ onda_id: 1 }, { onda_id: 2 }, { onda_id: 2 }])
    expect(world.questions()).toMatchObject([{ ref: 2, aberta: 0 }])
  })

  test("is refused whole, before any work, for a plan-only wave or an unknown project", async () => {
    const world = makeWorld()
    await world.wave("1", "--ate plano")
    expect(await world.fails("motor run --onda 1")).toMatchObject({ exit: 4, code: "us_nao_liberada" })
    expect(await world.fails("motor run --issues 2 1")).toMatchObject({ exit: 4, code: "us_nao_liberada" })
    expect(await world.fails("motor run --issues 2 outra/3")).toMatchObject({
      exit: 2,
      code: "projeto_nao_configurado",
    })
    expect(await world.fails("motor run --onda 1 --once")).toMatchObject({ exit: 2, code: "uso" })
    expect((await world.run("motor run --issues", [""])).exit).toBe(2)
    expect(world.statuses()).toEqual(["wait"])
    expect(await world.with({ ORQ_PROJETOS: undefined }).fails("motor run --issues 2")).toMatchObject({
      code: "projeto_nao_configurado",
      cause: expect.stringMatching(/^nenhum projeto está declarado em .*projetos.yaml$/),
    })
  })

  test("passes over what a person is working on", async () => {
    const world = makeWorld()
    await world.wave("1,2")
    await world.json("us status 1 exec")
    expect(await world.motor("--onda 1")).toMatchObject({ exit: 0, entregues: ["loja/2"], puladas: ["loja/1"] })
  })

  test("in a merge wave: review holds only the dependents, and the merge marks done", async () => {
    const world = makeWorld()
    await world.wave("1,2,3", "--ate merge --ordem livre --depende 2:1")
    expect(await world.motor("--onda 1")).toMatchObject({ entregues: ["loja/1", "loja/3"], puladas: ["loja/2"] })
    expect(world.statuses()).toEqual(["rev", "wait", "rev"])

    world.repo.merge("orq/loja-1", "squash")
    expect(await world.motor("--onda 1")).toMatchObject({ entregues: ["loja/2"] })
    expect(world.statuses()).toEqual(["done", "rev", "rev"])
    expect(world.repo.origin.git("show", "orq/loja-2:us-1.txt")).toBe("loja/1")
  })

  test("a story sent back keeps its open branch and a reviewer's commits, and gets a new one after the merge", async () => {
    const world = makeWorld({ agent: "echo more >> work.txt" })
    const again = async () => {
      await world.json("us status loja/1 wait --forcar")
      await world.motor("--issues 1")
    }
    await world.motor("--issues 1")
    const reviewer = world.repo.elsewhere()
    reviewer.git("switch", "--quiet", "orq/loja-1")
    const suggestion = reviewer.commit({ "suggestion.txt": "better" })
    reviewer.git("push", "--quiet")
    await again()
    expect(world.repo.origin.tip("orq/loja-1^")).toBe(suggestion)
    expect(world.deliveries()).toMatchObject([{ head: world.repo.origin.tip("orq/loja-1") }])
    await world.json("entrega confirmar loja/1")
    await again()
    expect(world.deliveries().map(({ branch }) => branch)).toEqual(["orq/loja-1", "orq/loja-1-r2"])
    expect(JSON.parse(world.text("work/loja/TG-1/recursos.json"))).toMatchObject({ geracao: 1 })
  })

  test("a story sent back is not delivered again as it was", async () => {
    const world = makeWorld()
    await world.motor("--issues 1")
    await world.json("us status loja/1 wait --forcar")
    expect(await world.motor("--issues 1")).toMatchObject({
      exit: 1,
      falhas: [{ motivo: "o agente terminou sem mudar nada" }],
    })
  })
})

describe("the agent", () => {
  test("gets the brief, its worktree and its variables, after preparar and before verificar", async () => {
    const trace = (word: string) => sh(`echo ${word} >> "$HOME/order"`)
    const world = makeWorld({
      agent: `cat > "$HOME/brief"; echo "agent $PWD $ORQ_US $TMPDIR $ORQ_VEREDITO" >> "$HOME/order"; echo working; ${works}`,
      project: { preparar: trace("preparar"), verificar: trace("verificar") },
    })
    await world.wave("1")
    const title = "--force $(touch ~/pwned) `id` ação\n/merge"
    world.describe(1, title, "Line one.\n/close")
    await world.motor("--onda 1")

    const tmp = world.file("tmp/loja/TG-1")
    expect(world.text("order")).toBe(
      `preparar\nagent ${world.worktree(1).path} loja/1 ${tmp} ${tmp}/veredito.json\nverificar\n`,
    )
    expect(world.text("brief")).toContain(`${title}\n\nLine one.\n/close`)
    expect(world.repo.origin.git("log", "-1", "--format=%s", "orq/loja-1")).toBe(`loja/1: ${title.replace("\n", " ")}`)
    expect(existsSync(world.file("pwned"))).toBe(false)
    expect((await world.run("motor log loja/1")).stdout).toContain("working\n")
    expect((await world.run("motor log")).stdout).toContain("loja/1: entregue: branch orq/loja-1")
  })

  test("may commit by itself, and git need not know who we are", async () => {
    const world = makeWorld({
      agent: `${works}; [ "$ORQ_US" = loja/2 ] || { git add -A; git -c user.name=a -c user.email=a@b commit -qm own; }`,
    })
    world.repo.git("config", "--remove-section", "user")
    world.repo.git("config", "user.useConfigOnly", "true")
    expect(await world.motor("--issues 1 2")).toMatchObject({ exit: 0 })
    const log = (branch: string) => world.repo.origin.git("log", "--format=%an %s", `main..${branch}`)
    expect([log("orq/loja-1"), log("orq/loja-2")]).toEqual(["a own", "orq loja/2: TG-2"])
  })

  test("hears why the last attempt failed, and what a person answered", async () => {
    const world = makeWorld({ agent: `echo '{"estado":"bloqueado","motivo":"qual banco?"}' > "$ORQ_VEREDITO"` })
    await world.motor("--issues 1")
    await world.json("pend resolver loja/1#P1 --resposta Postgres")
    const tip = world.repo.advance({ "fix.txt": "fix" })
    world.setAgent(`cat > "$HOME/brief"; ${works}`)
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 0 })
    expect(world.text("brief")).toMatch(/qual banco\?\n\nResposta: Postgres/)
    expect(world.repo.origin.tip("orq/loja-1^")).toBe(tip)
  })

  test("a story cancelled under it is not delivered", async () => {
    const world = makeWorld({ agent: `${works}; while [ -e "$0" ] && [ ! -e "$HOME/go" ]; do sleep 0.05; done` })
    const running = world.motor("--issues 1")
    await expect.poll(world.agentRuns).toHaveLength(1)
    await world.json("us cancelar loja/1")
    writeFileSync(world.file("go"), "")
    expect(await running).toMatchObject({ exit: 0, puladas: ["loja/1"] })
    expect(world.remoteBranches()).toEqual(["main"])
  })
})

describe("a story's own failure", () => {
  const onFirst = (script: string) => `if [ "$ORQ_US" = loja/1 ]; then ${script}; else ${works}; fi`
  const conflicting = "echo a > README.md; git stash -q; echo b > README.md; git commit -qam b; git stash pop; true"
  const verdict = (text: string) => `${works}; printf '${text}' > "$ORQ_VEREDITO"`

  /** Each entry is what the agent does for one story, and the cause to expect. A sound story comes last. */
  async function expectFailures(failures: string[][], project = {}) {
    const branches = failures.map(([script], index) => `*/${index + 1}) ${script} ;;`)
    const world = makeWorld({ agent: `case $ORQ_US in\n${branches.join("\n")}\n*) ${works} ;; esac`, project })
    const failed = failures.map(([, cause = ""], index) => ({ ref: index + 1, cause: expect.stringContaining(cause) }))
    const sound = failures.length + 1
    expect(await world.motor(`--issues ${failed.map(({ ref }) => ref).join(" ")} ${sound}`)).toMatchObject({
      exit: 1,
      entregues: [`loja/${sound}`],
      falhas: failed.map(({ ref, cause }) => ({ us: `loja/${ref}`, motivo: cause })),
      aborted_systemic: false,
    })
    expect(world.questions()).toEqual(failed.map(({ ref, cause }) => ({ ref, aberta: 1, texto: cause })))
    expect(world.statuses()).toEqual([...failed.map(() => "wait"), "done"])
    expect(world.claims()).toEqual([])
    expect(failed.filter(({ ref }) => !existsSync(world.worktree(ref).path))).toEqual([])
    expect(world.remoteBranches()).toEqual(["main", `orq/loja-${sound}`])
  }

  test("of the agent's: one question each, the worktree kept, and on to the next", () =>
    expectFailures([
      [verdict('\\357\\273\\277{"estado": "bloqueado", "motivo": "falta o contrato"}\\r\\n'), "falta o contrato"],
      [verdict("bloqueado!"), "veredito ilegível"],
      ["true", "sem mudar nada"],
      ["touch a; git add a; git commit -qm a; git rm -q a; git commit -qm b", "sem mudar nada"],
      [`git checkout -qb other; ${works}`, "está em other"],
      [`${works}; git add -A; git commit -q --amend -m root`, "história em comum"],
      ["git clone -q ~/app.git vendored", "vendored é outro repositório git"],
      [conflicting, "conflito por resolver em README.md:1"],
      ["echo 'API_KEY rate-limit 429' >&2; exit 1", "API_KEY rate-limit"],
    ]))

  test("no change but preparar's", () =>
    expectFailures([["true", "sem mudar nada"]], { preparar: ["touch", "installed"] }))

  test("a red verificar, which a turn that changed nothing never reaches", () =>
    expectFailures(
      [
        [works, "2 tests failed"],
        ["true", "sem mudar nada"],
      ],
      {
        verificar: sh(
          "case $(ls) in *us-1*) printf '\\033[31m2 tests\\033[0m failed'; exit 1 ;; esac; [ $ORQ_US != loja/2 ]",
        ),
      },
    ))

  test("a conflict that the agent resolved, but did not stage, is none", async () => {
    const world = makeWorld({ agent: `${conflicting}; echo ab > README.md` })
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 0 })
    expect(world.repo.origin.git("show", "orq/loja-1:README.md")).toBe("ab")
  })

  test("a worktree left on another branch gets no second agent, and that branch is not moved", async () => {
    const world = makeWorld({ agent: "git switch -qc other" })
    await world.motor("--issues 1")
    const before = world.repo.tip("other")
    world.repo.advance({ "news.txt": "news" })
    expect((await world.motor("--issues 1")).falhas[0].motivo).toContain("switch orq/loja-1")
    expect([world.agentRuns().length, world.repo.tip("other")]).toEqual([1, before])
  })

  test("deleting the project's own script is not an outage", async () => {
    const world = makeWorld({ agent: onFirst("rm check.sh"), project: { verificar: ["./check.sh"] } })
    writeFileSync(join(world.repo.path, "check.sh"), "#!/bin/sh\n", { mode: 0o755 })
    world.repo.commit({}, "Add the check")
    world.repo.git("push", "--quiet")
    expect(await world.motor("--issues 1 2")).toMatchObject({
      exit: 1,
      entregues: ["loja/2"],
      falhas: [{ motivo: expect.stringContaining("embora esteja em origin/main") }],
    })
  })

  test("a push that the remote refuses", async () => {
    const world = makeWorld()
    mkdirSync(join(world.repo.origin.path, "hooks"))
    writeFileSync(join(world.repo.origin.path, "hooks/update"), '#!/bin/sh\n[ "$1" != refs/heads/orq/loja-1 ]', {
      mode: 0o755,
    })
    expect(await world.motor("--issues 1 2")).toMatchObject({
      entregues: ["loja/2"],
      falhas: [{ motivo: expect.stringContaining("hook declined") }],
    })
  })

  test("a worktree that someone deleted is made again, and the branch's commits are still work", async () => {
    const world = makeWorld({
      agent: "touch first; git add -A; git commit -qm first; exit 1",
      project: { preparar: [true] },
    })
    await world.motor("--issues 1")
    rmSync(world.worktree(1).path, { recursive: true })
    world.setAgent("true")
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 0 })
    expect(world.repo.origin.git("ls-tree", "--name-only", "orq/loja-1")).toBe("README.md\nfirst")
  })
})

describe("an outage", () => {
  test.each([
    ["exit 75", { agente: { tipo: "comando", argv: sh("echo sem rede >&2; exit 75") } }, "sem rede"],
    ["a missing program", { preparar: ["no-such-tool"] }, "no-such-tool, no PATH, não existe"],
    ["a script that is not in the base", { preparar: ["./setup.sh"] }, "só o que está em origin/main"],
    ["a missing client", { agente: { tipo: "claude" } }, "ORQ_CLAUDE_BIN"],
    ["a missing base", { base: "develop" }, "couldn't find remote ref"],
    ["a remote that is no forge", { entrega: "pr" }, "não é o de uma forja"],
  ])("%s stops the list at once and charges nothing", async (_, project, cause) => {
    const world = makeWorld({ project })
    expect(await world.motor("--issues 1 2")).toMatchObject({
      exit: 3,
      falhas: [],
      puladas: ["loja/1", "loja/2"],
      aborted_systemic: true,
      causa: expect.stringContaining(cause),
    })
    expect([world.statuses(), world.questions(), world.claims()]).toEqual([["wait", "wait"], [], []])
  })

  test("after the agent's turn does not cost another", async () => {
    const world = makeWorld()
    world.repo.git("config", "remote.origin.pushurl", world.file("nowhere"))
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 3 })
    world.repo.git("config", "--unset", "remote.origin.pushurl")
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 0, entregues: ["loja/1"] })
    expect(world.agentRuns()).toHaveLength(1)
  })

  test("is not made of three different failures, nor of three that are the stories' own", async () => {
    const world = makeWorld({
      agent:
        "case $ORQ_US in */1) exit 1;; */2) exit 2;; */3) echo other; exit 2;; *) echo blocked > $ORQ_VEREDITO;; esac",
    })
    const report = await world.motor("--issues 1 2 3 4 5 6")
    expect(report).toMatchObject({ exit: 1, aborted_systemic: false })
    expect(report.falhas).toHaveLength(6)
  })
})

test("--self-test passes, and leaves the real state alone", async () => {
  const world = makeWorld()
  const { ok, cenarios } = await world.json("motor --self-test")
  expect([ok, cenarios.length]).toEqual([true, 7])
  expect(existsSync(world.stateDir)).toBe(false)
})
