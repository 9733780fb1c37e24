import { mkdirSync, readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { isRunning, makeWorld, sh, type World, works } from "./world.ts"

/** An agent that notes each cause and keeps its latest brief. */
const noting = (script: string) => `echo "$ORQ_CAUSA" >> "$HOME/causes"; cat > "$HOME/brief"\n${script}`
const causes = (world: World) => world.text("causes").trim().split("\n")
const onBranch = ({ repo }: World, path: string) => repo.origin.git("show", `orq/loja-1:${path}`)

function setHook({ repo }: World, name: string, script: string) {
  mkdirSync(join(repo.path, ".git/hooks"), { recursive: true })
  writeFileSync(join(repo.path, ".git/hooks", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
}

const redOnBug = sh('! grep -qs bug work.txt || { echo "expected no bug"; exit 1; }')

describe("the repair loop", () => {
  test("a red verificar and each refusing hook go back to the agent with their output", async () => {
    const world = makeWorld({
      agent: noting(`cat "$HOME/brief" >> "$HOME/briefs"; case $ORQ_CAUSA in
        inicial) echo bug lint push > work.txt; echo '{"estado":"concluido","titulo":"feat: somar"}' > "$ORQ_VEREDITO";;
        *) sed -i -E 's/^[a-z]+ ?/ /; s/^ //' work.txt; echo ok > done.txt;; esac`),
      project: { verificar: redOnBug },
    })
    setHook(world, "pre-commit", '! grep -qs lint work.txt || { echo "lint says no"; exit 1; }')
    setHook(world, "pre-push", '! grep -qs push work.txt || { echo "not pushable"; exit 1; }')
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 0, entregues: ["loja/1"] })
    expect(causes(world)).toEqual(["inicial", "verificar", "hook", "hook"])
    expect(world.text("briefs")).toMatch(/expected no bug[\s\S]*lint says no[\s\S]*not pushable/)
    expect(world.repo.origin.git("log", "-1", "--format=%s", "orq/loja-1")).toBe("feat: somar")
  })

  test("a subject that the hook takes in another case and length costs no turn", async () => {
    const verdict = { estado: "concluido", titulo: `fix: somar o CEP${" ao frete".repeat(8)}` }
    const world = makeWorld({
      agent: noting(`echo ok > work.txt; echo '${JSON.stringify(verdict)}' > "$ORQ_VEREDITO"`),
      project: { titulo: "feat: {titulo}" },
    })
    // It refuses the story's own title too, which must not stop the queue.
    setHook(world, "commit-msg", `head -1 "$1" | grep -Eq '^[a-z]+: (Somar|Calcular).{1,62}$'`)
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 0, entregues: ["loja/1"] })
    expect(causes(world)).toEqual(["inicial"])
    expect(world.repo.origin.git("log", "-1", "--format=%s", "orq/loja-1")).toMatch(/^fix: Somar o CEP .*…$/)
  })

  test("at rodadas it asks a person, pays no turn until the answer, and then goes on", async () => {
    const world = makeWorld({
      agent: noting('if grep -q "tire o bug" "$HOME/brief"; then echo ok > work.txt; else echo bug >> work.txt; fi'),
      project: { verificar: redOnBug, rodadas: 2 },
    })
    const failed = { exit: 1, falhas: [{ motivo: expect.stringContaining("expected no bug") }] }
    expect(await world.motor("--issues 1")).toMatchObject(failed)
    expect(await world.motor("--issues 1")).toMatchObject(failed)
    expect([causes(world), world.questions().length]).toEqual([["inicial", "verificar"], 1])
    expect((await world.json("explicar loja/1")).motivos).toMatchObject([{ motivo: "pendencia" }])

    await world.json("pend resolver loja/1#P1 --resposta", ["tire o bug"])
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 0, entregues: ["loja/1"] })
  })

  test("a base that is red stops the queue after one story, which goes on once the base is fixed", async () => {
    const world = makeWorld({ project: { verificar: sh("[ -e fixed ] || { echo broken base; exit 1; }") } })
    expect(await world.motor("--issues 1 2")).toMatchObject({
      exit: 3,
      falhas: [],
      causa: expect.stringContaining("broken base"),
    })
    expect([new Set(world.agentRuns()), world.questions()]).toEqual([new Set(["loja/1"]), []])
    expect(await world.json("atencao")).toMatchObject([
      { motivo: "falha_sistemica", comando: "orq motor run --issues loja/1 loja/2" },
    ])
    expect((await world.json("explicar loja/2")).motivos).toMatchObject([
      { mensagem: expect.stringContaining("broken base") },
    ])

    const paid = world.agentRuns().length
    world.repo.advance({ fixed: "" })
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 0, entregues: ["loja/1"] })
    expect([world.agentRuns().length, world.repo.git("worktree", "list").split("\n").length]).toEqual([paid, 2])
  })

  test("three stories in a row that change nothing stop the queue", async () => {
    const world = makeWorld({ agent: "true" })
    expect(await world.motor("--issues 1 2 3 4")).toMatchObject({ exit: 3, puladas: ["loja/4"] })
  })

  test("a hook that only reformats costs no turn, however it ends, and what it adds is not delivered", async () => {
    const world = makeWorld({ agent: "echo ugly > work.txt" })
    const ending = "case $ORQ_US in */1) exit 1;; */2) git add work.txt;; esac"
    setHook(world, "pre-commit", `touch hook.log; grep -q ugly work.txt || exit 0; echo pretty > work.txt; ${ending}`)
    expect(await world.motor("--issues 1 2 3")).toMatchObject({ exit: 0 })
    expect(world.agentRuns()).toHaveLength(3)
    for (const branch of ["orq/loja-1", "orq/loja-2", "orq/loja-3"]) {
      const changes = world.repo.origin.git("log", "--format=", "-p", `main..${branch}`).match(/^\+.*/gm)
      expect(changes).toEqual(["+++ b/work.txt", "+pretty"])
    }
  })

  test("a signature that fails is an outage, and the next run goes on from the finished turn", async () => {
    const world = makeWorld({ agent: `${works}; git config commit.gpgSign true; git config gpg.program /bin/false` })
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 3, falhas: [] })
    world.repo.git("config", "commit.gpgSign", "false")
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 0, entregues: ["loja/1"] })
    expect(world.agentRuns()).toHaveLength(1)
  })

  test("a commit-message hook that refuses our subject is found before any turn", async () => {
    const world = makeWorld()
    setHook(world, "commit-msg", 'grep -q "^feat: " "$1" || { echo "type may not be empty"; exit 1; }')
    expect(await world.motor("--issues 1 2")).toMatchObject({ exit: 3, causa: expect.stringContaining("type may not") })
    expect(world.agentRuns()).toEqual([])
    world.configure({ titulo: "feat: {titulo}" })
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 0 })
  })

  test("hooks that open .git/COMMIT_EDITMSG judge the message in a worktree too, and none is skipped", async () => {
    const world = makeWorld({ agent: noting('echo "$ORQ_CAUSA" > work.txt') })
    setHook(world, "prepare-commit-msg", 'echo "Ticket: 1" >> .git/COMMIT_EDITMSG')
    setHook(
      world,
      "commit-msg",
      `set -e; test -f README.md; git diff --quiet; message=$(cat .git/COMMIT_EDITMSG)
      echo "$message" | grep -q "^feat: " || { echo "type may not be empty"; exit 1; }`,
    )
    setHook(world, "pre-commit", '! grep -q inicial work.txt || { echo "work.txt: .git/COMMIT_EDITMSG"; exit 1; }')
    setHook(world, "post-commit", 'pwd > "$HOME/committed-in"')
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 3, causa: expect.stringContaining("type may not") })

    world.configure({ titulo: "feat: {titulo}" })
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 0, entregues: ["loja/1"] })
    expect(causes(world)).toEqual(["inicial", "hook"])
    const message = world.repo.origin.git("log", "-1", "--format=%B", "orq/loja-1")
    expect(message.match(/^(feat|Ticket):/gm)).toEqual(["feat:", "Ticket:"])
    expect(world.repo.origin.git("diff", "--name-only", "main", "orq/loja-1")).toBe("work.txt")
    expect(world.text("committed-in")).toMatch(/worktrees\/TG-1\n$/)
    expect(readdirSync(join(world.repo.path, ".git/worktrees/TG-1"))).not.toContain("orq-hooks")
  })

  test("the revisor's findings are a turn, and its edits are not delivered", async () => {
    const revisor = sh(`echo x > meddled; git add -A; git commit -qm x
      grep -q tested work.txt || echo '{"estado":"bloqueado","motivo":"falta um teste"}' > "$ORQ_VEREDITO"`)
    const world = makeWorld({
      agent: noting('grep -q "falta um teste" "$HOME/brief" && echo tested >> work.txt || echo code > work.txt'),
      project: { revisor: { tipo: "comando", argv: revisor } },
    })
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 0 })
    expect(causes(world)).toEqual(["inicial", "revisor"])
    expect(world.repo.origin.git("log", "--format=", "--name-only", "main..orq/loja-1")).toBe("work.txt\nwork.txt")
  })
})

describe("a story's branch", () => {
  test("that the remote or the clone already has is refused before any turn", async () => {
    const world = makeWorld()
    world.repo.git("push", "--quiet", "origin", "main:orq/loja-1")
    world.repo.git("branch", "orq/loja-2", world.repo.commit({ "private.txt": "mine" }))
    expect(await world.motor("--issues 1 2 10")).toMatchObject({
      entregues: ["loja/10"],
      falhas: ["origin", "o clone"].map((where) => ({ motivo: expect.stringContaining(`${where} já tem uma branch`) })),
    })
    expect(world.agentRuns()).toEqual(["loja/10"])
  })

  test("survives an amend, a rebase and someone's push during the turn, with no force", async () => {
    const world = makeWorld()
    world.repo.origin.git("config", "receive.denyNonFastForwards", "true")
    await world.motor("--issues 1")
    const other = world.repo.elsewhere().path
    const rounds = [
      "echo a > a; git add -A; git commit -q --amend --no-edit",
      `(cd ${other}; echo n > n; git add n; git commit -qm n; git push -q); git fetch -q; git rebase -q origin/main; echo b > b`,
      `(cd ${other}; git fetch -q; git switch -q orq/loja-1; echo t > t; git add t; git commit -qm t; git push -q); echo c > c`,
    ]
    for (const script of rounds) {
      world.setAgent(script)
      await world.json("us refazer loja/1 mais")
      expect(await world.motor("--issues 1")).toMatchObject({ exit: 0, entregues: ["loja/1"] })
    }
    expect(world.repo.origin.git("diff", "--name-only", "main...orq/loja-1")).toBe("a\nb\nc\nt\nus-1.txt")
    expect(world.agentRuns()).toHaveLength(4)
  })
})

test("us assumir ends the agent and keeps the motor away, and us refazer gives the story back", async () => {
  const world = makeWorld({ agent: `${works}; echo $$ > "$HOME/pid"; sleep 600` })
  const running = world.motor("--issues 1")
  await expect.poll(() => isRunning(world.text("pid"))).toBe(true)
  expect(await world.json("us assumir loja/1")).toMatchObject({
    us: { status: "exec" },
    worktree: world.worktree(1).path,
  })
  expect(isRunning(world.text("pid"))).toBe(false)
  expect(await running).toMatchObject({ exit: 0, puladas: ["loja/1"] })
  expect(await world.motor("--issues 1")).toMatchObject({ entregues: [] })

  world.worktree(1).write({ "mine.txt": "by hand" })
  world.setAgent(noting("true"))
  expect(await world.json("us refazer loja/1", ["termine $(x)"])).toMatchObject({
    comando: "orq motor run --issues loja/1",
  })
  expect(await world.motor("--issues 1")).toMatchObject({ exit: 0, entregues: ["loja/1"] })
  expect([causes(world), onBranch(world, "mine.txt")]).toEqual([["pedido"], "by hand"])
  expect(world.text("brief")).toContain("termine $(x)")
})

test("us cancelar interrupts the story's agent, and the next story goes on", async () => {
  const world = makeWorld({ agent: `[ "$ORQ_US" = loja/2 ] || { echo $$ > "$HOME/pid"; sleep 600; }; ${works}` })
  const running = world.motor("--issues 1 2")
  await expect.poll(() => isRunning(world.text("pid"))).toBe(true)
  expect((await world.json("snapshot")).motor).toMatchObject({
    estado: "rodando",
    us: [{ passo: "agente", rodada: 1 }],
  })
  await world.json("us cancelar loja/1")
  expect(await running).toMatchObject({ exit: 0, entregues: ["loja/2"], puladas: ["loja/1"] })
  expect(isRunning(world.text("pid"))).toBe(false)
})

test("a killed motor shows in atencao, and motor parar ends what it left", async () => {
  const world = makeWorld({ agent: `echo $$ > "$HOME/pid"; kill -9 "$(cat "$HOME/state/motor.lock")"; exec sleep 600` })
  await world.run("motor run --issues 1")
  expect(await world.json("atencao")).toMatchObject([{ motivo: "motor_interrompido" }])
  expect(await world.json("motor parar")).toEqual({ parado: true, pid: null })
  expect([isRunning(world.text("pid")), world.statuses(), await world.json("atencao")]).toEqual([false, ["wait"], []])
})
