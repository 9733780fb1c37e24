import { expect, test } from "vitest"
import { startSimulator } from "../support/herdr/index.ts"
import { started } from "../support/orq.ts"
import { makeNight, waitsFor } from "./world.ts"

/** Stories 10, 11, 12… share the one line of `1.txt`, and each adds its number to it. */
const agent = `
file="\${n%?}.txt"
case "$ORQ_CAUSA" in
  inicial) line=$(cat "$file" 2>/dev/null); echo $line $n > "$file" ;;
  conflito) line=$(grep -v '^[<=>]' "$file" | sort); echo $line > "$file" ;;
  *) echo "$ORQ_CAUSA" > "$n-later.txt" ;;
esac`

const chains = (...families: number[]) =>
  [
    families.flatMap((family) => [`${family}0`, `${family}1`]).join(),
    families.map((family) => `--depende ${family}1:${family}0`).join(" "),
  ] as const

const long = { timeout: 240_000 }

// On GitLab, whose rebase also replaces the head of the merged MR.
test("a child follows its parent however that ends", long, async () => {
  const night = await makeNight({ forge: "gitlab", agent, project: { reagir: [] } })
  const { forge, url, mr, mrsOf } = night
  await night.wave(...chains(1, 2, 3, 4, 5))
  expect(await night.motor("--onda 1")).toMatchObject({ exit: 0, entregues: { length: 10 } })

  night.repo.advance({ "README.md": "The base moves on.\n" })
  forge.merge(url(10), { method: "rebase" })
  forge.merge(url(20), { method: "merge", deleteBranch: true })
  // Merged into its parent by mistake: before the parent's own merge, and after it.
  forge.merge(url(31), { method: "merge" })
  forge.merge(url(40), { method: "squash" })
  forge.merge(url(41), { method: "squash" })
  forge.put(url(50), { state: "closed" })
  expect(await night.motor("--onda 1")).toMatchObject({ exit: 1, falhas: [{ us: "loja/51" }] })

  expect(mrsOf(41).map(({ state }) => state)).toEqual(["merged", "open"])
  for (const ref of [11, 21, 41]) {
    expect(mr(ref)).toMatchObject({ targetBranch: "main", conflict: false })
    expect(forge.diff(url(ref))).toEqual([`${Math.floor(ref / 10)}.txt`])
  }
  expect(await night.json("relatorio")).toMatchObject({
    ordem_de_merge: ["loja/11", "loja/21", "loja/30", "loja/41"],
    falhas: [{ us: "loja/50", motivo: expect.stringContaining("fechada sem merge") }],
    aguardando: [{ us: "loja/51", motivo: expect.stringContaining("loja/50") }],
  })
  expect(await night.fails("limpar loja/31")).toMatchObject({ exit: 4 })

  for (const ref of [11, 21, 30, 41]) forge.merge(url(ref))
  await night.json("pend resolver loja/51#P1 --resposta", ["Entregue tudo nesta."])
  expect(await night.motor("--onda 1")).toMatchObject({ exit: 0, entregues: ["loja/51"] })
  expect(night.text("brief-51")).toContain("Entregue tudo nesta.")
  forge.merge(url(51))

  for (const family of [1, 2, 3, 4, 5]) expect(night.show("main", `${family}.txt`)).toBe(`${family}0 ${family}1`)
  expect(mrsOf(31)).toHaveLength(1)
  expect(night.turns().filter((turn) => !turn.endsWith("inicial"))).toEqual(["51 pedido"])
  for (const ref of [30, 31, 41]) await night.json(`limpar loja/${ref}`)
  expect(night.remoteBranches().filter((name) => /-(3.|41)$/.test(name))).toEqual([])
})

test("a parent that is merged and deleted while its child is being written is not the child's target", async () => {
  const night = await makeNight({ forge: "github", agent: `[ $n = 11 ] && ${waitsFor("go")}\n${agent}` })
  await night.wave(...chains(1))
  const running = night.motor("--onda 1")
  await expect.poll(night.turns).toContain("11 inicial")
  night.forge.merge(night.url(10), { deleteBranch: true })
  night.touch("go")
  expect(await running).toMatchObject({ exit: 0 })
  expect(night.mr(11)).toMatchObject({ targetBranch: "main", draft: false, conflict: false })
  expect(night.turns()).toHaveLength(2)
})

test("a parent that was rebased, or whose merge is not yet known, costs its child no turn", long, async () => {
  const night = await makeNight({ forge: "github", agent })
  await night.wave("10,11,20,21,30", "--depende 11:10 --depende 21:20+30")
  await night.motor("--onda 1")
  night.forge.merge(night.url(30))
  night.repo.merge("orq/loja-20", "squash")
  const { git, path } = night.repo.elsewhere()
  git("cherry-pick", "origin/orq/loja-10")
  night.repo.origin.git("fetch", path, "+HEAD:refs/heads/orq/loja-10")

  expect(await night.motor("--onda 1")).toMatchObject({ exit: 0 })
  expect(night.turns()).toHaveLength(5)
  expect(night.mr(11)).toMatchObject({ targetBranch: "orq/loja-10", conflict: false })
  expect([night.show(11, "1.txt"), night.forge.diff(night.url(11))]).toEqual(["10 11", ["1.txt"]])
  expect([night.show(21, "2.txt"), night.forge.diff(night.url(21))]).toEqual(["20 21", ["2.txt"]])
})

test("a conflict that a turn leaves unresolved is not paid for again", async () => {
  const night = await makeNight({ agent: `[ "$ORQ_CAUSA" = conflito ] && exit\n${agent}` })
  await night.wave("10,11,12", "--depende 12:10+11")
  expect(await night.motor("--onda 1")).toMatchObject({ falhas: [{ motivo: expect.stringContaining("1.txt") }] })
  await night.motor("--onda 1")
  expect(night.turns()).toEqual(["10 inicial", "11 inicial", "12 conflito"])
})

test("a child keeps the code of a parent that is said to be merged, but that the base lacks", async () => {
  const night = await makeNight({ agent })
  await night.wave(...chains(1))
  await night.motor("--onda 1")
  night.repo.advance({ "README.md": "The base moves on.\n" })
  await night.json("entrega confirmar loja/10")
  await night.motor("--onda 1")
  expect([night.show(11, "README.md"), night.show(11, "1.txt"), night.turns().length]).toEqual([
    "The base moves on.",
    "10 11",
    2,
  ])
})

test("dependencies that conflict cost a turn, and those that must be merged first are waited for", async () => {
  const night = await makeNight({ agent })
  await night.wave("10,11,12", "--depende 12:10 --depende 12:11")
  expect(await night.motor("--onda 1")).toMatchObject({ exit: 0, entregues: { length: 3 } })
  expect(night.turns()).toEqual(["10 inicial", "11 inicial", "12 conflito", "12 inicial"])
  expect(night.show(12, "1.txt")).toBe("10 11 12")
  expect(night.repo.origin.git("branch", "--merged", "orq/loja-12").match(/loja-1./g)).toHaveLength(3)

  await night.wave("20,21", "--depende 21:20 --esperar-merge")
  expect(await night.motor("--onda 2")).toMatchObject({
    entregues: ["loja/20"],
    motivos_das_puladas: [{ us: "loja/21", motivo: "aguarda o merge de loja/20" }],
  })
  night.repo.merge("orq/loja-20", "squash")
  expect(await night.motor("--onda 2")).toMatchObject({ entregues: ["loja/21"] })
  expect(night.show(21, "2.txt")).toBe("20 21")
})

test.each(["gitlab", undefined] as const)(
  "a dispatched story starts from its dependencies' code (forge: %s)",
  long,
  async (forge) => {
    const herdr = await started(startSimulator())
    await herdr.createWorkspace("loja")
    const night = await makeNight({ forge, agent, env: { ...herdr.env, ORQ_COORD: "" } })
    await night.wave("10,11,12,13,20,21", "--depende 12:10 --depende 13:10 --depende 13:11 --depende 21:20", "ana")
    await night.motor("--issues 10 11 20")
    if (forge) night.forge.put(night.url(20), { state: "closed" })
    else await night.json("entrega fechar loja/20")
    for (const ref of [12, 13, 21]) {
      night.describe(ref, `Story ${ref}`)
      await night.json(`us despachar loja/${ref}`)
    }

    expect(night.text("work/loja/worktrees/TG-12/1.txt")).toBe("10\n")
    expect(night.text("work/loja/TG-12/brief.md")).toContain("alvo orq/loja-10")
    expect(night.text("work/loja/worktrees/TG-13/1.txt")).toMatch(/<<<<<<<.*10.*11.*>>>>>>>/s)
    expect(night.text("work/loja/TG-13/brief.md")).toMatch(/conclua o merge.*1\.txt.*como draft/s)
    expect(night.text("work/loja/TG-21/brief.md")).toContain("loja/20, da qual esta US depende, foi descartada")
  },
)
