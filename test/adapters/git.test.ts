import { once } from "node:events"
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { expect, it, onTestFinished } from "vitest"
import type { Call } from "../../src/adapters/git/bench-calls.ts"
import { fetchBranches } from "../../src/adapters/git/branch-removal.ts"
import { Git } from "../../src/adapters/git/git.ts"
import { remoteTips } from "../../src/adapters/git/landing.ts"
import { pushHead, stageAll } from "../../src/adapters/git/outgoing.ts"
import { fetchBase } from "../../src/adapters/git/workbench.ts"
import { Environment, type Variables } from "../../src/system/settings.ts"
import { makeRepo } from "../support/git.ts"
import { scratchDir } from "../support/orq.ts"

const run = <A>(call: Call<A>, env: Variables = {}) =>
  call.pipe(
    Effect.merge,
    Effect.provide(Git.Default),
    Effect.provideService(Environment, { HOME: scratchDir(), PATH: process.env.PATH, ...env }),
    Effect.runPromise,
  )

const benchAt = (path: string) => ({ repo: path, worktree: path, remote: "origin", base: "main", branch: "orq/loja-1" })

it("opens no password dialog, whichever call meets a remote that wants a login", async () => {
  const server = createServer((_, response) => response.writeHead(401, { "www-authenticate": "Basic" }).end())
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void server.close())
  const repo = makeRepo()
  repo.git("remote", "set-url", "origin", `http://127.0.0.1:${(server.address() as AddressInfo).port}/app.git`)
  const dialog = join(scratchDir(), "askpass")
  writeFileSync(dialog, '#!/bin/sh\n: > "$0.opened"\nexit 1\n', { mode: 0o755 })

  const bench = benchAt(repo.path)
  const calls: ReadonlyArray<Call<unknown>> = [
    fetchBase(bench),
    pushHead(bench, "HEAD", {}),
    remoteTips(repo.path, "origin"),
    fetchBranches(repo.path, "origin"),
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
    expect(await run(fetchBase(benchAt(path)))).toMatchObject({ ...refusal, class: "indisponivel" })
    expect(await run(stageAll(benchAt(path)))).toMatchObject(refusal)
  }
  expect(outer.git("status", "--porcelain")).toBe("?? notes.txt")
  expect(await run(fetchBase(benchAt(toClone)))).toBeUndefined()
})
