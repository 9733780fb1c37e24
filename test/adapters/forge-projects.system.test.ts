import { execFileSync } from "node:child_process"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { refOf, startAdapter, withEachClient } from "../support/forge/adapter.ts"

const makeClone = () => {
  const repo = mkdtempSync(join(tmpdir(), "orq-clone-"))
  onTestFinished(() => rmSync(repo, { recursive: true, force: true }))
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null" }
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.test"]
  const git = (...args: string[]) =>
    execFileSync("git", [...identity, ...args], { cwd: repo, env, encoding: "utf8", stdio: "pipe" }).trim()
  git("init", "-b", "main")
  return { repo, git }
}

const request = { source: "us/1", target: "main", title: "Export", body: "Details" }

withEachClient((clients) => {
  describe.each([
    { host: "github.com", segment: "pull", tool: "gh" },
    { host: "gitlab.test", segment: "-/merge_requests", tool: "glab" },
  ])("$host", ({ host, segment, tool }) => {
    const url = (number: number, path = "acme/shop") => `https://${host}/${path}/${segment}/${number}`
    const project = refOf(url(1))

    it("finds a renamed project behind an SSH alias, a shorthand and a mirror", async () => {
      const { server, run } = await startAdapter(clients)
      server.putProject(url(1), { formerly: "acme/old", defaultBranch: "trunk", writable: false })
      const { repo, git } = makeClone()
      writeFileSync(join(repo, "ssh.sh"), `[ "$1 $2" = "-G work" ] && echo hostname ${host}`)
      git("config", "core.sshCommand", "sh ssh.sh")
      git("config", "url.git@work:.insteadOf", "w:")
      git("config", "url./srv/mirror/.insteadOf", `https://${host}/`)
      const remotes = { alias: "git@work:acme/old.git", short: "w:acme/shop", mirrored: `https://${host}/acme/shop` }
      for (const [remote, address] of Object.entries(remotes)) {
        git("remote", "add", remote, address)
        expect(await run((forge) => forge.resolveProject({ repo, remote }))).toEqual({
          ...{ tool, host, path: "acme/shop" },
          ...{ defaultBranch: "trunk", canPush: false, canOpenMergeRequests: true },
        })
      }
      git("remote", "add", "local", "/srv/shop.git")
      expect(await run((forge) => forge.resolveProject({ repo, remote: "local" }))).toBeUndefined()
      expect(server.refused).toEqual([])
    })

    it("sends a fork's MR to the upstream remote, unless the user chose otherwise", async () => {
      const { server, run } = await startAdapter(clients)
      server.put(url(1), { sourceBranch: request.source })
      server.putProject(url(1, "tester/shop"), { parent: "acme/shop" })
      const { repo, git } = makeClone()
      const resolve = () => run((forge) => forge.resolveProject({ repo, remote: "origin" }))
      git("remote", "add", "origin", `https://${host}/tester/shop.git`)
      expect(await resolve()).toMatchObject({ path: "tester/shop", fork: undefined })

      git("remote", "add", "upstream", `https://${host}/acme/shop.git`)
      const resolved = await resolve()
      expect(await run((forge) => forge.findByBranch(resolved, request.source))).toBeUndefined()
      const { ref } = await run((forge) => forge.create(resolved, request))
      expect(server.get(url(2))).toMatchObject({ url: ref.url, forkPath: "tester/shop" })
      expect(await run((forge) => forge.create(resolved, request))).toMatchObject({ ref })

      git("config", `remote.origin.${tool}-resolved`, "base")
      expect(await resolve()).toMatchObject({ path: "tester/shop", fork: undefined })
    })

    it("tells who is logged in, or that nobody is", async () => {
      const { server, run, failureOf } = await startAdapter(clients)
      expect(await run((forge) => forge.checkLogin(project))).toBe("tester")
      server.logOut()
      expect(await failureOf((forge) => forge.checkLogin(project))).toMatchObject({ class: "autenticacao" })
    })

    it("keeps the MR, and the other labels and reviewers, when some are refused", async () => {
      const { server, run } = await startAdapter(clients)
      server.putProject(url(1), { labels: ["orq"] })
      server.putUser("outsider", { role: "none" })
      const extras = { draft: true, labels: ["unknown", "orq"], reviewers: ["@member", "outsider"] }
      const { warnings } = await run((forge) => forge.create(project, { ...request, ...extras }))
      expect(warnings).toEqual([expect.stringContaining("unknown"), expect.stringContaining("outsider")])
      expect(server.list()).toMatchObject([{ draft: true, labels: ["orq"], reviewers: ["member"] }])
    })

    it("changes only what is asked, also after the project was renamed", async () => {
      const { server, run } = await startAdapter(clients)
      server.putProject(url(1), { formerly: "acme/old" })
      server.put(url(1), { title: "Export", body: "Details" })
      const update = (changes) => run((forge) => forge.update(refOf(url(1, "acme/old")), changes))
      expect(await update({ draft: true })).toMatchObject({ state: "draft" })
      expect(await update({ title: "Import", target: "next" })).toMatchObject({ state: "draft", targetBranch: "next" })
      expect(await update({ draft: false })).toMatchObject({ state: "aberta", title: "Import" })
      expect(server.get(url(1)).body).toBe("Details")
    })

    it("follows a stack through a push, a squash and the deletion of its parent's branch", async () => {
      const { server, run } = await startAdapter(clients)
      const { repo, git } = makeClone()
      const bare = join(repo, ".git", "forge.git")
      git("init", "--bare", bare)
      server.putProject(url(1), { bare })
      const push = (branch: string, file: string) => {
        writeFileSync(join(repo, file), branch)
        git("add", file)
        git("commit", "-m", file)
        git("push", bare, `HEAD:refs/heads/${branch}`)
        return git("rev-parse", "HEAD")
      }
      push("main", "base")
      push("parent", "a")
      push("child", "b")
      await run((forge) => forge.create(project, { ...request, source: "parent" }))
      const child = await run((forge) => forge.create(project, { ...request, source: "child", target: "parent" }))
      server.put(url(3), { targetBranch: "parent", fork: true })
      server.put(url(4), { targetBranch: "parent", state: "closed" })
      const into = await run((forge) => forge.openInto(project, "parent"))
      expect(into.map(({ ref }) => ref.number)).toEqual([3, 2])
      expect(server.diff(url(2))).toEqual(["b"])

      const head = push("child", "a")
      const mergeCommit = server.merge(url(1), { method: "squash", deleteBranch: true })
      expect(await run((forge) => forge.get(project))).toMatchObject({ state: "mesclada", mergeCommit })
      const moved = await run((forge) => forge.get(child.ref))
      expect(moved).toMatchObject({ head, targetBranch: "main", conflict: true, mergeCommit: null })
    })
  })

  it("opens an ordinary PR in a repository without drafts", async () => {
    const { server, run } = await startAdapter(clients)
    const ref = refOf("https://github.com/acme/shop/pull/1")
    server.putProject(ref.url, { drafts: false })
    const created = await run((forge) => forge.create(ref, { ...request, draft: true }))
    expect(created).toMatchObject({
      ref,
      observed: { state: "aberta" },
      warnings: [expect.stringContaining("rascunho")],
    })
    expect(await run((forge) => forge.update(ref, { draft: true }))).toMatchObject({ state: "aberta" })
  })
})
