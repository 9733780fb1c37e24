import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { describe, expect, test } from "vitest"
import { write } from "../../src/store/db/database.ts"
import { takeClaim } from "../../src/store/motor/claims.ts"
import { getStory } from "../../src/store/waves/stories.ts"
import { initRepo, writeFiles } from "../support/git.ts"
import { servicesFor } from "../support/in-process.ts"
import { allButTmp, clean, conditions, contentsOf, events, everything, story, url } from "./world.ts"

const large = new Uint8Array(10 * 2 ** 20 + 1)

describe("restaurar", () => {
  test("brings back the branch, the worktree, its ignored files and the work folder", async () => {
    const { orq, repo, worktree, workFolder, head, left } = await story()
    worktree.write({ ".env": "SECRET=1\n", "notes/ação/ideia.md": "mine", "full.bin": new Uint8Array(10 * 2 ** 20) })
    chmodSync(join(worktree.path, ".env"), 0o640)
    symlinkSync("../.env", join(worktree.path, "notes/link"))
    const before = [contentsOf(worktree.path), contentsOf(workFolder)]
    worktree.write({ "node_modules/big": large })
    await clean(orq)
    expect(left()).toEqual([])
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")

    const held = await orq.json("restaurar 1 --list")
    expect(held.map(({ tipo }: { tipo: string }) => tipo).sort()).toEqual(everything.toSorted())
    for (const { pasta, ref_git, guardado_em, expira_em } of held) {
      if (pasta) expect(statSync(pasta).mode & 0o777).toBe(0o700)
      else expect([ref_git, repo.tip(ref_git)]).toEqual([expect.stringMatching(/^refs\/orq\/resgate\//), head])
      expect(Date.parse(expira_em) - Date.parse(guardado_em)).toBe(14 * 86_400_000)
    }

    await orq.json("restaurar 1")
    expect([contentsOf(worktree.path), contentsOf(workFolder)]).toEqual(before)
    expect([worktree.git("status", "--short", "--branch"), worktree.tip("HEAD")]).toEqual(["## TG-1", head])
    expect(statSync(join(worktree.path, ".env")).mode & 0o777).toBe(0o640)
    expect(left()).toEqual(["worktree", "branch_local", "pasta_tmp", "pasta_trabalho"])
    expect(new Set((await orq.json("restaurar 1")).itens.map(({ estado }: { estado: string }) => estado))).toEqual(
      new Set(["presente"]),
    )
  })

  test("overwrites nothing that was made since", async () => {
    const { orq, repo, worktree, workFolder } = await story()
    worktree.write({ ".env": "old", "notes/a": "old" })
    await clean(orq)
    const tip = repo.addWorktree("TG-1").commit({ "new.txt": "new" })
    worktree.write({ ".env": "new" })
    symlinkSync(join(orq.home, "app"), join(worktree.path, "notes"))
    writeFiles(workFolder, { "plano.md": "new" })
    const { itens } = await orq.json("restaurar 1")
    expect(itens.map(({ estado }: { estado: string }) => estado)).toEqual([
      "mantido",
      "mantido",
      "mantido",
      "restaurado",
      "mantido",
    ])
    expect([repo.tip("TG-1"), contentsOf(worktree.path)[".env"], contentsOf(workFolder)["plano.md"]]).toEqual([
      tip,
      "new",
      "new",
    ])
    expect(existsSync(join(repo.path, "a"))).toBe(false)
  })

  test("brings back a rescue as release 1.0.0 made it, with no manifest and no git directory", async () => {
    const { orq, worktree } = await story({ base: { "gone.txt": "x" } })
    await orq.json("us cancelar 1")
    worktree.write({ "app.txt": "staged", "gone.txt": null, ".env": "mine" })
    worktree.git("add", "app.txt")
    const state = () => [contentsOf(worktree.path), worktree.git("status", "--short")]
    const before = state()
    await clean(orq, "--descartar 1")
    const held = join(orq.stateDir, "resgates/loja/TG-1")
    for (const name of readdirSync(held)) if (name.includes(".")) rmSync(join(held, name), { recursive: true })
    orq.sql("UPDATE ext_resgate SET conteudo = json_remove(conteudo, '$.mesclado')")
    await orq.json("restaurar 1")
    expect(state()).toEqual(before)
  })

  test("says so when nothing is held, or the repository is gone", async () => {
    const { orq, repo, workFolder } = await story()
    expect(await orq.fails("restaurar 1")).toMatchObject({ exit: 5, code: "nao_encontrado" })
    await clean(orq)
    rmSync(repo.path, { recursive: true })
    expect(await orq.fails("restaurar 1")).toMatchObject({ exit: 1, code: "restauracao_falhou" })
    expect(contentsOf(workFolder)["plano.md"]).toBe("the plan\n")
  })
})

describe("the rescue", () => {
  test("if it fails, nothing is removed", async () => {
    const { orq, left } = await story()
    writeFiles(orq.stateDir, { resgates: "not a folder" })
    expect(await clean(orq)).toMatchObject({
      exit: 1,
      error: { code: "limpeza_falhou", cause: expect.stringContaining("o resgate falhou") },
    })
    expect([left(), conditions(orq)]).toMatchObject([everything, [{ motivo: "limpeza_falhou" }]])
    writeFiles(orq.stateDir, { resgates: null })
    await clean(orq)
    expect([left(), conditions(orq)]).toEqual([[], []])
  })

  test("a second run adds to the first, and the newest comes back", async () => {
    const { orq, worktree } = await story()
    worktree.write({ ".env": "first" })
    await clean(orq)
    await orq.json("restaurar 1")
    worktree.write({ ".env": "second" })
    await clean(orq)
    const copies = Object.entries(contentsOf(join(orq.stateDir, "resgates"))).filter(([path]) => path.endsWith(".env"))
    expect(copies.map(([, content]) => content).sort()).toEqual(["first", "second"])
    await orq.json("restaurar 1")
    expect(readFileSync(join(worktree.path, ".env"), "utf8")).toBe("second")
  })

  test("retries hold an unchanged thing once, and again if its ref was deleted", async () => {
    const { orq, repo } = await story()
    repo.origin.git("config", "receive.denyDeletes", "true")
    await clean(orq)
    const held = await orq.json("restaurar --list")
    expect((await clean(orq)).item("branch_remota")).toMatchObject({
      motivo: expect.stringContaining("remote rejected"),
      recuperacao: expect.stringContaining("push origin --delete TG-1"),
    })
    expect(await orq.json("restaurar --list")).toHaveLength(held.length)
    for (const { ref_git } of held) if (ref_git) repo.git("update-ref", "-d", ref_git)
    await clean(orq)
    expect(repo.git("for-each-ref", "refs/orq")).not.toBe("")
  })

  test("ORQ_REGENERAVEIS adds names and takes them out", async () => {
    const { orq, worktree, left } = await story()
    worktree.write({ "model.bin": large, "node_modules/patched.js": "mine" })
    await clean(orq.with({ ORQ_REGENERAVEIS: "model.bin, -node_modules" }))
    expect(left()).toEqual([])
    await orq.json("restaurar 1")
    expect(["model.bin", "node_modules/patched.js"].map((path) => existsSync(join(worktree.path, path)))).toEqual([
      false,
      true,
    ])
  })
})

describe("limpar --descartar", () => {
  test("cleans a cancelled story with no MR, and all of its work comes back", async () => {
    const { orq, repo, worktree, left } = await story({
      merge: false,
      base: { "gone.txt": "x", "local.cfg": "x", "dir/a": "x" },
    })
    orq.sql("DELETE FROM mr")
    const tip = worktree.commit({ "unpushed.txt": "mine" })
    worktree.write({ "app.txt": "staged" })
    worktree.git("add", "app.txt")
    worktree.git("update-index", "--skip-worktree", "local.cfg")
    rmSync(join(worktree.path, "dir"), { recursive: true })
    worktree.write({
      "app.txt": "edited again",
      "gone.txt": null,
      "new/draft.txt": "mine",
      ".env": "1",
      "local.cfg": "hidden",
      dir: "now a file",
    })
    const before = contentsOf(worktree.path)

    expect((await clean(orq, "--descartar 1")).error.recovery).toContain("orq us cancelar loja/1")
    await orq.json("us cancelar 1")
    expect((await clean(orq)).error.recovery).toContain("orq limpar --descartar loja/1")
    expect((await clean(orq, "--descartar 1")).report.completa).toBe(true)
    expect(left()).toEqual([])
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")

    await orq.json("restaurar 1")
    expect([contentsOf(worktree.path), worktree.tip("HEAD"), worktree.git("show", ":app.txt")]).toEqual([
      before,
      tip,
      "staged",
    ])
    expect(events(orq, "resgate.")).toMatchObject([{ evento: "resgate.restaurar" }])
  })

  test("keeps a nested repository, and the remote branch of an open MR", async () => {
    const { orq, forge, worktree, left } = await story({ merge: false })
    await orq.json("us cancelar 1")
    initRepo(join(worktree.path, "lib"))
    await clean(orq, "--descartar 1")
    expect(left()).toEqual(allButTmp)
    rmSync(join(worktree.path, "lib"), { recursive: true })
    await clean(orq, "--descartar 1")
    expect(left()).toEqual(["branch_remota", "pasta_trabalho"])
    forge.put(url, { state: "closed" })
    await clean(orq, "--descartar 1")
    expect(left()).toEqual([])
  })

  test("keeps a worktree with a file that it could not copy", async () => {
    const { orq, worktree, left } = await story()
    await orq.json("us cancelar 1")
    writeFileSync(Buffer.from(join(worktree.path, "ação.txt"), "latin1"), "mine")
    expect((await clean(orq, "--descartar 1")).item("worktree")?.motivo).toContain("UTF-8")
    expect(left()).toEqual(allButTmp)
  })

  test("like any cleanup, refuses a story whose claim is alive", async () => {
    const { orq, left } = await story()
    await orq.json("us cancelar 1")
    const claim = Effect.flatMap(getStory({ project: "loja", ref: 1 }), (claimed) => takeClaim(claimed, "motor"))
    await Effect.runPromise(Effect.provide(write(claim), servicesFor(orq.env)))
    for (const words of ["1", "--descartar 1"])
      expect((await clean(orq, words)).report.recusa).toContain("reivindicação viva")
    expect(left()).toEqual(everything)
    orq.sql("UPDATE ext_reivindicacao SET processo = NULL")
    await clean(orq, "--descartar 1")
    expect(left()).toEqual([])
  })
})
