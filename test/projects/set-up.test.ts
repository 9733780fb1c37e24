import { execFile } from "node:child_process"
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { dirname, join } from "node:path"
import { promisify } from "node:util"
import { describe, expect, test } from "vitest"
import { parse } from "yaml"
import { startForge } from "../support/forge/index.ts"
import { type Files, makeRepo, writeFiles } from "../support/git.ts"
import { isolatedEnv, makeOrq, orqScript, started } from "../support/orq.ts"

const refuseUnless = (pattern: string) =>
  `#!/bin/sh\ngrep -Eq '${pattern}' "$1" || { echo "subject must match the convention"; exit 1; }\n`

/** As husky does: the install makes the hooks' folder, and points the whole clone at it. */
const withHook = (pattern: string): Files => ({
  ".gitignore": ".hooks/\n",
  "hook.sh": refuseUnless(pattern),
  Makefile: "setup:\ntest:\n",
  "setup.sh": "mkdir -p .hooks; cp hook.sh .hooks/commit-msg; chmod +x .hooks/*; git config core.hooksPath .hooks\n",
  "test.sh": "test -d .hooks\n",
})

/** A clone whose remote's default branch is `trunk`, though the clone was last told that it is `main`. */
function makeClone(files: Files = withHook("^feat: ")) {
  const { home } = makeOrq()
  const [bin, tmp, config] = ["bin", "scratch", "projetos.yaml"].map((name) => join(home, name))
  const repo = makeRepo({ dir: home, name: "Minha Loja" })
  repo.git("remote", "set-head", "origin", "main")
  repo.commit(files, "Add the tools")
  repo.git("push", "--quiet", "origin", "HEAD:trunk")
  repo.git("reset", "--quiet", "--hard", "origin/main")
  repo.origin.git("symbolic-ref", "HEAD", "refs/heads/trunk")

  mkdirSync(tmp)
  const programs = {
    make: 'exec sh "./$1.sh"',
    agent: "echo more >> README.md",
    orq: `exec "${process.execPath}" "${orqScript}" "$@"`,
  }
  mkdirSync(bin)
  for (const [name, body] of Object.entries(programs))
    writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 })
  const env = { ...isolatedEnv(home), PATH: `${bin}:/usr/bin:/bin`, TMPDIR: tmp, ORQ_PROJETOS: config }
  const orq = makeOrq(env)
  const start = (stdin?: string, ...words: string[]) =>
    orq
      .with({}, { stdin, terminal: stdin !== undefined })
      .run("iniciar --repo", [repo.path], ...(stdin === undefined ? ["--sim"] : []), ...words)
  const declare = (more = {}) => {
    const loja = { repo: repo.path, preparar: ["make", "setup"], agente: { tipo: "comando", argv: ["agent"] }, ...more }
    writeFileSync(config, JSON.stringify({ versao: 1, projetos: { loja } }))
  }
  const traces = () => [
    repo.git("worktree", "list"),
    repo.git("branch"),
    repo.git("status", "--porcelain", "--ignored"),
    repo.git("config", "--local", "--list"),
    readdirSync(tmp),
  ]
  const entries = () => parse(readFileSync(config, "utf8")).projetos
  return { orq, env, repo, config, start, declare, traces, entries }
}

const failed = (stdout: string) =>
  Object.fromEntries(JSON.parse(stdout).itens.flatMap(({ nome, ok, mensagem }) => (ok ? [] : [[nome, mensagem]])))

describe("orq iniciar", () => {
  test("writes what it found and tried, leaves no trace, and its next command delivers a story", async () => {
    const { orq, env, repo, start, traces, entries } = makeClone()
    const before = traces()
    expect((await start("e\n\n\nagent\nnada\n\n\n")).exit).toBe(0)
    expect(entries()).toEqual({
      "minha-loja": {
        repo: repo.path,
        base: "trunk",
        tracker: "nenhum",
        entrega: "branch",
        preparar: ["make", "setup"],
        verificar: ["make", "test"],
        agente: { tipo: "comando", argv: ["agent"] },
        titulo: "feat: {titulo}",
        reagir: ["ci", "revisao", "conflito"],
      },
    })
    expect(traces()).toEqual(before)

    repo.origin.git("branch", "orq/minha-loja-1", "main")
    const again = await orq.json("iniciar --sim --repo", [repo.path])
    expect(again).toMatchObject({ projeto: "minha-loja", adicionado: false })
    await promisify(execFile)("sh", ["-c", again.proximo], { env })
    expect(repo.origin.git("log", "--format=%s", "trunk..orq/minha-loja-2")).toMatch(/^feat: explicar no README/)
  })

  test("adds to a linked file with its bytes untouched, and says what failed", async () => {
    const { config, start, entries } = makeClone({ ...withHook("."), "test.sh": "echo 2 tests failed; exit 1\n" })
    const text = "\uFEFF# ours\r\nversao: 1\r\nprojetos:\r\n  api: { repo: 'x', agente: {tipo: codex} }  # old\r\n"
    writeFileSync(`${config}.real`, text)
    symlinkSync(`${config}.real`, config)

    const { exit, stdout } = await start(undefined, "--projeto loja")
    expect(exit).toBe(3)
    expect(failed(stdout)).toEqual({
      agente: expect.stringContaining("ORQ_CLAUDE_BIN"),
      verificar: "`make test` saiu com 1: 2 tests failed",
    })
    expect(readFileSync(`${config}.real`, "utf8").slice(0, text.length)).toBe(text)
    expect(entries().loja).not.toHaveProperty("titulo")
    expect(JSON.parse((await start(undefined, "--projeto api")).stderr).error.code).toBe("projeto_duplicado")
  })

  test("puts back a hook that preparar replaced, and takes away one that it added", async () => {
    const install = 'cd "$(git rev-parse --git-common-dir)/hooks"; echo theirs > pre-push; echo new > pre-commit\n'
    const { repo, start } = makeClone({ Makefile: "setup:\n", "setup.sh": install })
    const hooks = join(repo.path, ".git/hooks")
    writeFiles(hooks, { "pre-push": "mine" })
    expect(failed((await start()).stdout)).not.toHaveProperty("preparar")
    expect([readdirSync(hooks), readFileSync(join(hooks, "pre-push"), "utf8")]).toEqual([["pre-push"], "mine"])
  })

  test("puts back a hook that is a link, even a broken one", async () => {
    const install = 'cd "$(git rev-parse --git-common-dir)/hooks"; rm pre-push; echo theirs > pre-push\n'
    const { repo, start } = makeClone({ Makefile: "setup:\n", "setup.sh": install })
    const hook = join(repo.path, ".git/hooks/pre-push")
    mkdirSync(dirname(hook), { recursive: true })
    symlinkSync("../../scripts/gone", hook)
    expect(failed((await start()).stdout)).not.toHaveProperty("preparar")
    expect(readlinkSync(hook)).toBe("../../scripts/gone")
  })

  test.each([
    ["git@github.com:acme/loja.git", "pr", { forja: "github.com/acme/loja", "login na forja": "tester em github.com" }],
    ["https://gitlab.test/acme/loja.git", "pr", { "modelo de MR": "as MRs seguirão o do repositório" }],
    ["https://gitlab.test/acme/gone.git", "pr", { forja: false }],
    ["https://code.test/acme/loja.git", "branch", { entrega: expect.stringContaining("se code.test é um GitLab") }],
  ])("a remote at %s delivers as %s", async (url, entrega, expected) => {
    const forge = await started(startForge())
    for (const host of ["github.com", "gitlab.test"]) forge.putProject(`https://${host}/acme/loja`)
    const { orq, repo, entries } = makeClone({ ".github/pull_request_template.md": "## Summary\n" })
    repo.git("config", `url.${repo.origin.path}.insteadOf`, url)
    repo.git("config", "remote.origin.url", url)

    const { itens } = JSON.parse((await orq.with(forge.env).run("iniciar --sim --repo", [repo.path])).stdout)
    expect(Object.fromEntries(itens.map(({ nome, ok, mensagem }) => [nome, ok && mensagem]))).toMatchObject(expected)
    expect(entries()["minha-loja"].entrega).toBe(entrega)
  })

  test("writes nothing unless it may", async () => {
    const { orq, repo, config, start } = makeClone()
    expect(await orq.fails("iniciar --repo", [repo.path])).toMatchObject({ exit: 2, recovery: "repita com --sim" })
    expect(await orq.fails("iniciar --sim --repo", [repo.origin.path])).toMatchObject({ exit: 2 })
    for (const answers of ["não\n", "", "\nn\n"]) expect((await start(answers)).exit).toBe(4)
    repo.git("remote", "remove", "origin")
    expect((await start()).stderr).toContain("não tem um remoto")
    expect(existsSync(config)).toBe(false)
  })
})

describe("orq motor conferir", () => {
  test("passes a project that works, and names each thing that would fail after a turn", async () => {
    const { orq, repo, declare, traces } = makeClone()
    declare({ titulo: "feat: {titulo}" })
    const before = traces()
    expect(failed(JSON.stringify(await orq.json("motor conferir")))).toEqual({})
    expect(traces()).toEqual(before)

    await orq.json("coord registrar ana --projeto loja")
    await orq.json("--coord ana onda criar Noite --us 1,2")
    repo.origin.git("branch", "orq/loja-2", "main")
    repo.git("config", "commit.gpgSign", "true")
    repo.git("config", "gpg.program", "false")
    declare({ entrega: "pr", instrucoes: "regras.md", revisor: { tipo: "comando", argv: ["nobody"] } })
    const { exit, stdout } = await orq.run("motor conferir loja")
    expect(exit).toBe(3)
    expect(failed(stdout)).toEqual({
      revisor: expect.stringContaining("nobody"),
      assinatura: expect.stringContaining("gpg failed"),
      forja: expect.stringContaining("não é o de uma forja"),
      instrucoes: expect.stringContaining("regras.md não existe"),
      branch: expect.stringContaining("origin já tem orq/loja-2;"),
      "commit-msg": expect.stringMatching(/"loja\/1: .*subject must match the convention/),
    })
    const { itens } = await orq.json("plugin doctor")
    for (const name of ["assinatura", "branch", "commit-msg"]) {
      expect(itens).toContainEqual(expect.objectContaining({ nome: `projeto loja: ${name}`, estado: "erro" }))
    }
  })

  test("a hook may rely on what prepare-commit-msg adds", async () => {
    const { orq, repo, declare } = makeClone({})
    const hooks = {
      "prepare-commit-msg": '#!/bin/sh\necho "Ticket: 1" >> "$1"\n',
      "commit-msg": refuseUnless("^Ticket"),
    }
    writeFiles(join(repo.path, ".git/hooks"), hooks)
    for (const name of Object.keys(hooks)) chmodSync(join(repo.path, ".git/hooks", name), 0o755)
    declare({ preparar: undefined })
    await orq.json("motor conferir")
  })

  test("a remote with no default branch gives its main, and an unreachable one gives no guess", async () => {
    const { orq, repo, declare } = makeClone()
    declare({ preparar: ["test", "!", "-e", "Makefile"] })
    repo.origin.git("symbolic-ref", "HEAD", "refs/heads/unborn")
    await orq.json("motor conferir")
    repo.git("remote", "set-url", "origin", `${repo.origin.path}.gone`)
    expect(failed((await orq.run("motor conferir")).stdout)).toEqual({ base: expect.stringContaining("ls-remote") })
    repo.git("remote", "set-url", "origin", "../Minha Loja.git")
    expect(failed((await orq.run("motor conferir")).stdout)).toEqual({ repo: expect.stringContaining("relativo") })
  })
})
