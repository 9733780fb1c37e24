import { basename, join } from "node:path"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { Forge } from "../../adapters/forge/forge.ts"
import { cloneAround, latestSubjects, pushRemote } from "../../adapters/git/clone.ts"
import { DefaultBranches } from "../../adapters/git/default-branch.ts"
import { remoteTips } from "../../adapters/git/landing.ts"
import { findMergeRequestTemplate } from "../../adapters/git/merge-request-template.ts"
import { type TrialWorktree, trialWorktree } from "../../adapters/git/trial-worktree.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import type { WrittenEntry } from "../../domain/projects/add-entry.ts"
import { type CheckItem, passed } from "../../domain/projects/check-item.ts"
import { titleTemplatesFor } from "../../domain/projects/commit-convention.ts"
import { type NextStep, nextStepFor, slugFrom } from "../../domain/projects/first-story.ts"
import { type DeclaredProject, forgeToolOf } from "../../domain/projects/projects.ts"
import { storyOfBranch } from "../../domain/projects/templates.ts"
import { commandLine } from "../../domain/projects/toolchains.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import type { Story } from "../../domain/waves/story.ts"
import { Database, read } from "../../store/db/database.ts"
import { addProject, planProject, projectsSoFar } from "../../store/projects/add-project.ts"
import { storiesOfProject } from "../../store/waves/stories.ts"
import { resolveLinks } from "../../system/links.ts"
import type { MotorServices } from "../motor/services.ts"
import { checkProject } from "./check.ts"
import { withBase } from "./load.ts"
import { type Client, filesIn, findClient, proposeEntry } from "./propose.ts"
import { trialOf } from "./trial.ts"

type SetUpTask<A> = Effect.Effect<A, OrqError | SourceFailure, MotorServices>

export interface SetUpRequest {
  /** Any folder of the clone. */
  readonly directory: string
  readonly slug: string | undefined
  readonly client: Client | undefined
}

/** The person's part. A question that they decline fails, and nothing is written. */
export interface Dialog {
  readonly review: (slug: string, entry: WrittenEntry) => Effect.Effect<WrittenEntry, OrqError>
  readonly acceptFailures: (items: ReadonlyArray<CheckItem>) => Effect.Effect<void, OrqError>
  readonly progress: (doing: string) => Effect.Effect<void>
}

export interface SetUp {
  readonly slug: string
  /** Undefined if the clone was already declared. */
  readonly entry: WrittenEntry | undefined
  readonly items: ReadonlyArray<CheckItem>
  readonly next: NextStep
}

const describeForge = (project: DeclaredProject, worktree: string): SetUpTask<ReadonlyArray<CheckItem>> =>
  Effect.gen(function* () {
    const forge = yield* Forge
    const host = yield* forge.locate({ ...project, tool: forgeToolOf(project) })
    if (!host) return []
    if (project.delivery === "branch") {
      const hint = `se ${host.host} é um GitLab ou um GitHub, faça login com o glab ou o gh e use \`entrega: pr\``
      return [passed("entrega", `só a branch, sem MR; ${hint}`)]
    }
    // A login that is refused has its item already.
    const login = yield* Effect.orElseSucceed(forge.checkLogin(host), () => null)
    const template = yield* findMergeRequestTemplate(worktree, "HEAD")
    return [
      ...(login ? [passed("login na forja", `${login} em ${host.host}`)] : []),
      passed("modelo de MR", template ? "as MRs seguirão o do repositório" : "o repositório não tem um"),
    ]
  })

/** All the checks, with `preparar` and `verificar`. Gives the first of the templates that the hooks take. */
const tryOut = (
  project: DeclaredProject,
  place: TrialWorktree,
  [likeliest, ...others]: Arr.NonEmptyReadonlyArray<string | undefined>,
  { progress }: Dialog,
): SetUpTask<{ readonly items: ReadonlyArray<CheckItem>; readonly template: string | undefined }> =>
  Effect.gen(function* () {
    const items = [
      ...(yield* checkProject(project, { force: true })),
      ...(yield* describeForge(project, place.worktree)),
    ]
    const trial = yield* trialOf(project, place)
    for (const [step, argv] of [
      ["preparar", project.prepare],
      ["verificar", project.verify],
    ] as const) {
      if (argv) yield* progress(`${step}: ${commandLine(argv)}`)
      const item = argv ? yield* trial.run(step, argv) : passed(step, "nenhum comando")
      items.push(item)
      if (step === "preparar" && !item.ok) return { items, template: likeliest }
    }
    const first = yield* trial.title(likeliest)
    for (const template of first.ok ? [] : others) {
      const item = yield* trial.title(template)
      if (item.ok) return { items: [...items, item], template }
    }
    return { items: [...items, first], template: likeliest }
  })

const nextStep = (project: DeclaredProject, stories: ReadonlyArray<Story>): SetUpTask<NextStep> =>
  Effect.map(remoteTips(project.repo, project.remote), (tips) => {
    const pushed = [...tips.keys()].flatMap((name) => storyOfBranch(project.branchTemplate, project.slug, name) ?? [])
    return nextStepFor(project, [...stories, ...pushed].reduce((last, { ref }) => Math.max(last, ref), 0) + 1)
  })

const tryDeclared = (project: DeclaredProject, dialog: Dialog): SetUpTask<SetUp> =>
  Effect.gen(function* () {
    const place = yield* trialWorktree(yield* withBase(project))
    const { items } = yield* tryOut(project, place, [project.titleTemplate], dialog)
    const next = yield* nextStep(project, yield* read(storiesOfProject(project.slug)))
    return { slug: project.slug, entry: undefined, items, next }
  }).pipe(Effect.scoped)

const declare = (slug: string, repo: string, client: Client | undefined, dialog: Dialog): SetUpTask<SetUp> =>
  Effect.gen(function* () {
    const remote = yield* pushRemote(repo)
    if (remote === undefined) {
      const local = 'sem uma forja, basta `git clone --bare . "$PWD.git" && git remote add origin "$PWD.git"`'
      return yield* problem("uso", `${repo} não tem um remoto, e o motor entrega com um push`, `adicione um; ${local}`)
    }
    const upstream = { repo, remote, base: yield* (yield* DefaultBranches).of(repo, remote) }
    const place = yield* trialWorktree(upstream)
    const files = filesIn(place.worktree)
    const templates = titleTemplatesFor(files, yield* latestSubjects(place.worktree), slug)
    const stories = yield* read(storiesOfProject(slug))
    const proposal = yield* proposeEntry({
      ...upstream,
      files,
      agent: { tipo: client ?? (yield* findClient(repo)) ?? "claude" },
      titleTemplate: templates[0],
      inTaiga: stories.some(({ tracker }) => tracker.title !== null),
    })

    const reviewed = yield* dialog.review(slug, proposal)
    const { project } = yield* planProject(slug, reviewed)
    const { items, template } = yield* tryOut(project, place, templates, dialog)
    if (items.some(({ ok }) => !ok)) yield* dialog.acceptFailures(items)
    const entry = { ...reviewed, titulo: template }
    const next = yield* nextStep(project, stories)
    yield* addProject(slug, entry, join((yield* Database).stateDir, "projetos.lock"))
    return { slug, entry, items, next }
  }).pipe(Effect.scoped)

/** Adds a clone to `projetos.yaml` after trying it. One that is there already is only tried. */
export const setUpProject = ({ directory, slug: named, client }: SetUpRequest, dialog: Dialog): SetUpTask<SetUp> =>
  Effect.gen(function* () {
    const repo = yield* cloneAround(directory)
    if (repo === undefined) {
      return yield* problem("uso", `${directory} não está num clone git`, "rode no clone, ou aponte-o com --repo")
    }
    const projects = yield* projectsSoFar
    const declared = Arr.filter(projects.values(), (project) => resolveLinks(project.repo) === resolveLinks(repo)).find(
      (project) => named === undefined || project.slug === named,
    )
    if (declared) return yield* tryDeclared(declared, dialog)

    const slug = named ?? slugFrom(basename(repo))
    const other = projects.get(slug)
    if (other) return yield* problem("projeto_duplicado", `o projeto ${slug} já é o do clone ${other.repo}`)
    return yield* declare(slug, repo, client, dialog)
  })
