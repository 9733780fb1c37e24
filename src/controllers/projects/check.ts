import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { Agents } from "../../adapters/agents/agents.ts"
import type { Forge } from "../../adapters/forge/forge.ts"
import { trySigning } from "../../adapters/git/commit-checks.ts"
import type { Git } from "../../adapters/git/git.ts"
import { remoteUrl } from "../../adapters/git/story-checkout.ts"
import { Credentials, Secrets } from "../../adapters/secrets.ts"
import { type CheckItem, passed, refused } from "../../domain/projects/check-item.ts"
import type { DeclaredProject } from "../../domain/projects/projects.ts"
import { shellWord } from "../../domain/text.ts"
import { usesRepositoryIssues } from "../../domain/trackers/descriptors.ts"
import { readInstructionsFile } from "../../store/projects/instructions-file.ts"
import type { GuardOptions, Suspensions } from "../../store/sources/suspensions.ts"
import type { Settings, Variables } from "../../system/settings.ts"
import { projectEnvironment } from "./environment.ts"
import { forgeProjectFor } from "./forge.ts"

type Checked<R> = Effect.Effect<ReadonlyArray<CheckItem>, never, R>

/** A check that could not be made has failed, with that cause. */
export const orRefused =
  (name: string) =>
  <R>(check: Effect.Effect<ReadonlyArray<CheckItem>, { readonly message: string }, R>): Checked<R> =>
    Effect.catchAll(check, ({ message }) => Effect.succeed([refused(name, message)]))

/** Gives an item only for a clone that cannot be worked in. */
const checkClone = (project: DeclaredProject): Checked<Git> =>
  Effect.map(remoteUrl(project), (url) => {
    const { repo, remote } = project
    if (!/^\.\.?(\/|$)/.test(url)) return []
    const fix = ["git", "-C", repo, "remote", "set-url", remote, resolve(repo, url)].map(shellWord).join(" ")
    return [refused("repo", `o remoto ${remote} é um caminho relativo, que um worktree não alcança; rode \`${fix}\``)]
  }).pipe(orRefused("repo"))

const checkAgents = ({ agent, reviewer, repo }: DeclaredProject, env: Variables): Checked<Agents> =>
  Effect.gen(function* () {
    const { check } = yield* Agents
    const ofAgent = yield* check(agent, { cwd: repo, env })
    const ofReviewer = reviewer ? yield* check(reviewer, { cwd: repo, env }) : []
    const renamed = (name: string): string => (name === "agente" ? "revisor" : `${name} do revisor`)
    return [...ofAgent, ...ofReviewer.map((item) => ({ ...item, name: renamed(item.name) }))]
  })

const checkSigning = ({ repo }: DeclaredProject, env: Variables): Checked<Git> =>
  Effect.mapBoth(trySigning(repo, env), {
    onSuccess: (signs) => [
      passed("assinatura", signs ? "um commit de teste foi assinado" : "os commits não são assinados"),
    ],
    onFailure: ({ message }) => ({ message: `um commit não pôde ser assinado: ${message}` }),
  }).pipe(orRefused("assinatura"))

/** A token that may not push is no obstacle, since git may push with a key. */
const checkForge = (project: DeclaredProject, options: GuardOptions): Checked<Forge | Suspensions> =>
  Effect.gen(function* () {
    const { remote, delivery, tracker } = project
    if (delivery !== "pr" && !usesRepositoryIssues(tracker)) return []
    const found = yield* forgeProjectFor(project, options)
    if (!found) {
      const setting = delivery === "pr" ? "entrega: pr" : `tracker: ${tracker}`
      return [refused("forja", `${project.slug} tem \`${setting}\`, mas o remoto ${remote} não é o de uma forja`)]
    }
    const where = `${found.host}/${found.path}`
    if (delivery === "pr" && !found.canOpenMergeRequests)
      return [refused("forja", `${where} não aceita MRs desta conta`)]
    return [passed("forja", found.fork ? `${where}, a partir do fork ${found.fork.path}` : where)]
  }).pipe(orRefused("forja"))

const checkInstructions = (project: DeclaredProject): Checked<never> =>
  readInstructionsFile(project).pipe(
    Effect.as(project.instructionsFile ? [passed("instrucoes", project.instructionsFile)] : []),
    orRefused("instrucoes"),
  )

/** What would otherwise fail after an agent was paid. It calls no model, and runs none of the project's code. */
export const checkProject = (
  project: DeclaredProject,
  options: GuardOptions = {},
): Checked<Agents | Forge | Git | Secrets | Settings | Suspensions> =>
  Effect.gen(function* () {
    const { redact } = yield* Secrets
    const clone = yield* checkClone(project)
    if (clone.length > 0) return clone
    const { credentials, env } = yield* projectEnvironment(project)
    const groups = yield* Effect.all([
      checkAgents(project, env),
      checkSigning(project, env),
      Effect.provideService(checkForge(project, options), Credentials, credentials),
      checkInstructions(project),
    ])
    return groups.flat().map((item) => ({ ...item, message: redact(item.message) }))
  }).pipe(orRefused("segredos"))
