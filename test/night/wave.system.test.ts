import { existsSync, readdirSync } from "node:fs"
import { expect, onTestFinished, test } from "vitest"
import { isRunning } from "../motor/world.ts"
import { realClients } from "../support/forge/index.ts"
import { concludes, makeNight, type Night, waveOfEight } from "./world.ts"

/** Every child rewrites a line that its parent wrote, which is what a plain merge after a squash cannot take. */
const agent = `
case "$n $ORQ_CAUSA" in
  "1 inicial") echo 1 > chain.txt ;;
  [23]" inicial") echo "$(cat chain.txt) $n" > chain.txt ;;
  "4 inicial") printf 'left\\n-\\n-\\n-\\nright\\n' > diamond.txt ;;
  "5 inicial") sed -i 's/left/left 5/' diamond.txt ;;
  "6 inicial") sed -i 's/right/right 6/' diamond.txt ;;
  "7 inicial") sed -i 's/[56]$/& 7/' diamond.txt ;;
esac
echo "$ORQ_CAUSA" >> "us-$n.txt"
${concludes()}`

const refs = [1, 2, 3, 4, 5, 6, 7, 8]
const parents: Record<number, number[]> = { 2: [1], 3: [2], 5: [4], 6: [4], 7: [5, 6] }
const slowly = { interval: 200, timeout: 120_000 }

const motorView = (night: Night) =>
  night.sql(`SELECT ref, fatos ->> 'pais' AS parents FROM ext_progresso
    WHERE fatos ->> 'head_anunciado' = fatos ->> 'head' AND ref NOT IN (SELECT ref FROM ext_reivindicacao)`)

/** Starts the night in the background, and gives the motor's pid once all eight are delivered. */
async function deliver(night: Night) {
  await night.wave(...waveOfEight, "ana")
  const { pid } = await night.with({ ORQ_PROJETOS: "projetos.yaml" }).json("motor run --onda 1 --acompanhar --detach")
  onTestFinished(() => void (isRunning(pid) && process.kill(Number(pid), "SIGKILL")))
  await expect.poll(night.statuses, slowly).toEqual(Array(8).fill("done"))
  await night.daemon()
  return pid
}

/** Merges each story as soon as the motor has taken it off its merged parents. */
async function mergeInOrder(night: Night, merge: (ref: number) => unknown) {
  const order = (await night.json("relatorio")).ordem_de_merge.map((key: string) => Number(key.split("/")[1]))
  expect(order.toSorted()).toEqual(refs)
  for (const ref of order) {
    await expect.poll(() => motorView(night), slowly).toContainEqual({ ref, parents: "{}" })
    await merge(ref)
    await night.json("atualizar --fonte mr --forcar")
  }
}

async function expectAllLanded(night: Night, pid: string) {
  const { repo } = night
  await expect.poll(() => night.events("onda.encerrar"), slowly).toHaveLength(1)
  await expect.poll(() => isRunning(pid), slowly).toBe(false)
  expect(night.show("main", "chain.txt")).toBe("1 2 3")
  expect(night.show("main", "diamond.txt")).toBe("left 5 7\n-\n-\n-\nright 6 7")
  for (const ref of refs) expect(repo.origin.git("log", "--format=%h", "main", "--", `us-${ref}.txt`)).toMatch(/^\w+$/)
  expect(repo.origin.git("rev-list", "--count", "main")).toBe("9")

  await expect.poll(night.remoteBranches, slowly).toEqual(["main"])
  expect(repo.git("for-each-ref", "--format=%(refname)", "refs/heads", "refs/replace")).toBe("refs/heads/main")
  expect(repo.git("worktree", "list").split("\n")).toHaveLength(1)
  const worktrees = night.file("work/loja/worktrees")
  expect(existsSync(worktrees) ? readdirSync(worktrees) : []).toEqual([])
  expect([night.questions(), night.claims()]).toEqual([[], []])

  const report = await night.json("relatorio")
  expect(report).toMatchObject({
    ordem_de_merge: [],
    falhas: [],
    aguardando: [],
    custo_usd: night.turns().length * 0.25,
  })
  expect(report.entregues.map(({ estado }) => estado)).toEqual(Array(8).fill("mesclada"))
}

test.each(["github", "gitlab"] as const)(
  "a wave of eight on %s, from one command to the last merge",
  { timeout: 300_000 },
  async (kind) => {
    const night = await makeNight({ forge: kind, clients: realClients ? "real" : "stand-in", agent })
    const { forge, url, mr } = night
    const pid = await deliver(night)

    expect(forge.list()).toHaveLength(8)
    for (const ref of refs.filter((each) => each !== 7)) {
      expect(mr(ref)).toMatchObject({ targetBranch: parents[ref] ? `orq/loja-${parents[ref]}` : "main", draft: false })
      expect(forge.diff(url(ref)).filter((path) => path.startsWith("us-"))).toEqual([`us-${ref}.txt`])
    }
    expect(mr(7)).toMatchObject({ targetBranch: "main", draft: true })
    expect((await night.json("relatorio")).entregues).toContainEqual(
      expect.objectContaining({
        us: "loja/7",
        url: url(7),
        resumo: "Fiz 7 por inicial.",
        depois_de: ["loja/5", "loja/6"],
      }),
    )

    const thread = forge.comment(url(1), { body: "Trate o frete grátis.", path: "chain.txt" })
    forge.failPipeline(url(8), { log: "expected 2, got 3\n" })
    await night.json("atualizar --fonte mr --forcar")
    await expect.poll(() => night.show(3, "us-1.txt"), slowly).toBe("inicial\nrevisao")
    await expect.poll(() => night.show(8, "us-8.txt"), slowly).toBe("inicial\nci")
    expect(night.text("brief-1")).toContain("Trate o frete grátis.")
    expect(night.text("brief-8")).toContain("expected 2, got 3")
    expect(forge.diff(url(3))).toEqual(["chain.txt", "us-3.txt"])

    await mergeInOrder(night, (ref) => {
      expect(mr(ref).targetBranch).toBe("main")
      forge.merge(url(ref), { method: "squash" })
    })
    await expectAllLanded(night, pid)
    expect(forge.list().map(({ state }) => state)).toEqual(Array(8).fill("merged"))
    expect(forge.replies(url(1))).toEqual([{ thread, body: expect.stringContaining("Fiz 1 por revisao.") }])
    expect(night.turns()).toEqual([...refs.map((ref) => `${ref} inicial`), "1 revisao", "8 ci"].sort())
  },
)

test("a wave of eight as branches, from one command to the last merge", { timeout: 300_000 }, async () => {
  const night = await makeNight({ agent })
  const pid = await deliver(night)
  expect(night.repo.origin.git("diff", "--name-only", "orq/loja-2...orq/loja-3")).toBe("chain.txt\nus-3.txt")

  await night.json("us refazer loja/1", ["Trate o frete grátis."])
  await expect.poll(() => night.show(3, "us-1.txt"), slowly).toBe("inicial\npedido")
  await mergeInOrder(night, (ref) => night.repo.merge(`orq/loja-${ref}`, "squash"))
  await expectAllLanded(night, pid)
  expect(night.turns()).toEqual([...refs.map((ref) => `${ref} inicial`), "1 pedido"].sort())
})
