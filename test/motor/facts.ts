import * as Either from "effect/Either"
import { Work } from "../../src/domain/motor/work.ts"
import { parseProjects } from "../../src/domain/projects/projects.ts"

/** Hand-made facts, for the tables over the motor's pure rules. */
export const projectWith = (entry: object = {}) => {
  const loja = { repo: "/app", agente: { tipo: "comando", argv: ["agent"] }, ...entry }
  const text = JSON.stringify({ versao: 1, projetos: { loja } })
  return Either.getOrThrow(parseProjects("projetos.yaml", text, (path) => path)).get("loja")
}

export const storyWith = (more: object = {}) => ({
  id: "TG-1",
  key: "loja/1",
  project: "loja",
  ref: 1,
  waveId: 1,
  status: "wait",
  paneId: null,
  cancelled: false,
  dependsOn: [],
  questions: [],
  mergeRequests: [],
  branches: [],
  ...more,
})

export const workWith = (more: object = {}) => Work.make({ round: 1, branch: "orq/loja-1", base: "main", ...more })

export const branchDelivery = (state: string, branch = "orq/loja-1", head = "H") => ({
  branch,
  base: "main",
  head,
  state,
})

let nextId = 0

export const turnWith = (cause: string, more: object = {}) => ({
  id: ++nextId,
  role: "agente",
  cause,
  requested: false,
  result: "concluido",
  startedAt: "2026-01-01T00:00:00Z",
  endedAt: "2026-01-01T00:01:00Z",
  costUsd: null,
  inputTokens: null,
  outputTokens: null,
  title: null,
  summary: null,
  collected: true,
  closed: false,
  ...more,
})

export const causeWith = (kind: string, more: object = {}) => ({
  id: ++nextId,
  kind,
  evidence: `${kind} ${nextId}`,
  text: "",
  handled: false,
  ...more,
})

/** A day in which `turns` turns have cost this much, and others under way have these caps. */
export const dayUse = (costUsd = 0, turns = Math.sign(costUsd), reserved: number[] = []) => ({
  ended: [{ costUsd, turns, inputTokens: 0, outputTokens: 0 }],
  reserved,
})

/** A released story that nobody has touched. */
export const factsWith = (more: object = {}) => ({
  story: storyWith(),
  wave: { id: 1, order: "livre", maxParallel: null, closedAt: null },
  project: projectWith(),
  parents: [],
  work: undefined,
  turns: [],
  causes: [],
  attempts: undefined,
  hasClaim: false,
  dayUse: dayUse(),
  claimed: false,
  failedInRun: false,
  isManualRun: false,
  notYet: undefined,
  paused: undefined,
  ...more,
})
