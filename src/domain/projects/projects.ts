import * as Duration from "effect/Duration"
import * as Either from "effect/Either"
import type { ForgeTool } from "../deliveries/merge-request.ts"
import type { Parsed } from "../errors.ts"
import { readYaml } from "../parsing/yaml.ts"
import { isSafe, quoted } from "../text.ts"
import { parseDuration } from "../time.ts"
import { trackers } from "../trackers/descriptors.ts"
import { parseProject } from "../waves/refs.ts"
import { type AgentEntry, type Argv, type Entry, ProjectsFile, type Reaction } from "./file.ts"
import { branchFrom, branchTemplateFlaw, clashWithBase, defaultBranchTemplate, titleTemplateFlaw } from "./templates.ts"

export type { Argv, Reaction }
export type AgentKind = AgentEntry["kind"]

export interface Agent {
  readonly kind: AgentKind
  readonly argv: ReadonlyArray<string>
}

/** A project as `projetos.yaml` declares it, with the defaults that need no question to the remote. */
export interface DeclaredProject {
  readonly slug: string
  readonly repo: string
  readonly declaredBase: string | undefined
  readonly remote: string
  readonly tracker: NonNullable<Entry["tracker"]>
  readonly delivery: "branch" | "pr"
  readonly forge?: "github" | "gitlab" | undefined
  readonly prepare?: Argv | undefined
  readonly verify?: Argv | undefined
  readonly agent: Agent
  /** For the agent, and apart for each of `preparar` and `verificar`. */
  readonly limit: Duration.Duration
  readonly reviewer?: (Agent & { readonly limit: Duration.Duration }) | undefined
  /** The most turns for one cause in a row, the first included. */
  readonly rounds: number
  readonly parallel: number
  readonly reactTo: ReadonlyArray<Reaction>
  /** Logins of the review bots to obey, as typed: with or without `[bot]`. */
  readonly bots: ReadonlyArray<string>
  /** In US dollars, for one story and for any 24 hours. */
  readonly budget: { readonly story?: number | undefined; readonly day?: number | undefined }
  readonly titleTemplate?: string | undefined
  readonly branchTemplate: string
  /** An absolute path. */
  readonly instructionsFile?: string | undefined
  readonly mergeRequest: {
    readonly draft: boolean
    readonly labels: ReadonlyArray<string>
    readonly reviewers: ReadonlyArray<string>
  }
  /** With `forja`, the cleanup takes the forge's approval of a merged head for a recorded one. */
  readonly approval?: "manual" | "forja" | undefined
  /** Globs that may be delivered although the guard would hold them back. */
  readonly allowed: ReadonlyArray<string>
  readonly states: { readonly working?: string | undefined; readonly review?: string | undefined }
  /** References by variable name, never values. */
  readonly secrets: Readonly<Record<string, string>>
}

/** A project whose clone can be worked in. */
export interface Project extends DeclaredProject {
  /** The declared base, or else the remote's default branch. */
  readonly base: string
}

/** Release 1.0.0 stored no base with a story's work, and took a missing `base` for `main`. */
export const baseOfOlderWork = ({ declaredBase }: DeclaredProject): string => declaredBase ?? "main"

const clients = { github: "gh", gitlab: "glab" } as const

/** The client for the project's forge; undefined if only the host's name can tell. */
export const forgeToolOf = ({ forge, tracker }: Pick<DeclaredProject, "forge" | "tracker">): ForgeTool | undefined =>
  (forge && clients[forge]) ?? (tracker === "nenhum" ? undefined : trackers[tracker].forge)

/** Fails with a reason for the key at `path`, within one project's entry. */
type Refuse = (path: ReadonlyArray<string>, reason: string, recovery?: string) => Parsed<never>

const notProse = /\.(repo|limite|branch|instrucoes|segredos\.\w+)$/

const longestLimit = Duration.days(7)

const parseAgent = (
  name: string,
  { kind, argv, limit: typed = "45m" }: AgentEntry,
  refuse: Refuse,
): Parsed<Agent & { readonly limit: Duration.Duration }> => {
  if (kind === "comando" && argv === undefined) return refuse([name], "o tipo comando exige argv")
  const limit = Either.getOrElse(parseDuration(typed.replaceAll(" ", "")), () => Duration.zero)
  return Duration.isZero(limit) || Duration.greaterThan(limit, longestLimit)
    ? refuse([name, "limite"], `${quoted(typed)} não é uma duração de até 168h, como 45m`)
    : Either.right({ kind, argv: argv ?? [], limit })
}

const checkSecrets = (secrets: Readonly<Record<string, string>>, refuse: Refuse): Parsed<void> => {
  for (const [variable, reference] of Object.entries(secrets)) {
    if (!/^[A-Za-z_]\w*$/.test(variable)) return refuse(["segredos"], `${quoted(variable)} não é uma variável`)
    // What is written there may be the secret itself, so it is not repeated.
    if (!/^op:\/\/[^/]+\/[^/]+\/./.test(reference) || !isSafe(reference)) {
      return refuse(["segredos", variable], "esperava uma referência op://cofre/item/campo")
    }
  }
  return Either.void
}

const parseEntry = (
  slug: string,
  entry: Entry,
  locate: (path: string) => string,
  refuse: Refuse,
): Parsed<DeclaredProject> =>
  Either.gen(function* () {
    const { base, titleTemplate, branchTemplate = defaultBranchTemplate, mergeRequest, secrets = {}, ...rest } = entry
    const check = (name: string, flaw: string | undefined): Parsed<void> => (flaw ? refuse([name], flaw) : Either.void)
    const pathAt = (name: string, path: string): Parsed<string> =>
      path.trim() === "" || !isSafe(path) ? refuse([name], "não é um caminho") : Either.right(locate(path))

    yield* check("branch", branchTemplateFlaw(branchTemplate, slug))
    yield* check("base", base && clashWithBase(branchTemplate, slug, base))
    if (titleTemplate !== undefined) yield* check("titulo", titleTemplateFlaw(titleTemplate))
    const issuesOn = forgeToolOf({ tracker: entry.tracker ?? "nenhum" })
    if (entry.forge && issuesOn && issuesOn !== clients[entry.forge]) {
      return yield* refuse(["tracker"], `o repositório está no ${entry.forge}, e as suas issues também`)
    }
    yield* checkSecrets(secrets, refuse)
    const { limit, ...agent } = yield* parseAgent("agente", entry.agent, refuse)

    return {
      ...rest,
      slug,
      repo: yield* pathAt("repo", entry.repo),
      declaredBase: base,
      remote: entry.remote ?? "origin",
      tracker: entry.tracker ?? "nenhum",
      delivery: entry.delivery ?? "branch",
      agent,
      limit,
      reviewer: entry.reviewer && (yield* parseAgent("revisor", entry.reviewer, refuse)),
      rounds: entry.rounds ?? 3,
      parallel: entry.parallel ?? 1,
      reactTo: entry.reactTo ?? [],
      bots: entry.bots ?? [],
      budget: entry.budget ?? {},
      titleTemplate,
      branchTemplate,
      instructionsFile:
        entry.instructionsFile === undefined ? undefined : yield* pathAt("instrucoes", entry.instructionsFile),
      mergeRequest: {
        draft: mergeRequest?.draft ?? false,
        labels: mergeRequest?.labels ?? [],
        reviewers: mergeRequest?.reviewers ?? [],
      },
      allowed: entry.allowed ?? [],
      states: entry.states ?? {},
      secrets,
    }
  })

const firstBranch = ({ branchTemplate, slug }: DeclaredProject): string =>
  branchFrom(branchTemplate, { project: slug, ref: 1 })

/** `locate` makes a path absolute. */
export const parseProjects = (
  file: string,
  text: string,
  locate: (path: string) => string,
): Parsed<ReadonlyMap<string, DeclaredProject>> =>
  Either.gen(function* () {
    const { value, problemAt } = yield* readYaml(ProjectsFile, { file, text, code: "projetos_invalido", notProse })
    const projects = new Map<string, DeclaredProject>()
    for (const [name, entry] of Object.entries(value.projects)) {
      const refuse: Refuse = (path, reason, recovery) =>
        Either.left(problemAt(["projetos", name, ...path], `${[name, ...path].join(".")}: ${reason}`, recovery))

      const slug = yield* Either.orElse(parseProject(name), ({ message, recovery }) => refuse([], message, recovery))
      if (projects.has(slug)) return yield* refuse([], `o projeto ${slug} aparece mais de uma vez`)
      const project = yield* parseEntry(slug, entry, locate, refuse)
      const twin = [...projects.values()].find(
        (other) => other.repo === project.repo && firstBranch(other) === firstBranch(project),
      )
      if (twin) return yield* refuse(["branch"], `daria as mesmas branches de ${twin.slug}`, "inclua {projeto} nela")
      projects.set(slug, project)
    }
    return projects
  })
