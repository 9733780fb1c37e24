import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { expect } from "vitest"
import { controllersFor } from "../../src/controllers/daemon.ts"
import { defaultPace } from "../../src/controllers/pace.ts"
import type { MakeController } from "../../src/controllers/services.ts"
import { runOnce } from "../../src/reconcile/attempt.ts"
import { Conditions } from "../../src/store/attention/conditions.ts"
import { Settings } from "../../src/system/settings.ts"
import { builtOnce } from "../support/built-once.ts"
import { startForge } from "../support/forge/index.ts"
import { type Files, gitIn, type MergeStyle, makeRepo, repoAt, writeFiles } from "../support/git.ts"
import { servicesFor } from "../support/in-process.ts"
import { makeOrq, type Orq, started } from "../support/orq.ts"

export const url = "https://github.com/loja/app/pull/1"

export interface Item {
  tipo: string
  alvo: string
  estado: string
  motivo?: string
  recuperacao?: string
}

let template: Buffer | undefined

/** Wave 1 of `loja` holds story 1, which has the MR `url`. Only a file's first test pays for the commands. */
async function seed(orq: Orq) {
  const database = join(orq.stateDir, "central.db")
  if (template) return writeFiles(orq.stateDir, { "central.db": template })
  await orq.json("coord registrar loja --projeto loja")
  await orq.json("onda criar Noite --us 1")
  await orq.json(`mr add 1 ${url}`)
  orq.sql("PRAGMA wal_checkpoint(TRUNCATE)")
  template = readFileSync(database)
}

export async function installation(env: Record<string, string | undefined> = {}) {
  const forge = await started(startForge())
  const orq = makeOrq({ ORQ_COORD: "loja", ...forge.env, ...env })
  await seed(orq)
  return { orq, forge }
}

interface Options {
  env?: Record<string, string | undefined>
  /** False leaves the MR open. */
  merge?: MergeStyle | false
  /** On `main`, before the story. */
  base?: Files
  change?: Files
}

/** Story 1 as a coordinator leaves it: a worktree on `TG-1`, pushed, approved, recorded and merged. */
export async function story({ env, merge = "squash", base, change = { "feature.txt": "feature\n" } }: Options = {}) {
  const { orq, forge } = await installation(env)
  const files = { ".gitignore": ".env\nnotes/\nnode_modules/\n*.bin\n", "app.txt": "one\ntwo\nthree\n", ...base }
  const head = builtOnce(JSON.stringify([files, change, merge]), orq.home, () => {
    const made = makeRepo({ dir: orq.home, files })
    const { commit, git } = made.addWorktree("TG-1")
    const id = commit(change)
    git("push", "--quiet", "--set-upstream", "origin", "TG-1")
    if (merge) made.merge("TG-1", merge)
    return id
  })
  const repo = repoAt(orq.home)
  const worktree = gitIn(join(orq.home, "app.TG-1"))
  forge.put(url, { state: merge ? "merged" : "open", head, sourceBranch: "TG-1" })

  const workFolder = join(orq.home, "work/loja/TG-1")
  const tmpFolder = join(orq.home, "tmp/loja/TG-1")
  const file = join(workFolder, "recursos.json")
  const checkout = { repo: repo.path, worktree: worktree.path, branch: "TG-1" }
  const resources = { versao: 1, projeto: "loja", ref: 1, repos: [checkout], panes: [], aprovados: { [url]: head } }
  /** Rewrites `recursos.json` as a person would, with these keys changed. */
  const declare = (keys: object) =>
    writeFiles(workFolder, { "recursos.json": JSON.stringify({ ...resources, ...keys }) })
  declare({})
  writeFiles(workFolder, { "plano.md": "the plan\n" })
  writeFiles(tmpFolder, { "scratch.log": "noise\n" })

  /** Which of the story's things still exist. */
  const left = () =>
    Object.entries({
      worktree: existsSync(worktree.path),
      branch_local: repo.tip("refs/heads/TG-1"),
      branch_remota: repo.origin.tip("refs/heads/TG-1"),
      pasta_tmp: existsSync(tmpFolder),
      pasta_trabalho: existsSync(workFolder),
    }).flatMap(([kind, exists]) => (exists ? [kind] : []))

  return { orq, forge, repo, worktree, head, workFolder, tmpFolder, file, checkout, resources, declare, left }
}

export type World = Awaited<ReturnType<typeof story>>

export const everything = ["worktree", "branch_local", "branch_remota", "pasta_tmp", "pasta_trabalho"]
export const allButTmp = everything.filter((kind) => kind !== "pasta_tmp")

/** Runs `orq limpar`, which prints its report whatever its exit status. */
export async function clean(orq: Orq, words = "1") {
  const { exit, stdout, stderr } = await orq.run(`limpar ${words}`)
  expect(stdout, stderr).not.toBe("")
  const report = JSON.parse(stdout)
  const items: Item[] = report.itens ?? []
  return {
    exit,
    report,
    items,
    error: exit === 0 ? undefined : JSON.parse(stderr).error,
    item: (kind: string) => items.find(({ tipo }) => tipo === kind),
    kinds: (state: string) => items.filter(({ estado }) => estado === state).map(({ tipo }) => tipo),
  }
}

export const events = (orq: Orq, prefix = "limpar.") =>
  (
    orq.sql("SELECT tipo, detalhe FROM evento WHERE tipo LIKE ? ORDER BY id", `${prefix}%`) as Array<
      Record<string, string>
    >
  ).map(({ tipo, detalhe = "" }) => ({ evento: tipo, ...JSON.parse(detalhe) }))

export const conditions = (orq: Orq) =>
  orq.sql("SELECT * FROM ext_condicao WHERE controlador IN ('limpeza', 'encerramento', 'resgate') ORDER BY chave")

/** Every file and link below a folder, by relative path. */
export const contentsOf = (root: string, below = "."): Record<string, string> =>
  Object.assign(
    {},
    ...readdirSync(join(root, below)).map((name) => {
      const path = join(below, name)
      const stats = lstatSync(join(root, path))
      if (stats.isDirectory()) return contentsOf(root, path)
      return {
        [path]: stats.isSymbolicLink()
          ? `-> ${readlinkSync(join(root, path))}`
          : readFileSync(join(root, path), "latin1"),
      }
    }),
  )

/** The installation with a shell script in place of one tool. */
export function withScript(orq: Orq, tool: string, script: string) {
  const path = join(orq.home, "scripts", tool)
  mkdirSync(join(orq.home, "scripts"), { recursive: true })
  const variable = `ORQ_${tool.toUpperCase()}_BIN`
  writeFileSync(path, `#!/bin/sh\nreal='${orq.env[variable] ?? `/usr/bin/${tool}`}'\n${script}\n`, { mode: 0o755 })
  return orq.with({ [variable]: path })
}

/** Runs `action` once, just before the first call to the tool whose arguments hold `words`. */
export const interfering = (orq: Orq, tool: string, words: string, action: string) =>
  withScript(
    orq,
    tool,
    `case "$*" in *'${words}'*) [ -e "$0.done" ] || { : > "$0.done"; (${action}) >/dev/null 2>&1; } ;; esac\nexec "$real" "$@"`,
  )

/**
 * The installation with tools that SIGKILL orq at the moment numbered `KILL_AT`: before or after a matching call. The
 * shell command `EACH_MOMENT` runs at all of them.
 */
export const lethal = (orq: Orq, tools: string[], pattern = "*") =>
  tools.reduce(
    (wrapped, tool) =>
      withScript(
        wrapped,
        tool,
        `case "$*" in ${pattern}) ;; *) exec "$real" "$@" ;; esac
moment() {
  n=0; [ -e "$HOME/scripts/$PPID" ] && read -r n < "$HOME/scripts/$PPID"
  echo $((n + 1)) > "$HOME/scripts/$PPID"
  eval "$EACH_MOMENT"
  [ $((n + 1)) = "$KILL_AT" ] && kill -KILL $PPID && exit 1
}
moment; "$real" "$@"; status=$?; moment; exit $status`,
      ),
    orq.with({}, { spawn: true }),
  )

/** One pass of a controller, in this process, if the daemon would run it. */
export const passOf = (make: MakeController, orq: Orq) =>
  Effect.gen(function* () {
    if (controllersFor(yield* Settings).includes(make)) yield* runOnce(yield* make(defaultPace), yield* Conditions)
  }).pipe(Effect.provide(servicesFor(orq.env)))
