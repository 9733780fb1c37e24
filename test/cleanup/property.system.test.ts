import { existsSync } from "node:fs"
import { join } from "node:path"
import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { initRepo } from "../support/git.ts"
import { clean, contentsOf, story, type World } from "./world.ts"

/** What people do to a story around its merge. Each may follow any other, and git may refuse some. */
const events: Record<string, (world: World) => unknown> = {
  commit: ({ worktree }) => worktree.commit({ "late.txt": "late" }),
  revert: ({ worktree }) => worktree.git("revert", "--no-edit", "HEAD"),
  amend: ({ worktree }) => worktree.git("commit", "--amend", "--message", "Reworded"),
  reset: ({ worktree }) => worktree.git("reset", "--hard", "HEAD~1"),
  push: ({ worktree }) => worktree.git("push", "--force", "origin", "HEAD:refs/heads/TG-1"),
  detach: ({ worktree }) => worktree.git("switch", "--detach"),
  edit: ({ worktree }) => worktree.write({ "app.txt": "by hand" }),
  draft: ({ worktree }) => worktree.write({ "draft.txt": "by hand" }),
  secret: ({ worktree }) => worktree.write({ ".env": "by hand" }),
  hide: ({ worktree }) => worktree.git("update-index", "--skip-worktree", "app.txt"),
  nest: ({ worktree }) => initRepo(join(worktree.path, "notes")),
  removeWorktree: ({ repo, worktree }) => repo.git("worktree", "remove", "--force", worktree.path),
  deleteRemote: ({ repo }) => repo.origin.git("branch", "-D", "TG-1"),
  advance: ({ repo }) => repo.advance({ "feature.txt": "changed again\n" }),
}

const history = fc.record({
  merge: fc.constantFrom("merge", "squash", "fast-forward"),
  happened: fc.shuffledSubarray(Object.keys(events), { maxLength: 4 }),
  discard: fc.boolean(),
})

test("the dry run is the real run, no local commit is lost, and no edit either", { timeout: 600_000 }, async () => {
  const seen = new Set<string>()
  const property = fc.asyncProperty(history, async ({ merge, happened, discard }) => {
    const world = await story({ merge })
    const { orq, repo, worktree } = world
    for (const name of happened) {
      try {
        events[name]?.(world)
      } catch {}
    }
    if (discard) await orq.json("us cancelar 1")
    const commits = ({ git }: typeof worktree, ...refs: string[]) =>
      git("rev-list", ...refs)
        .split("\n")
        .filter(Boolean)
    const onlyLocal = commits(repo, "--all", "--not", "--remotes")
    const byHand = () =>
      Object.entries(existsSync(worktree.path) ? contentsOf(worktree.path) : {}).filter(
        ([, content]) => content === "by hand",
      )
    const edits = byHand()

    const words = discard ? "--descartar 1" : "1"
    const planned = await clean(orq, `${words} --dry-run`)
    const { items } = await clean(orq, words)
    expect(items).toEqual(
      planned.items.map((item) => (item.estado === "remover" ? { ...item, estado: "removido" } : item)),
    )
    expect(commits(repo, "--all")).toEqual(expect.arrayContaining(onlyLocal))
    if (edits.length > 0 && !existsSync(worktree.path)) await orq.json("restaurar 1")
    expect(byHand()).toEqual(edits)
    for (const { tipo, estado } of items) seen.add(`${tipo} ${estado}`)
    if (onlyLocal.length > 0 && !repo.tip("refs/heads/TG-1")) seen.add("a local commit held only by the rescue")
  })
  await fc.assert(property, { seed: Number(process.env.ORQ_TEST_SEED ?? 3), numRuns: 16, endOnFailure: true })
  expect([...seen]).toEqual(
    expect.arrayContaining(["worktree removido", "worktree preservado", "a local commit held only by the rescue"]),
  )
})
