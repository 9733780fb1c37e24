import { createHash } from "node:crypto"
import { symlinkSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { describe, expect, test } from "vitest"
import { changeNotices } from "../../src/adapters/git/change-notices.ts"
import { droppedEdits } from "../../src/adapters/git/dropped-edits.ts"
import { Git } from "../../src/adapters/git/git.ts"
import { inspectOutgoing } from "../../src/adapters/git/guard.ts"
import { findMergeRequestTemplate } from "../../src/adapters/git/merge-request-template.ts"
import { Secrets } from "../../src/adapters/secrets.ts"
import { declaring } from "../../src/domain/secrets/variables.ts"
import { Environment } from "../../src/system/settings.ts"
import { type Checkout, type Files, gitIn, initRepo, makeRepo } from "../support/git.ts"
import { scratchDir } from "../support/orq.ts"
import { githubToken, password, privateKey, tokens, vercelToken } from "./samples.ts"

const variables = { ...declaring(["VAULT_ITEM"]), VAULT_ITEM: password, DB_PASSWORD: "tr0ub4dor" }

const run = <A, E>(call: Effect.Effect<A, E, Git | Secrets>) =>
  call.pipe(
    Effect.provide([Git.Default, Secrets.Default]),
    Effect.provideService(Environment, { HOME: scratchDir(), PATH: process.env.PATH, ...variables }),
    Effect.runPromise,
  )

const inspect = ({ path }: Checkout, allowed: string[] = [], head = "HEAD") =>
  run(inspectOutgoing({ worktree: path, head, known: ["origin/main", "refs/remotes/origin/never-pushed"], allowed }))

const pathsOf = (found: ReadonlyArray<{ path: string }>) => found.map(({ path }) => path).sort()

const mebibyte = 1024 * 1024

function addSubmodule(repo: Checkout, name: string) {
  repo.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", makeRepo().origin.path, name)
  const submodule = gitIn(join(repo.path, name))
  submodule.git("config", "user.name", "Test")
  submodule.git("config", "user.email", "test@example.com")
  return submodule
}

describe("the guard", () => {
  test("holds back each kind of file by its path, and passes their ordinary neighbours", async () => {
    const refused: Files = {
      id_ed25519: "key",
      "deploy/release.keystore": "key",
      "tls/server.key": Buffer.from([48, 130, 0]),
      ".env.local": "A=1",
      "orq.env": "A=1",
      ".aws/credentials": "[default]",
      "web/.npmrc": "//registry.acme.io/:_authToken=0f8e7d6c",
      "ação com espaço\n.txt": privateKey,
      "switched-off.js": `// secretlint-disable\nconst token = "${vercelToken}"\n`,
      "aws.tf": `key = "${tokens.aws}"`,
      "db.py": `URL = "postgres://app:${"Zq81hTr5vv"}@db.acme.io/app"`,
      "wide.txt": Buffer.from(`\ufeff${tokens.github}`, "utf16le"),
      "wrapped.b64": btoa(`${"x".repeat(52)}tr0ub4dor`).replace(/.{76}/, "$&\n"),
      "long.log": `${"line\n".repeat(mebibyte / 5 + 6550)}${password}${"\nline".repeat(10_000)}`,
      "video.bin": Buffer.alloc(6 * mebibyte),
      dump: Buffer.concat([Buffer.from("\x7fELF\x02\x01"), Buffer.alloc(10), Buffer.from([4, 0])]),
    }
    const repo = makeRepo()
    symlinkSync("/etc", join(repo.path, "absolute"))
    symlinkSync("src/../../shared/node_modules", join(repo.path, "node_modules"))
    symlinkSync("README.md", join(repo.path, "inside"))
    const ordinary = {
      ".env.example": `DB_PASSWORD=\nGH_TOKEN=${githubToken().slice(0, 4)}${"x".repeat(36)}\n`,
      "id_ed25519.pub": "ssh-ed25519 AAAA",
      ".npmrc": "save-exact=true\n//registry.acme.io/:_authToken=$" + "{NPM_TOKEN}\n",
      "compose.yaml": "url: postgres://app:Zq81hTr5vv@db:5432/app",
      "apt.key": "-----BEGIN PGP PUBLIC KEY BLOCK-----",
      "src/credentials.ts": "export {}",
      core: "a text",
      empty: "",
      "logo.png": Buffer.alloc(1000),
    }
    const commit = repo.commit({ ...refused, ...ordinary }, "Work")

    const found = await inspect(repo)
    expect(pathsOf(found)).toEqual([...Object.keys(refused), "absolute", "node_modules"].sort())
    expect(pathsOf(found.filter(({ secret }) => secret))).toEqual(["long.log", "wrapped.b64"])
    for (const refusal of found) expect(refusal).toMatchObject({ commit, inHead: true })
  })

  test("reads messages, names, earlier commits and a merge's own change", async () => {
    const repo = makeRepo()
    const first = repo.commit({ gone: tokens.npm, "a.txt": `${tokens.gitlab}\n` }, "One")
    repo.git("mv", "a.txt", "moved.txt")
    repo.commit({ gone: null, [`${tokens.github}.txt`]: "x" }, `Two\n\nwith ${password}`)
    repo.advance({ "theirs/.env": "A=1" })
    repo.git("fetch", "--quiet")
    repo.git("merge", "--quiet", "--no-commit", "origin/main")
    const merge = repo.commit({ "README.md": tokens.stripe }, "Merge")

    expect(await inspect(repo)).toMatchObject([
      { path: "moved.txt", commit: first, inHead: true },
      { path: "gone", commit: first, inHead: false },
      { path: "mensagem do commit", inHead: false, secret: true },
      { path: "[segredo].txt", inHead: true },
      { path: "README.md", commit: merge, inHead: true },
    ])
  })

  test("counts only what the commits add", async () => {
    const files = { ".env": "A=1\n", fixture: `${tokens.github}\n`, "compose.yaml": "tr0ub4dor", "old.p12": "key" }
    const repo = makeRepo({ files })
    repo.git("mv", "old.p12", "new.p12")
    repo.commit({ ".env": "A=2\n", fixture: `${tokens.github}\nmore\n`, "test.py": `tr0ub4dor ${tokens.github}` })
    expect(await inspect(repo)).toEqual([])
    repo.commit({ fixture: `${tokens.github}\n${githubToken("another")}\n` })
    expect(pathsOf(await inspect(repo))).toEqual(["fixture"])
  })

  test("permitir lets a path through, but not a known secret", async () => {
    const repo = makeRepo()
    repo.commit({ "a/b/test.p12": "key", "keys/.env": tokens.github, "keys/real": password, ".env": "A=1" })
    expect(pathsOf(await inspect(repo, ["*.p12", "keys/"]))).toEqual([".env", "keys/real"])
  })

  test("follows an LFS pointer to its content, whose size does not matter", async () => {
    const repo = makeRepo()
    const pointerTo = (content: Buffer) => {
      const id = createHash("sha256").update(content).digest("hex")
      repo.write({ [`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`]: content })
      return `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize ${content.length}\n`
    }
    repo.commit({ "video.bin": pointerTo(Buffer.alloc(6 * mebibyte)), "data.csv": pointerTo(Buffer.from(password)) })
    expect(pathsOf(await inspect(repo))).toEqual(["data.csv"])
  })

  test("holds back a submodule's commit until a remote has it", async () => {
    const repo = makeRepo()
    const submodule = addSubmodule(repo, "lib")
    submodule.commit({ change: "x" })
    repo.commit({}, "Add lib")
    expect(pathsOf(await inspect(repo))).toEqual(["lib"])
    submodule.git("push", "--quiet", "origin", "HEAD:refs/tags/v1")
    expect(await inspect(repo)).toEqual([])
  })

  test("fails on a head that does not exist", () => expect(inspect(makeRepo(), [], "missing")).rejects.toThrow())
})

describe("dropped edits", () => {
  test("are named by path, and a clean or plainly edited worktree has none", async () => {
    const repo = makeRepo({ files: { skipped: "1", assumed: "1", untouched: "1", plain: "1" } })
    for (const name of ["dirty", "absent"]) addSubmodule(repo, name)
    repo.commit({}, "Add submodules")
    repo.git("submodule", "deinit", "--quiet", "absent")
    repo.git("update-index", "--skip-worktree", "skipped", "untouched")
    repo.git("update-index", "--assume-unchanged", "assumed")
    repo.write({ plain: "2", "new/file": "2" })
    expect(await run(droppedEdits(repo.path))).toEqual([])

    initRepo(join(repo.path, "staged")).commit({ file: "1" })
    repo.git("add", "staged")
    initRepo(join(repo.path, "new/clone"))
    repo.write({ skipped: "2", assumed: "2", "dirty/README.md": "2", "absent/file": "2" })
    expect(pathsOf(await run(droppedEdits(repo.path)))).toEqual([
      "absent/file",
      "assumed",
      "dirty/README.md",
      "new/clone",
      "skipped",
      "staged",
    ])
  })

  test("include those outside a sparse checkout", async () => {
    const repo = makeRepo({ files: { "in/a": "1", "out/a": "1", "out/b": "1" } })
    repo.git("sparse-checkout", "set", "in")
    repo.write({ "in/new": "2" })
    expect(await run(droppedEdits(repo.path))).toEqual([])
    repo.write({ "out/a": "2", "out/new": "2" })
    expect(pathsOf(await run(droppedEdits(repo.path)))).toEqual(["out/a", "out/new"])
  })
})

describe("notices for the reviewer", () => {
  const manifest = (scripts: object, more = {}) =>
    JSON.stringify({ scripts: { test: "npm run unit", unit: "sh ./bin/unit.sh", docs: "x", ...scripts }, ...more })
  const makefile = "FLAGS = -v\nbuild:\n\tcc\ncheck: lint\n\tgo test $(FLAGS)\nlint:\n\tvet\n"
  const files = {
    "package.json": manifest({}),
    Makefile: makefile,
    "bin/unit.sh": "run",
    "a.test.ts": "test('a')\ntest('b')\n",
    ".gitlab-ci.yml": "ci",
  }

  test.each<[string, string, Files, object]>([
    ["a deleted test file", "npm test", { "a.test.ts": null }, { testsDeleted: ["a.test.ts"] }],
    ["a deleted case", "npm test", { "a.test.ts": "test('a')\n" }, { testsDeleted: ["a.test.ts"] }],
    ["a moved test", "npm test", { "a.test.ts": null, "b.test.ts": files["a.test.ts"] }, {}],
    ["the CI", "npm test", { ".gitlab-ci.yml": "x" }, { ciEdited: [".gitlab-ci.yml"] }],
    ["the script file", "./bin/unit.sh", { "bin/unit.sh": "true" }, { verifyEdited: ["bin/unit.sh"] }],
    ["a script's script file", "npm test", { "bin/unit.sh": "true" }, { verifyEdited: ["bin/unit.sh"] }],
    ["an npm script", "npm test", { "package.json": manifest({ unit: "true" }) }, { verifyEdited: ["package.json"] }],
    ["another npm script", "npm test", { "package.json": manifest({ docs: "y" }, { version: "2" }) }, {}],
    ["a prerequisite", "make check", { Makefile: makefile.replace("vet", "true") }, { verifyEdited: ["Makefile"] }],
    ["another target", "make check", { Makefile: makefile.replace("cc", "gcc") }, {}],
  ])("%s", async (_, verify, changes, expected) => {
    const repo = initRepo(scratchDir())
    const [from, to] = [repo.commit(files), repo.commit(changes)]
    const notices = await run(changeNotices(repo.path, from, to, verify.split(" ")))
    expect(Object.fromEntries(notices.map(({ kind, paths }) => [kind, paths]))).toEqual(expected)
  })
})

test.each<[Files, string | undefined]>([
  [{ ".github/PULL_REQUEST_TEMPLATE.md": "\ufeffa\r\nb\r\n", "docs/pull_request_template.md": "c" }, "a\nb"],
  [{ ".gitlab/merge_request_templates/Bug.md": "a", ".gitlab/merge_request_templates/Default.md": "b" }, "b"],
  [{ ".github/PULL_REQUEST_TEMPLATE/only.md": "a" }, "a"],
  [{ ".github/PULL_REQUEST_TEMPLATE/a.md": "a", ".github/PULL_REQUEST_TEMPLATE/b.md": "b" }, undefined],
])("the MR template among %j", async (files, expected) => {
  const repo = initRepo(scratchDir())
  expect(await run(findMergeRequestTemplate(repo.path, repo.commit(files)))).toBe(expected)
})
