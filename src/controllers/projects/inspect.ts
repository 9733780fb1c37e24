import * as Effect from "effect/Effect"
import { remoteTips } from "../../adapters/git/landing.ts"
import { trialWorktree } from "../../adapters/git/trial-worktree.ts"
import { Trackers } from "../../adapters/trackers/trackers.ts"
import { type CheckItem, passed, refused } from "../../domain/projects/check-item.ts"
import type { DeclaredProject, Project } from "../../domain/projects/projects.ts"
import { branchFrom } from "../../domain/projects/templates.ts"
import { openStories } from "../../domain/snapshot.ts"
import { shellWord } from "../../domain/text.ts"
import { read } from "../../store/db/database.ts"
import { findWork } from "../../store/motor/work.ts"
import { currentSnapshot } from "../../store/snapshot.ts"
import { Suspensions } from "../../store/sources/suspensions.ts"
import type { MotorServices } from "../motor/services.ts"
import { checkProject, orRefused } from "./check.ts"
import { withBase } from "./load.ts"
import { trialOf } from "./trial.ts"

type Checked = Effect.Effect<ReadonlyArray<CheckItem>, never, MotorServices>

/** Whoever asks for a check may have just logged in. */
const afresh = { force: true }

const checkTracker = (project: DeclaredProject): Checked =>
  Effect.gen(function* () {
    const access = yield* (yield* Trackers).of(project)
    if (access === undefined) return []
    const tracker = yield* access.open
    const exists = yield* (yield* Suspensions).guard(access.scope, afresh)(tracker(({ hasProject }) => hasProject))
    const missing = `o ${project.tracker} não tem o projeto ${project.slug}, ou a conta não o enxerga`
    return [exists ? passed("tracker", project.tracker) : refused("tracker", missing)]
  }).pipe(orRefused("tracker"))

/** The branches that the project's waiting stories would get, if the remote already has them from elsewhere. */
const checkBranches = ({ slug, repo, remote, branchTemplate }: Project): Checked =>
  Effect.gen(function* () {
    const stories = openStories(yield* read(currentSnapshot))
    const waiting = stories.filter(
      ({ project, status, cancelled }) => project === slug && status === "wait" && !cancelled,
    )
    const unstarted = yield* read(Effect.filter(waiting, (story) => Effect.map(findWork(story), (work) => !work)))
    const tips = yield* remoteTips(repo, remote)
    const leftovers = unstarted.map((story) => branchFrom(branchTemplate, story)).filter((branch) => tips.has(branch))
    if (leftovers.length === 0) return [passed("branch", `nenhuma US em espera já tem branch em ${remote}`)]
    const removal = ["git", "-C", repo, "push", remote, "--delete", ...leftovers].map(shellWord).join(" ")
    return [refused("branch", `${remote} já tem ${leftovers.join(", ")}; se é sobra, apague com \`${removal}\``)]
  }).pipe(orRefused("branch"))

const checkHook = (project: Project): Checked =>
  Effect.gen(function* () {
    const trial = yield* trialOf(project, yield* trialWorktree(project))
    const prepared = project.prepare ? [yield* trial.run("preparar", project.prepare)] : []
    return prepared.every(({ ok }) => ok) ? [...prepared, yield* trial.title(project.titleTemplate)] : prepared
  }).pipe(Effect.scoped, orRefused("worktree"))

/** Every check of a project, with those that the motor can only make story by story. */
export const inspectProject = (declared: DeclaredProject): Checked =>
  Effect.gen(function* () {
    const cheap = yield* checkProject(declared, afresh)
    // The other checks would only repeat these failures.
    if (cheap.some(({ name }) => name === "repo" || name === "segredos")) return cheap
    const inClone = yield* withBase(declared).pipe(
      Effect.flatMap((project) =>
        Effect.map(Effect.all([checkBranches(project), checkHook(project)]), (groups) => groups.flat()),
      ),
      orRefused("base"),
    )
    return [...cheap, ...(yield* checkTracker(declared)), ...inClone]
  })
