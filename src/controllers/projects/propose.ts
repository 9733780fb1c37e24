import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Agents } from "../../adapters/agents/agents.ts"
import { Forge } from "../../adapters/forge/forge.ts"
import type { Upstream } from "../../adapters/git/story-checkout.ts"
import type { WrittenEntry } from "../../domain/projects/add-entry.ts"
import { commandsFor, type RepositoryFiles } from "../../domain/projects/toolchains.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { decodeText } from "../../system/files.ts"

export const clients = ["claude", "codex"] as const
export type Client = (typeof clients)[number]

export const filesIn = (directory: string): RepositoryFiles => ({
  names: readdirSync(directory),
  has: (path) => existsSync(join(directory, path)),
  read: (path) =>
    Either.getOrElse(
      Either.try(() => decodeText(readFileSync(join(directory, path)))),
      () => "",
    ),
})

/** The first client that is ready to work, else the first that is installed. */
export const findClient = (repo: string): Effect.Effect<Client | undefined, never, Agents> =>
  Effect.gen(function* () {
    const { check } = yield* Agents
    let installed: Client | undefined
    for (const kind of clients) {
      const items = yield* check({ kind, argv: [] }, { cwd: repo, env: {} })
      if (items.every(({ ok }) => ok)) return kind
      if (items[0]?.ok) installed ??= kind
    }
    return installed
  })

/** A host named like a forge gets MRs even before the login. Any other does if one of the clients knows the project. */
export const findDelivery = (
  clone: Upstream,
): Effect.Effect<Pick<WrittenEntry, "entrega" | "forja">, SourceFailure, Forge> =>
  Effect.gen(function* () {
    const forge = yield* Forge
    const located = yield* forge.locate(clone)
    if (located === undefined) return { entrega: "branch" }
    if (located.tool === "gh" || /(^|[.-])gitlab[.-]/.test(located.host)) return { entrega: "pr" }
    if (yield* Effect.isSuccess(forge.resolveProject(clone))) return { entrega: "pr" }
    const isGitHub = yield* Effect.isSuccess(forge.resolveProject({ ...clone, tool: "gh" }))
    return isGitHub ? { entrega: "pr", forja: "github" } : { entrega: "branch" }
  })

export interface Findings extends Upstream {
  readonly files: RepositoryFiles
  readonly agent: WrittenEntry["agente"]
  readonly titleTemplate: string | undefined
  /** Taiga has been answering for its stories, as it does for any project that is not listed. */
  readonly inTaiga: boolean
}

/** The entry that suits a clone. */
export const proposeEntry = (findings: Findings): Effect.Effect<WrittenEntry, SourceFailure, Forge> =>
  Effect.map(findDelivery(findings), (delivery) => {
    const { repo, base, remote, files, agent, titleTemplate, inTaiga } = findings
    const { prepare, verify } = commandsFor(files)
    return {
      repo,
      base,
      remoto: remote === "origin" ? undefined : remote,
      tracker: inTaiga ? "taiga" : undefined,
      ...delivery,
      preparar: prepare,
      verificar: verify,
      agente: agent,
      titulo: titleTemplate,
      reagir: ["ci", "revisao", "conflito"],
    }
  })
