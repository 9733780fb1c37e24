import { execFile } from "node:child_process"
import { chmodSync, chownSync, existsSync, mkdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { writeFiles } from "../support/git.ts"
import { type Orq, orqScript } from "../support/orq.ts"
import { allButTmp, clean, contentsOf, type Item, story, url, withScript } from "./world.ts"

const large = new Uint8Array(10 * 2 ** 20 + 1)
const isRoot = process.getuid?.() === 0

describe("for a user whom permissions bind", () => {
  /** Root without its capabilities is an owner like any other. */
  function cleanUnprivileged({ env, home }: Orq) {
    const words = [process.execPath, orqScript, "limpar", "1"]
    const [program = "", ...args] = isRoot ? ["setpriv", "--bounding-set=-all", "--inh-caps=-all", ...words] : words
    return new Promise<Item[]>((resolve, reject) =>
      execFile(program, args, { env, cwd: home }, (error, stdout) =>
        stdout ? resolve(JSON.parse(stdout).itens) : reject(error),
      ),
    )
  }

  test("read-only folders go, wherever they are", async () => {
    const { orq, worktree, workFolder, tmpFolder, left } = await story()
    for (const folder of [join(worktree.path, "notes"), workFolder, tmpFolder]) {
      writeFiles(folder, { "mod/lib/a.go": "package lib" })
      for (const path of ["mod/lib/a.go", "mod/lib", "mod"]) chmodSync(join(folder, path), 0o555)
    }
    await cleanUnprivileged(orq)
    expect(left()).toEqual([])
  })

  test.runIf(isRoot)("a worktree in which a container left another user's files stays whole", async () => {
    const { orq, worktree, left } = await story()
    worktree.write({ "node_modules/.cache/a": "x" })
    chownSync(join(worktree.path, "node_modules/.cache"), 999, 999)
    const before = contentsOf(worktree.path)
    const [item] = await cleanUnprivileged(orq)
    expect(item).toMatchObject({ estado: "preservado", recuperacao: expect.stringContaining("chown") })
    expect([left(), contentsOf(worktree.path)]).toEqual([allButTmp, before])
  })
})

test("a regenerable folder that ignores itself goes; an ignored file in one that does not is held", async () => {
  const { orq, worktree, left } = await story()
  worktree.write({ ".venv/.gitignore": "*", ".venv/lib/torch.so": large, "build/.env": "mine" })
  await clean(orq)
  expect(left()).toEqual([])
  await orq.json("restaurar 1")
  expect([".venv", "build/.env"].map((path) => existsSync(join(worktree.path, path)))).toEqual([false, true])
})

test("a worktree that an unfinished story also records stays", async () => {
  const { orq, repo, worktree, left } = await story()
  await orq.json("onda adicionar 1 2")
  await orq.json(`recursos gravar 2 --repo ${repo.path} --worktree ${worktree.path} --branch TG-1`)
  expect([(await clean(orq)).item("worktree")?.motivo, left()]).toEqual([expect.stringContaining("loja/2"), allButTmp])
})

test("a worktree recorded as its own repository stays, as nothing could bring it back", async () => {
  const { orq, repo, worktree, checkout, declare, left } = await story()
  declare({ repos: [{ ...checkout, repo: worktree.path }] })
  expect((await clean(orq)).item("worktree")?.recuperacao).toContain(`--repo ${repo.path} `)
  expect(left()).toEqual(allButTmp)
})

describe("after a squash", () => {
  test("a local commit that takes back part of the MR is not merged", async () => {
    const { orq, worktree, left } = await story({ change: { "feature.txt": "feature\n", "debug.txt": "oops\n" } })
    worktree.commit({ "debug.txt": null })
    expect((await clean(orq)).item("worktree")?.motivo).toContain("não está na branch de destino")
    expect(left()).toEqual(allButTmp)
  })

  test("a branch that has since pulled the target goes", async () => {
    const { orq, worktree, left } = await story()
    worktree.git("pull", "--quiet", "--no-rebase", "--no-edit", "origin", "main")
    await clean(orq)
    expect(left()).toEqual([])
  })

  test("a branch that never pulled a reviewer's commit goes, though the forge deleted that one's branch", async () => {
    const { orq, repo, forge, declare, left } = await story({ merge: false })
    const reviewer = repo.elsewhere()
    reviewer.git("switch", "--quiet", "TG-1")
    const head = reviewer.commit({ "feature.txt": "as suggested\n" })
    reviewer.git("push", "--quiet", "origin", "TG-1", "TG-1:refs/pull/1/head")
    reviewer.git("switch", "--quiet", "main")
    repo.merge("TG-1", "squash", { deleteBranch: true })
    forge.put(url, { state: "merged", head })
    declare({ aprovados: { [url]: head } })
    await clean(orq)
    expect(left()).toEqual([])
  })
})

describe("stacked MRs", () => {
  test("the merged head goes even if its target has since been deleted", async () => {
    const { orq, forge, left } = await story()
    forge.put(url, { targetBranch: "TG-0" })
    await clean(orq)
    expect(left()).toEqual([])
  })

  test("the remote branch stays while a teammate's open MR targets it", async () => {
    const { orq, forge, left } = await story()
    const stacked = url.replace(/1$/, "2")
    forge.put(stacked, { state: "open", sourceBranch: "TG-2", targetBranch: "TG-1" })
    expect((await clean(orq)).item("branch_remota")?.motivo).toContain(stacked)
    expect(left()).toEqual(["branch_remota", "pasta_trabalho"])
    forge.put(stacked, { targetBranch: "main" })
    await clean(orq)
    expect(left()).toEqual([])
  })
})

describe("restaurar", () => {
  test("gets past a checkout hook, an empty folder in the way, and a worktree deleted by hand", async () => {
    const { orq, repo, worktree } = await story()
    await orq.json("us cancelar 1")
    worktree.write({ "app.txt": "edited", ".env": "mine" })
    const before = contentsOf(worktree.path)
    await clean(orq, "--descartar 1")
    writeFiles(repo.path, { ".git/hooks/post-checkout": "#!/bin/sh\necho template > .env\nexit 127\n" })
    chmodSync(join(repo.path, ".git/hooks/post-checkout"), 0o755)
    mkdirSync(worktree.path)
    await orq.json("restaurar 1")
    expect(contentsOf(worktree.path)).toEqual(before)

    rmSync(worktree.path, { recursive: true })
    await orq.json("restaurar 1")
    expect(contentsOf(worktree.path)).toEqual(before)
  })

  test("says where the files are when the branch is checked out elsewhere", async () => {
    const { orq, repo, worktree, head } = await story()
    worktree.write({ ".env": "mine" })
    await clean(orq)
    repo.git("switch", "--quiet", "--create", "TG-1", head)
    const { estado, motivo } = (await orq.json("restaurar 1")).itens.at(-1)
    expect([estado, contentsOf(motivo.split(" ").at(-1))]).toEqual(["mantido", { ".env": "mine" }])
    repo.git("switch", "--quiet", "main")
    await orq.json("restaurar 1")
    expect(contentsOf(worktree.path)[".env"]).toBe("mine")
  })
})

test("what builds and installs leave does not keep a worktree, and a note beside a build is held", async () => {
  const { orq, repo, worktree, left } = await story({ base: { ".gitignore": "target/\nvendor/\n.venv/\n" } })
  worktree.write({
    "target/CACHEDIR.TAG": "Signature: 8a477f597d28d172789f06886806bc55\n",
    "target/debug/app": "built",
    "target/notes.md": "mine",
    "vendor/library.phar": large,
  })
  worktree.git("clone", "--quiet", repo.origin.path, ".venv/src/package")
  await clean(orq)
  expect(left()).toEqual([])
  await orq.json("restaurar 1")
  const paths = ["target/debug", "target/notes.md", "vendor/library.phar"]
  expect(paths.map((path) => existsSync(join(worktree.path, path)))).toEqual([false, true, true])
})

test("submodules that were deinitialised or removed, with nothing to push, do not keep a worktree", async () => {
  const { orq, repo, worktree, forge, declare, left } = await story()
  for (const name of ["idle", "gone"])
    worktree.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", repo.origin.path, name)
  worktree.commit({})
  worktree.git("rm", "--quiet", "gone")
  const { head } = forge.put(url, { head: worktree.commit({}) })
  worktree.git("submodule", "--quiet", "deinit", "idle")
  declare({ aprovados: { [url]: head } })
  const { items } = await clean(orq)
  expect(left(), JSON.stringify(items)).toEqual([])
})

test.each([
  ["the repository already had", { base: { Dockerfile: "FROM a", "compose.yaml": "" } }, []],
  ["the story committed", { change: { "compose.yaml": "" } }, ["pasta_trabalho"]],
])("with Docker stopped, a Docker file that %s", async (_, files, stays) => {
  const { orq, left } = await story(files)
  await clean(withScript(orq, "docker", "echo 'Cannot connect to the Docker daemon' >&2; exit 1"))
  expect(left()).toEqual(stays)
})
