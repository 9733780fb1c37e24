import { once } from "node:events"
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { describe, expect, it, onTestFinished } from "vitest"
import { deleteRemoteBranch, fetchAllBranches } from "../../src/adapters/git/branch-removal.ts"
import { commitTree } from "../../src/adapters/git/commits.ts"
import { Git } from "../../src/adapters/git/git.ts"
import { takeBackHooksPath } from "../../src/adapters/git/hooks-path.ts"
import { remoteTips } from "../../src/adapters/git/landing.ts"
import { pushHead } from "../../src/adapters/git/push.ts"
import type { GitCall } from "../../src/adapters/git/run-in-checkout.ts"
import { addWorktree, fetchBase } from "../../src/adapters/git/story-checkout.ts"
import { readFiles } from "../../src/adapters/git/trees.ts"
import { Environment, type Variables } from "../../src/system/settings.ts"
import { makeRepo, writeFiles } from "../support/git.ts"
import { scratchDir } from "../support/orq.ts"

const run = <A>(call: GitCall<A>, env: Variables = {}) =>
  call.pipe(
    Effect.merge,
    Effect.provide(Git.Default),
    Effect.provideService(Environment, { HOME: scratchDir(), PATH: process.env.PATH, ...env }),
    Effect.runPromise,
  )

const checkoutAt = (path: string) => ({
  repo: path,
  worktree: path,
  remote: "origin",
  base: "main",
  branch: "orq/loja-1",
})

it("reads a worktree whose `.git` is relative, as worktree.useRelativePaths makes it, through a linked folder", async () => {
  const dir = scratchDir()
  const repo = makeRepo({ dir })
  repo.git("worktree", "add", "--quiet", join(dir, "work/TG-1"))
  writeFileSync(join(dir, "work/TG-1/.git"), "gitdir: ../../app/.git/worktrees/TG-1\n")
  const link = join(scratchDir(), "link")
  symlinkSync(join(dir, "work"), link)
  expect(await run(readFiles(join(link, "TG-1")))).toMatchObject({ all: repo.git("rev-parse", "HEAD^{tree}") })
})

it("opens no password dialog, whichever call meets a remote that wants a login", async () => {
  const server = createServer((_, response) => response.writeHead(401, { "www-authenticate": "Basic" }).end())
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void server.close())
  const repo = makeRepo()
  repo.git("remote", "set-url", "origin", `http://127.0.0.1:${(server.address() as AddressInfo).port}/app.git`)
  const dialog = join(scratchDir(), "askpass")
  writeFileSync(dialog, '#!/bin/sh\n: > "$0.opened"\nexit 1\n', { mode: 0o755 })

  const checkout = checkoutAt(repo.path)
  const calls: ReadonlyArray<GitCall<unknown>> = [
    fetchBase(checkout),
    pushHead(checkout, "HEAD", {}),
    remoteTips(repo.path, "origin"),
    fetchAllBranches(repo.path, "origin"),
  ]
  for (const call of calls) {
    expect(await run(call, { SSH_ASKPASS: dialog })).toMatchObject({
      class: "indisponivel",
      message: expect.stringContaining("terminal prompts disabled"),
    })
  }
  expect(existsSync(`${dialog}.opened`)).toBe(false)
})

it("never takes a plain folder for the repository that encloses it", async () => {
  const outer = makeRepo()
  const folder = join(outer.path, "loja")
  mkdirSync(folder)
  outer.write({ "notes.txt": "not the story's" })
  const [toFolder, toClone] = [join(scratchDir(), "link"), join(scratchDir(), "link")]
  symlinkSync(folder, toFolder)
  symlinkSync(outer.path, toClone)

  const refusal = { message: expect.stringContaining("not a git repository") }
  for (const path of [folder, toFolder]) {
    expect(await run(fetchBase(checkoutAt(path)))).toMatchObject({ ...refusal, class: "indisponivel" })
    expect(await run(commitTree(path, { tree: "HEAD", message: "x", env: {} }))).toMatchObject(refusal)
  }
  expect(outer.git("status", "--porcelain")).toBe("?? notes.txt")
  expect(await run(fetchBase(checkoutAt(toClone)))).toBeUndefined()
})

it("takes back a setting for hooks only if the clone lacks its folder", async () => {
  const repo = makeRepo({ files: { ".githooks/pre-commit": "" } })
  const after = async (folder: string) => {
    repo.git("config", "core.hooksPath", folder)
    await run(takeBackHooksPath(repo.path, undefined))
    return repo.git("config", "--default=unset", "--get", "core.hooksPath")
  }
  expect([await after(".husky/_"), await after(".githooks")]).toEqual(["unset", ".githooks"])
})

describe("a reviewer's commit on the story's branch", () => {
  function reviewed() {
    const repo = makeRepo()
    const delivered = repo.tip("HEAD")
    const theirs = repo.elsewhere().commit({ "review.txt": "theirs" })
    repo.elsewhere().git("push", "--quiet", "origin", "HEAD:refs/heads/orq/loja-1")
    repo.git("fetch", "--quiet")
    return { repo, delivered, theirs }
  }

  it("is not pushed over, even once the clone has seen it", async () => {
    const { repo, theirs } = reviewed()
    const pushed = await run(pushHead(checkoutAt(repo.path), repo.commit({ "work.txt": "ours" }), {}))
    expect([pushed, repo.origin.tip("orq/loja-1")]).toEqual(["behind", theirs])
  })

  it("is not deleted with the branch", async () => {
    const { repo, delivered, theirs } = reviewed()
    const deletion = await run(deleteRemoteBranch(repo.path, "origin", "orq/loja-1", delivered))
    expect([deletion, repo.origin.tip("orq/loja-1")]).toEqual(["moved", theirs])
  })
})

describe.runIf(existsSync("/usr/bin/git-lfs"))("a file in Git LFS, whose hook another tool has replaced", () => {
  function withLargeFile() {
    const repo = makeRepo()
    repo.git("remote", "set-url", "origin", `file://${repo.origin.path}`)
    repo.git("lfs", "install", "--local", "--skip-repo")
    const head = repo.commit({ "art/.gitattributes": "*.psd filter=lfs -text\n", "art/a.psd": "pixels" })
    writeFileSync(join(repo.path, ".git/hooks/pre-push"), "#!/bin/sh\n")
    const object = repo.git("lfs", "ls-files", "--long").replace(/^(..)(..)(\w+).*/, "lfs/objects/$1/$2/$1$2$3")
    return { repo, head, object, push: () => run(pushHead(checkoutAt(repo.path), head, {})) }
  }

  it("reaches the remote with the branch", async () => {
    const { repo, object, push } = withLargeFile()
    expect([await push(), readFileSync(join(repo.origin.path, object), "utf8")]).toEqual(["pushed", "pixels"])
  })

  it("holds back its own story alone if its content is lost", async () => {
    const { repo, object, push } = withLargeFile()
    for (const path of [`.git/${object}`, "art/a.psd"]) rmSync(join(repo.path, path))
    expect([await push(), repo.origin.tip("orq/loja-1")]).toMatchObject([{ class: "proibido" }, undefined])
  })
})

describe("beside another git at work in the clone", () => {
  const record = { "worktrees/other/gitdir": "/nowhere/.git\n", "worktrees/other/commondir": "../..\n" }
  const beforeItsHead = { ...record, "worktrees/other/HEAD": `${"0".repeat(40)}\n` }
  const beforeItsLink = { ...beforeItsHead, "worktrees/other/commondir": "" }

  /** The other git has left these files, and is done with them once our first command has ended. */
  function midway(files: Record<string, string>) {
    const repo = makeRepo()
    const tip = repo.elsewhere().commit({ "new.txt": "new" })
    repo.elsewhere().git("push", "--quiet")
    writeFiles(join(repo.path, ".git"), files)
    const git = join(scratchDir(), "git")
    const finish = `cd ${repo.path}/.git; rm -rf worktrees/other refs/remotes/origin/main.lock`
    writeFileSync(git, `#!/bin/sh\ngit "$@" || { code=$?; : > "$0.failed"; ${finish}; exit $code; }\n`, { mode: 0o755 })
    return { repo, tip, env: { ORQ_GIT_BIN: git }, collided: () => existsSync(`${git}.failed`) }
  }

  it.each([
    ["a worktree with no head yet", beforeItsHead],
    ["a worktree with no link yet", beforeItsLink],
    ["a locked ref", { "refs/remotes/origin/main.lock": "" }],
  ])("a fetch gets past %s", async (_, files) => {
    for (const fetch of [(path) => fetchBase(checkoutAt(path)), (path) => fetchAllBranches(path, "origin")]) {
      const { repo, tip, env, collided } = midway(files)
      expect(await run(fetch(repo.path), env)).toBeUndefined()
      expect([collided(), repo.tip("origin/main")]).toEqual([true, tip])
    }
  })

  it("a worktree is made", async () => {
    const { repo, env, collided } = midway(beforeItsLink)
    const worktree = `${repo.path}.TG-1`
    expect(await run(addWorktree({ ...checkoutAt(repo.path), worktree }, "origin/main"), env)).toBeUndefined()
    expect([collided(), existsSync(join(worktree, "README.md"))]).toEqual([true, true])
  })

  it("one that never finishes is reported in git's words", async () => {
    const { repo } = midway(beforeItsHead)
    expect(await run(fetchBase(checkoutAt(repo.path)))).toMatchObject({
      message: expect.stringContaining("bad object worktrees/other/HEAD"),
    })
  })
})
