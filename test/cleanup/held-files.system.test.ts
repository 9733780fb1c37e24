import { execFile } from "node:child_process"
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { promisify } from "node:util"
import { it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as fc from "effect/FastCheck"
import * as TestClock from "effect/TestClock"
import { expect, test } from "vitest"
import { rescueExpiry } from "../../src/controllers/cleanup/rescue-expiry.ts"
import { gitIn, initRepo, makeRepo, writeFiles } from "../support/git.ts"
import { orqScript } from "../support/orq.ts"
import { clean, contentsOf, events, everything, lethal, passOf, story, url, type World } from "./world.ts"

const base = {
  ".gitignore": "build/\ntarget/\nnode_modules/\n*.local\n",
  ".gitattributes": "*.ipynb filter=strip\n*.bat eol=crlf\n",
  "book.ipynb": "cell\n",
  "run.bat": "one\n",
  "src/a.txt": "a\n",
  "docs/b.txt": "b\n",
}

/** A merged story whose repository has a filter, a link, and the submodules `lib`, checked out, and `idle`, not. */
async function intricate() {
  const world = await story({ base, merge: false })
  const { orq, repo, worktree, forge, declare } = world
  const library = makeRepo({ dir: orq.home, name: "library", files: { "lib.txt": "lib\n", ".gitignore": "*.local\n" } })
  repo.git("config", "filter.strip.clean", "sed /^output/d")
  worktree.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library.origin.path, "lib")
  mkdirSync(join(worktree.path, "idle"))
  worktree.git("update-index", "--add", "--cacheinfo", `160000,${library.tip("HEAD")},idle`)
  symlinkSync("src/a.txt", join(worktree.path, "shortcut"))
  const head = worktree.commit({})
  worktree.git("push", "--quiet")
  repo.merge("TG-1", "squash")
  forge.put(url, { state: "merged", head })
  declare({ aprovados: { [url]: head } })
  return world
}

const collect = ({ repo }: World) => [
  repo.git("reflog", "expire", "--expire=now", "--all"),
  repo.git("gc", "--quiet", "--prune=now"),
]

const places = [
  "deploy/build",
  "target",
  "idle",
  "lib",
  "src",
  "node_modules/a",
  "../tmp/loja/TG-1/x",
  "../work/loja/TG-1/x",
]
const entry = fc.record({
  place: fc.constantFrom(...places),
  name: fc.constantFrom("a b", "ação", 'q"\n', "-rf", "dist/k"),
  bytes: fc.uint8Array({ maxLength: 40 }),
  link: fc.nat(4).map((n) => n === 0),
})
const trees = fc.record({
  entries: fc.uniqueArray(entry, { minLength: 12, maxLength: 20, selector: ({ place, name }) => place + name }),
  edits: fc.subarray(["app.txt", "lib/lib.txt", "new.txt"]),
  clone: fc.constantFrom("tmp", "work"),
  output: fc.string(),
})

test("after limpar and restaurar, every byte outside a tool's folder is back", { timeout: 600_000 }, async () => {
  const reached = new Set<string>()
  const property = fc.asyncProperty(trees, async ({ entries, edits, clone, output }) => {
    const world = await intricate()
    const { orq, worktree, tmpFolder, workFolder, left } = world
    for (const { place, name, bytes, link } of entries) {
      const path = join(worktree.path, place, `${name}.local`)
      mkdirSync(dirname(path), { recursive: true })
      if (link) symlinkSync(`../${name}`, path)
      else writeFileSync(path, bytes)
      reached.add(place)
    }
    worktree.write({ "book.ipynb": `cell\noutput ${output}\n`, "run.bat": "one\n" })
    worktree.git("add", "book.ipynb", "run.bat")
    initRepo(join(orq.home, clone, "loja/TG-1/clone")).commit({ "unpushed.txt": output })
    const discard = edits.length > 1
    if (discard) {
      worktree.write(Object.fromEntries(edits.map((path) => [path, "edited"])))
      await orq.json("onda encerrar 1")
    }
    reached.add(discard ? "discarded" : "merged")
    const state = () => ({
      files: [worktree.path, tmpFolder, workFolder].map((root) =>
        Object.entries(contentsOf(root)).filter(([path]) => !path.startsWith("node_modules/")),
      ),
      status: worktree.git("status", "--short"),
      submodule: gitIn(join(worktree.path, "lib")).git("log", "--oneline"),
    })
    const before = state()

    const { items } = await clean(orq, discard ? "--descartar 1" : "1")
    expect(left(), JSON.stringify(items)).toEqual([])
    collect(world)
    await orq.json("restaurar 1")
    expect(state()).toEqual(before)
  })
  await fc.assert(property, { seed: Number(process.env.ORQ_TEST_SEED ?? 1), numRuns: 4, endOnFailure: true })
  expect([...reached].sort()).toEqual([...places, "discarded", "merged"].sort())
})

it.effect("commits that only a reflog or a private ref names are held, and announced before they expire", () =>
  Effect.gen(function* () {
    const world = yield* Effect.promise(() => story())
    const { orq, repo, worktree, head } = world
    const tried = worktree.commit({ "try.txt": "mine" })
    worktree.git("reset", "--hard", head)
    const pinned = worktree.git("commit-tree", "-m", "Pinned", "HEAD^{tree}")
    worktree.git("update-ref", "refs/worktree/pin", pinned)
    yield* Effect.promise(() => clean(orq))
    collect(world)
    expect([tried, pinned].map((id) => repo.git("cat-file", "-t", id))).toEqual(["commit", "commit"])

    const after = (days: number) =>
      Effect.gen(function* () {
        yield* TestClock.setTime(Date.now() + days * 86_400_000)
        yield* passOf(rescueExpiry, orq)
        const attention = yield* Effect.promise(() => orq.run("atencao"))
        return [orq.sql("SELECT 1 FROM ext_resgate").length, attention.stdout.includes("resgate_expirando")]
      })
    // The daemon was off until long after the 14 days.
    expect([yield* after(1), yield* after(30), yield* after(31), yield* after(33)]).toEqual([
      [5, false],
      [2, true],
      [2, true],
      [0, false],
    ])
    expect([repo.git("for-each-ref", "refs/orq"), contentsOf(join(orq.stateDir, "resgates"))]).toEqual(["", {}])
  }),
)

test("a killed removal reaches the diary, and a killed restore is finished with its sparse patterns, with no database", async () => {
  const { orq, worktree } = await story({ base })
  worktree.git("sparse-checkout", "set", "src")
  worktree.write({ "my.local": "mine" })
  const before = contentsOf(worktree.path)
  const killedAfter = (words: string) => lethal(orq, ["git"], `*'${words}'*`).with({ KILL_AT: "2" })

  expect((await killedAfter("worktree remove").run("limpar 1")).signal).toBe("SIGKILL")
  await clean(orq)
  expect(events(orq, "limpar.removido").map(({ tipo }) => tipo)).toEqual(everything)

  const held = await orq.json("restaurar --list")
  for (const name of readdirSync(orq.stateDir)) if (name.startsWith("central.db")) rmSync(join(orq.stateDir, name))
  writeFiles(orq.stateDir, { "central.db": "" })
  expect(JSON.parse((await orq.run("restaurar --list")).stdout)).toEqual(held)
  expect((await killedAfter("worktree add").run("restaurar 1")).signal).toBe("SIGKILL")
  expect((await orq.run("restaurar 1")).exit).toBe(0)
  expect([
    contentsOf(worktree.path),
    worktree.git("sparse-checkout", "list"),
    worktree.git("status", "--short"),
  ]).toEqual([before, "src", ""])
  expect(worktree.git("worktree", "list", "--porcelain")).not.toContain("locked")
})

test.runIf(process.getuid?.() === 0)("the source of a bind mount is not emptied", async () => {
  const { orq, worktree, tmpFolder } = await story()
  writeFiles(orq.home, { "precious/file": "mine" })
  const script = 'for each in "$1" "$2"; do mkdir "$each"; mount --bind precious "$each"; done; exec "$3" "$4" limpar 1'
  const words = [join(worktree.path, "node_modules"), join(tmpFolder, "my data"), process.execPath, orqScript]
  const { stdout: report } = await promisify(execFile)("unshare", ["--mount", "sh", "-ec", script, "sh", ...words], {
    env: orq.env,
    cwd: orq.home,
    encoding: "utf8",
  })
  expect([report.match(/ponto de montagem/g)?.length, contentsOf(join(orq.home, "precious"))]).toEqual([
    2,
    { file: "mine" },
  ])
})

test("a folder that another Central uses stays, and a root open to everyone is refused", async () => {
  const { orq, tmpFolder, left } = await story()
  const other = orq.with({ ORQ_STATE_DIR: join(orq.home, "state2"), ORQ_TRABALHO_DIR: join(orq.home, "work2") })
  for (const words of ["coord registrar loja --projeto loja", "onda criar Outra --us 1", "recursos gravar 1"])
    await other.json(words)
  await clean(orq)
  expect([left(), existsSync(join(tmpFolder, "scratch.log"))]).toEqual([["pasta_tmp", "pasta_trabalho"], true])
  chmodSync(join(orq.home, "tmp"), 0o777)
  expect(await other.fails("recursos gravar 1")).toMatchObject({ code: "raiz_invalida" })
})

test.runIf(existsSync("/usr/bin/git-lfs"))("a file in Git LFS needs no copy, and comes back", async () => {
  const { orq, repo, worktree, forge, declare, left } = await story({ merge: false })
  repo.git("lfs", "install", "--local", "--skip-repo")
  const head = worktree.commit({ ".gitattributes": "*.psd filter=lfs -text\n", "art.psd": "pixels" })
  worktree.git("push", "--quiet")
  forge.put(url, { state: "merged", head })
  declare({ aprovados: { [url]: head } })
  await clean(orq)
  const copies = Object.keys(contentsOf(join(orq.stateDir, "resgates")))
  expect([left(), copies.filter((path) => path.endsWith(".psd"))]).toEqual([[], []])
  await orq.json("restaurar 1")
  expect([contentsOf(worktree.path)["art.psd"], worktree.git("cat-file", "-p", "HEAD:art.psd")]).toEqual([
    "pixels",
    expect.stringContaining("oid sha256:"),
  ])
})
