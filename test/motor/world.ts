import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { gitIn, makeRepo } from "../support/git.ts"
import { startLinear } from "../support/linear.ts"
import { makeOp, secretAt } from "../support/op.ts"
import { makeOrq, started, type Words } from "../support/orq.ts"

type Env = Record<string, string | undefined>

/** An agent that writes one file of its own for each story. */
export const works = 'echo "$ORQ_US" > "us-$(basename "$ORQ_US").txt"'

export const sh = (script: string) => ["/bin/sh", "-c", script]

/** An installation with a real repository as project `loja`, and a shell script as its agent. */
export function makeWorld({ agent = works, project = {}, env = {} as Env, slug = "loja", spawn = undefined } = {}) {
  const base = makeOrq(env)
  const { home } = base
  const orq = base.with({ ORQ_PROJETOS: join(home, "projetos.yaml") }, { spawn })
  const repo = makeRepo({ dir: home })
  const file = (name: string) => join(home, name)
  const text = (name: string) => (existsSync(file(name)) ? readFileSync(file(name), "utf8") : "")

  const setAgent = (script: string) =>
    writeFileSync(file("agent.sh"), `#!/bin/sh\necho "$ORQ_US" >> "$HOME/agent-runs"\n${script}\n`, { mode: 0o755 })
  const configure = (more: object) => {
    const entry = { repo: "~/app", agente: { tipo: "comando", argv: ["~/agent.sh"] }, ...project, ...more }
    writeFileSync(file("projetos.yaml"), JSON.stringify({ versao: 1, projetos: { [slug]: entry } }))
  }
  setAgent(agent)
  configure({})

  return {
    ...orq,
    repo,
    file,
    text,
    setAgent,
    configure,
    agentRuns: () => text("agent-runs").split("\n").filter(Boolean),
    worktree: (ref: number | string) => gitIn(file(`work/${slug}/worktrees/TG-${ref}`)),
    remoteBranches: () => repo.origin.git("branch", "--format=%(refname:short)").split("\n"),

    /** The report of `orq motor run`, with its `exit`. */
    async motor(...words: Words) {
      const { exit, stdout, stderr } = await orq.run("motor run", ...words)
      if (stdout === "") throw new Error(`orq motor run printed no report:\n${stderr}`)
      return { exit, ...JSON.parse(stdout) }
    },

    async wave(stories: string, flags = "", coordinator = "motor") {
      await orq.json(`coord registrar ${coordinator} --projeto ${slug}`)
      return orq.json(`--coord ${coordinator} onda criar Noite --us ${stories} ${flags}`.trim())
    },

    /** What a wave file would have said. */
    describe: (ref: number, title: string, description = "") =>
      orq.sql(
        "INSERT OR REPLACE INTO ext_us (projeto, ref, titulo, descricao) VALUES (?, ?, ?, ?)",
        slug,
        ref,
        title,
        description,
      ),

    statuses: () => orq.sql("SELECT status FROM us ORDER BY ref").map(({ status }) => status),
    questions: () => orq.sql("SELECT ref, texto, aberta FROM pendencia ORDER BY id"),
    claims: () => orq.sql("SELECT * FROM ext_reivindicacao"),
    deliveries: () => orq.sql("SELECT branch, head, estado FROM ext_entrega ORDER BY id"),
    conditions: (key: string) => orq.sql("SELECT * FROM ext_condicao WHERE chave = ?", key),
    events: (type: string) =>
      orq
        .sql("SELECT ref, detalhe FROM evento WHERE tipo = ?", type)
        .map(({ ref, detalhe }) => ({ ref, ...JSON.parse(detalhe) })),
  }
}

export type World = ReturnType<typeof makeWorld>

export const keyReference = "op://dev/linear/key"

/** Project `dev`, tracked in Linear, whose key is in 1Password. */
export async function makeLinearWorld({ agent = works, project = {}, env = {} as Env, spawn = undefined } = {}) {
  const op = makeOp()
  const linear = await started(startLinear(secretAt(keyReference)))
  const world = makeWorld({
    agent,
    spawn,
    slug: "dev",
    project: { tracker: "linear", segredos: { LINEAR_API_KEY: keyReference }, ...project },
    env: { ...op.env, ...linear.env, ...env },
  })
  return { ...world, op, linear }
}

/** Gives the clone a forge's URL as its remote, while git still reaches the bare repository. */
export function hostAt({ repo }: World, url: string) {
  repo.git("config", `url.${repo.origin.path}.insteadOf`, url)
  repo.git("config", "remote.origin.url", url)
}

export function isRunning(pid: string) {
  try {
    return !readFileSync(`/proc/${pid.trim() || "none"}/stat`, "utf8").includes(") Z ")
  } catch {
    return false
  }
}
