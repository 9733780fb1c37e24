import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { describe, expect, test } from "vitest"
import { Git } from "../../src/adapters/git/git.ts"
import { bringsOnly } from "../../src/adapters/git/rewritten-head.ts"
import { Environment } from "../../src/system/settings.ts"
import { builtOnce } from "../support/built-once.ts"
import { type Checkout, gitIn, initRepo } from "../support/git.ts"
import { isolatedEnv, scratchDir } from "../support/orq.ts"
import { clean, everything, story, url } from "./world.ts"

/** On `story`, two approved commits to one file. `child` grew from them, and `main` has moved on. */
function history() {
  const dir = scratchDir()
  const commits = builtOnce("approval", dir, () => {
    const { git, commit } = initRepo(join(dir, "app"))
    commit({ "app.txt": "app" })
    git("switch", "--create", "story")
    commit({ "story.txt": "draft" })
    const approved = commit({ "story.txt": "final" })
    git("switch", "--create", "child")
    const child = commit({ "story.txt": "final, and more" })
    git("switch", "main")
    commit({ "other.txt": "other" })
    git("switch", "story")
    return { approved, child }
  })
  return { repo: gitIn(join(dir, "app")), ...commits }
}

const steps = {
  rebase: ({ git }: Checkout) => git("rebase", "main"),
  update: ({ git }: Checkout) => git("merge", "--no-edit", "main"),
  child: ({ git, commit }: Checkout) => [git("merge", "--squash", "child"), commit({})],
  push: ({ commit }: Checkout) => commit({ "theirs.txt": "nobody approved this" }),
  drop: ({ git }: Checkout) => git("reset", "--hard", "HEAD~1"),
}

describe("a merged head that is not the approved one", () => {
  test.each([
    ["rebase", "--ff-only", true],
    ["rebase", "--no-ff", true],
    ["update", "--squash", true],
    ["child", "--no-ff", true],
    ["child rebase", "--squash", true],
    ["rebase push", "--ff-only", false],
    ["push update", "--no-ff", false],
    ["push child", "--squash", false],
    ["drop rebase", "--ff-only", false],
  ])("after %s, merged with %s, brings only what was approved: %s", async (names, flag, expected) => {
    const { repo, approved, child } = history()
    for (const name of names.split(" ")) steps[name](repo)
    const head = repo.git("rev-parse", "HEAD")
    repo.git("switch", "main")
    repo.git("merge", "--no-edit", flag, "story")
    if (flag === "--squash") repo.commit({})
    const target = repo.commit({ "story.txt": "edited since" })

    const proof = bringsOnly(repo.path, { head, target, approved, stacked: names.includes("child") ? [child] : [] })
    const git = Layer.provide(Git.Default, Layer.succeed(Environment, isolatedEnv(scratchDir())))
    expect(await Effect.runPromise(Effect.provide(proof, git))).toBe(expected)
  })

  test("is cleaned after the forge's rebase, though the target has since changed its lines", async () => {
    const { orq, forge, repo, left } = await story({ merge: false })
    repo.advance({ "other.txt": "other" })
    const server = repo.elsewhere()
    server.git("cherry-pick", "origin/TG-1")
    server.git("push", "--quiet", "origin", "main", "+main:TG-1")
    forge.put(url, { state: "merged", head: server.git("rev-parse", "HEAD") })
    repo.advance({ "feature.txt": "edited since\n" })
    await clean(orq)
    expect(left()).toEqual([])
  })

  test("is cleaned with a story squashed into it only if the motor delivered that one", async () => {
    const { orq, forge, repo, left } = await story({ merge: false })
    const server = repo.elsewhere()
    server.git("switch", "--create", "TG-2", "origin/TG-1")
    const child = server.commit({ "child.txt": "child" })
    server.git("switch", "TG-1")
    const head = server.commit({ "child.txt": "child" }, "Squash TG-2")
    server.git("push", "--quiet", "origin", "TG-1", "TG-2")
    server.git("switch", "main")
    repo.merge("TG-1", "squash")
    const childUrl = url.replace(/1$/, "2")
    forge.put(url, { state: "merged", head })
    forge.put(childUrl, { state: "merged", head: child, sourceBranch: "TG-2", targetBranch: "TG-1" })
    await orq.json("onda adicionar 1 2")
    await orq.json(`mr add 2 ${childUrl}`)
    await orq.json("atualizar --fonte mr")
    expect([(await clean(orq)).report.recusa, left()]).toEqual([expect.stringContaining("o aprovado é"), everything])

    orq.sql(
      `INSERT INTO ext_entrega (projeto, ref, repo, remoto, branch, base, head, estado, entregue_em, desde)
       VALUES ('loja', 2, ?, 'origin', 'TG-2', 'main', ?, 'pronta', '2026-01-01T00:00:00Z', '2026-01-01T00:00:00Z')`,
      repo.path,
      child,
    )
    await clean(orq)
    expect(left()).toEqual([])
  })
})
