import { existsSync, rmSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { describe, expect, test } from "vitest"
import { Git } from "../../src/adapters/git/git.ts"
import { proveContent } from "../../src/adapters/git/proof.ts"
import { Environment } from "../../src/system/settings.ts"
import { builtOnce } from "../support/built-once.ts"
import { type Checkout, type Files, gitIn, initRepo, makeRepo, type Repo, repoAt } from "../support/git.ts"
import { isolatedEnv, scratchDir } from "../support/orq.ts"
import { allButTmp, clean, contentsOf, story, url, type World, withScript } from "./world.ts"

const nested = (path: string) => initRepo(path).commit({ "unpushed.txt": "mine" })

describe("a worktree that git would remove with work in it", () => {
  const traps: Record<string, [arrange: (world: World) => unknown, says: string]> = {
    "a repository in an ignored directory": [({ worktree }) => nested(join(worktree.path, "notes/lib")), "notes/lib"],
    "a repository in a regenerable directory": [
      ({ worktree }) => nested(join(worktree.path, "node_modules/a")),
      "node_modules/a",
    ],
    "an edit in a package that was installed from git": [
      ({ repo, worktree }) => [
        worktree.git("clone", "--quiet", repo.origin.path, "node_modules/a"),
        worktree.write({ "node_modules/a/app.txt": "patched" }),
      ],
      "node_modules/a",
    ],
    "a repository in a tracked directory": [({ worktree }) => initRepo(join(worktree.path, "src")), "submódulo: src"],
    "another worktree in an ignored directory": [
      ({ repo, worktree }) => repo.addWorktree("other", join(worktree.path, "notes/wt")).write({ "app.txt": "edit" }),
      "notes/wt",
    ],
    "an edit to an assume-unchanged file": [
      ({ worktree }) => [
        worktree.git("update-index", "--assume-unchanged", 'src/a "b"\n.txt'),
        worktree.write({ 'src/a "b"\n.txt': "edit" }),
      ],
      "sem commit: src/a",
    ],
    "an edit to a skip-worktree file": [
      ({ worktree }) => [
        worktree.git("update-index", "--skip-worktree", "app.txt"),
        worktree.write({ "app.txt": "edit" }),
      ],
      "sem commit: app.txt",
    ],
    "an untracked file that the configuration hides": [
      ({ worktree }) => [
        worktree.git("config", "status.showUntrackedFiles", "no"),
        worktree.write({ "draft.txt": "mine" }),
      ],
      "draft.txt",
    ],
    "a commit on a detached HEAD": [
      ({ worktree }) => [worktree.git("switch", "--detach"), worktree.commit({ "late.txt": "mine" })],
      "HEAD destacado",
    ],
    "a paused rebase": [
      ({ worktree }) => worktree.git("-c", "sequence.editor=sed -i s/^pick/edit/", "rebase", "-i", "HEAD~1"),
      "rebase",
    ],
    "an unfinished merge with a clean tree": [
      ({ repo, worktree }) => worktree.git("merge", "--no-commit", "-s", "ours", repo.commit({ "other.txt": "x" })),
      "merge por terminar",
    ],
    "an ignored entry over 10 MiB": [
      ({ worktree }) => worktree.write({ "notes/a": new Uint8Array(10 * 2 ** 20), "notes/b": "1" }),
      "10 MiB",
    ],
    "a lock": [({ repo, worktree }) => repo.git("worktree", "lock", worktree.path), "travado"],
    "no .git file": [({ worktree }) => rmSync(join(worktree.path, ".git")), ".git"],
    "a deinitialised submodule with a commit of its own": [
      ({ worktree, repo, forge, declare }) => {
        worktree.git("-c", "protocol.file.allow=always", "submodule", "add", repo.origin.path, "lib")
        const { head } = forge.put(url, { head: worktree.commit({}) })
        declare({ aprovados: { [url]: head } })
        worktree.git("-C", "lib", "-c", "user.name=a", "-c", "user.email=a@a", "commit", "--allow-empty", "-m", "Mine")
        worktree.git("submodule", "deinit", "--force", "lib")
      },
      "submódulo",
    ],
    "a commit made after the merge": [
      ({ worktree }) => worktree.commit({ "late.txt": "mine" }),
      "não está na branch de destino",
    ],
    "later commits that cancel out": [
      ({ worktree }) => [worktree.commit({ "try.txt": "mine" }), worktree.commit({ "try.txt": null })],
      "se anulam",
    ],
    "no merged MR from its branch": [({ forge }) => forge.put(url, { sourceBranch: "other" }), "nenhuma MR mesclada"],
  }
  test.each(Object.entries(traps))("%s", async (_, [arrange, says]) => {
    const world = await story({ base: { 'src/a "b"\n.txt': "a" } })
    arrange(world)
    const before = contentsOf(world.worktree.path)
    const { exit, item } = await clean(world.orq)
    expect(item("worktree")).toMatchObject({
      estado: "preservado",
      motivo: expect.stringContaining(says),
      recuperacao: expect.any(String),
    })
    expect([exit, world.left()]).toEqual([0, allButTmp])
    expect(contentsOf(world.worktree.path)).toEqual(before)
  })

  test("the caller's directory", async () => {
    const { orq, worktree, left } = await story({ base: { "src/a.txt": "a" } })
    await clean(orq.with({}, { cwd: join(worktree.path, "src") }))
    expect(left()).toEqual(allButTmp)
  })

  test("flags on files that nobody edited, or that a sparse checkout left out, keep nothing", async () => {
    const { orq, worktree, left } = await story({ base: { "src/a.txt": "a", "docs/b.txt": "b" } })
    worktree.git("sparse-checkout", "set", "src")
    worktree.git("update-index", "--assume-unchanged", "app.txt")
    await clean(orq)
    expect(left()).toEqual([])
  })
})

describe("branches", () => {
  test("someone else's commit on the remote branch keeps only that", async () => {
    const { orq, repo, left } = await story()
    const other = repo.elsewhere()
    other.git("switch", "TG-1")
    other.commit({ "theirs.txt": "theirs" })
    other.git("push", "--quiet")
    await clean(orq)
    expect(left()).toEqual(["branch_remota", "pasta_trabalho"])
  })

  test("a branch that another checkout has is not deleted from under it", async () => {
    const { orq, repo, worktree, left } = await story()
    repo.git("worktree", "remove", worktree.path)
    repo.git("switch", "TG-1")
    await clean(orq)
    expect(left()).toEqual(["branch_local", "pasta_trabalho"])
  })

  test.each(["develop", "release"])("%s, being usual or a target, is protected", async (branch) => {
    const { orq, forge, repo, declare, head } = await story()
    const worktree = repo.addWorktree(branch)
    worktree.git("push", "--quiet", "origin", branch)
    forge.put(url, { head, sourceBranch: branch, targetBranch: branch === "release" ? branch : "main" })
    declare({ repos: [{ repo: repo.path, worktree: worktree.path, branch }] })
    expect((await clean(orq)).kinds("removido")).toEqual(["pasta_tmp"])
    expect([existsSync(worktree.path), repo.origin.tip(branch)]).toEqual([true, repo.tip(branch)])
  })

  test("a tag named like the base proves nothing", async () => {
    const { orq, repo, worktree, left } = await story()
    repo.git("tag", "origin/main", worktree.commit({ "late.txt": "mine" }))
    await clean(orq)
    expect(left()).toEqual(allButTmp)
  })

  test("a local branch behind the merged head goes, though the base has since changed its lines", async () => {
    const { orq, repo, worktree, forge, declare, left } = await story({ merge: false })
    const head = worktree.commit({ "feature.txt": "as the review suggested\n" })
    worktree.git("push", "--quiet")
    worktree.git("reset", "--hard", "HEAD~1")
    repo.merge("TG-1", "squash")
    forge.put(url, { state: "merged", head })
    declare({ aprovados: { [url]: head } })
    await clean(orq)
    expect(left()).toEqual([])
  })

  test("a local branch that the forge rebased goes by its content", async () => {
    const { orq, worktree, left } = await story()
    worktree.git("commit", "--amend", "--message", "The same change under another id")
    await clean(orq)
    expect(left()).toEqual([])
  })

  test("a remote out of reach, or a git older than 2.38, proves nothing and says why", async () => {
    const { orq, repo, left } = await story()
    const old = withScript(orq, "git", `case "$*" in *version) echo git version 2.34.1 ;; *) exec "$real" "$@" ;; esac`)
    expect((await clean(old)).item("worktree")?.motivo).toMatch(/2\.38.*2\.34\.1/)
    repo.git("remote", "set-url", "origin", join(orq.home, "nowhere"))
    expect((await clean(orq)).item("worktree")?.motivo).toContain("o remoto não pôde ser lido")
    expect(left()).toEqual(allButTmp)
  })
})

describe("the proof of content", () => {
  const lines = (changes: Record<number, string> = {}) =>
    `${Array.from({ length: 12 }, (_, line) => changes[line] ?? line).join("\n")}\n`
  const edit = { "a.txt": lines({ 1: "story" }) }
  const prove = (repo: Repo, commit: string) =>
    proveContent(repo.path, commit, repo.git("rev-parse", "main")).pipe(
      Effect.provide(Layer.provide(Git.Default, Layer.succeed(Environment, isolatedEnv(scratchDir())))),
      Effect.merge,
      Effect.runPromise,
    )
  const driven = (attribute: string, config: string[], theirs: Files) => (repo: Repo, branch: Checkout) => {
    if (config.length > 0) repo.git("config", ...config)
    repo.commit({ ".gitattributes": `a.txt ${attribute}\n`, "a.txt": lines({ 1: "base" }) })
    branch.commit(theirs)
  }
  const rows: Record<string, [(repo: Repo, branch: Checkout) => unknown, string]> = {
    merged: [(repo, branch) => repo.git("merge", "--no-ff", branch.commit(edit)), "ancestor"],
    "not merged": [(_, branch) => branch.commit(edit), "missing"],
    "squashed, then reverted": [
      (repo, branch) => [branch.commit(edit), repo.commit(edit, "Squash"), repo.commit({ "a.txt": lines() })],
      "missing",
    ],
    squashed: [(repo, branch) => [branch.commit(edit), repo.commit(edit, "Squash")], "content"],
    "squashed, then edited far away": [
      (repo, branch) => [branch.commit(edit), repo.commit({ "a.txt": lines({ 1: "story", 10: "x" }) })],
      "content",
    ],
    "squashed, then edited next to it": [
      (repo, branch) => [branch.commit(edit), repo.commit({ "a.txt": lines({ 1: "story", 2: "x" }) })],
      "conflict",
    ],
    "a binary conflict": [
      (repo, branch) => [branch.commit({ "b.dat": "\0story" }), repo.commit({ "b.dat": "\0base" })],
      "conflict",
    ],
    "commits that cancel out": [
      (_, branch) => [branch.commit({ "c.txt": "c" }), branch.commit({ "c.txt": null })],
      "empty",
    ],
    "an `ours` driver": [driven("merge=ours", ["merge.ours.driver", "true"], edit), "conflict"],
    "a driver with = in its name": [driven("merge=a=b", ["merge.a=b.driver", "true"], edit), "conflict"],
    "the built-in union driver": [driven("merge=union", [], { "a.txt": lines().replace("1\n", "") }), "conflict"],
    "unrelated histories": [
      (_, branch) => [branch.git("switch", "--orphan", "alone"), branch.commit(edit)],
      "unrelated",
    ],
  }
  test.each(Object.entries(rows))("%s", async (_, [arrange, proof]) => {
    const dir = scratchDir()
    builtOnce("proof", dir, () =>
      makeRepo({ dir, files: { "a.txt": lines(), "b.dat": "\0start" } }).addWorktree("story"),
    )
    const [repo, branch] = [repoAt(dir), gitIn(join(dir, "app.story"))]
    arrange(repo, branch)
    expect(await prove(repo, branch.git("rev-parse", "HEAD"))).toBe(proof)
  })

  test("an unknown commit is a failure", async () => {
    expect(await prove(makeRepo(), "1".repeat(40))).toMatchObject({ _tag: "SourceFailure" })
  })
})
