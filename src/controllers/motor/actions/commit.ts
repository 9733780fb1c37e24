import { stripVTControlCharacters } from "node:util"
import type { NonEmptyReadonlyArray } from "effect/Array"
import * as Effect from "effect/Effect"
import { commitTree, type HookRefusal } from "../../../adapters/git/commits.ts"
import { inspectOutgoing } from "../../../adapters/git/guard.ts"
import { resolveCommit, uncommit, unstage } from "../../../adapters/git/history.ts"
import { pushHead } from "../../../adapters/git/push.ts"
import { isCleanAt, readFiles } from "../../../adapters/git/trees.ts"
import { Secrets } from "../../../adapters/secrets.ts"
import { storyFailure } from "../../../domain/motor/failures.ts"
import { lastLines, usefulLines } from "../../../domain/motor/output-tail.ts"
import { commitMessage, subjectsOf } from "../../../domain/motor/subject.ts"
import { describeChange } from "../../../domain/motor/turn.ts"
import { toolChangesOf, type Work } from "../../../domain/motor/work.ts"
import { describeRefusals, type Refusal } from "../../../domain/secrets/refusal.ts"
import { addCause } from "../../../store/motor/turns.ts"
import { chooseSubject } from "../../projects/check-subject.ts"
import { appendToLog } from "../program-output.ts"
import type { Task } from "../services.ts"
import { leavingNoTrace } from "./checks.ts"
import {
  beginStep,
  type Context,
  digest,
  knownCommits,
  refuse,
  requiredCommits,
  saveWork,
  toolDifference,
} from "./context.ts"

/** The subject to use, and after it those that no hook has refused yet. */
export const subjectsFor = ({ story, project, text, turns, work }: Context): NonEmptyReadonlyArray<string> => {
  const agentTitle = describeChange(turns).title
  const all = subjectsOf({ template: project.titleTemplate, story, storyTitle: text.title, agentTitle })
  return work.subject !== null && all.includes(work.subject)
    ? [work.subject, ...all.slice(all.indexOf(work.subject) + 1)]
    : all
}

export const subjectFor = (context: Context): string => subjectsFor(context)[0]

/** One formatter needs one more commit attempt. The third allows for two that rewrite each other's output. */
const maxPasses = 3

const blameHook = (
  context: Context,
  verb: "commit" | "push",
  { output }: HookRefusal,
  facts: Partial<Work>,
): Task<void> =>
  Effect.gen(function* () {
    const { story, work } = context
    const subject = subjectFor(context)
    const said = lastLines((yield* Secrets).redact(stripVTControlCharacters(output)))
    yield* appendToLog(story, `hook de ${verb}`, output)
    const cause = {
      kind: "hook",
      evidence: `${verb} ${facts.tree ?? work.tree} ${digest(subject)}`,
      summary: `um hook recusou o ${verb}: ${usefulLines(said)}`,
      text: `Um hook recusou o ${verb} de "${subject}":\n${said}`,
    } as const
    yield* saveWork(context, facts, addCause(story, cause))
  })

/** A subject that the hooks take in another case or length costs no turn: the next pass commits with that one. */
const handleRefusal = (context: Context, refusal: HookRefusal, facts: Partial<Work>): Task<void> =>
  Effect.gen(function* () {
    const { story, checkout, env } = context
    const subjects = subjectsFor(context)
    const { subject } = yield* chooseSubject({ worktree: checkout.worktree, story, subjects, env })
    if (subject === subjects[0]) return yield* blameHook(context, "commit", refusal, facts)
    yield* appendToLog(story, "hook de commit", `${refusal.output}\n→ o assunto passa a ser: ${subject}`)
    yield* saveWork(context, { ...facts, subject })
  })

/** Commits the story's tree. What a hook rewrites in it is committed too, and any file that a hook adds is not. */
export const commit = (context: Context, verified: string): Task<void> =>
  Effect.gen(function* () {
    const { story, checkout, work, env } = context
    const { worktree } = checkout
    const message = commitMessage(story, subjectFor(context))
    yield* beginStep(context, "commit")
    let tree = verified
    let committed = false
    for (let pass = 1; ; pass++) {
      const refusal: HookRefusal | undefined = yield* commitTree(worktree, {
        tree,
        message,
        env,
        flags: committed ? ["--amend"] : [],
      })
      committed ||= refusal === undefined
      const head = yield* resolveCommit(worktree)
      if (!refusal && !work.toolChanges && (yield* isCleanAt(worktree, head.id)))
        return yield* saveWork(context, { tree: head.tree, head: head.id })
      const before = refusal ? tree : head.tree
      const files = yield* readFiles(worktree, toolDifference(work))
      const after =
        files.kept === before ? before : (yield* readFiles(worktree, toolDifference(work), { tracked: true })).kept
      tree = after
      if (after !== before && pass < maxPasses) continue

      const kept = refusal ? after : head.tree
      const toolChanges = toolChangesOf(kept, files.all, work.toolChanges?.outsideTrees)
      return yield* refusal
        ? handleRefusal(context, refusal, { tree: kept, toolChanges })
        : saveWork(context, { tree: kept, head: head.id, toolChanges })
    }
  })

/** The unpushed commits are taken back at once, so that none still carries what was refused after it is taken out. */
const holdBack = (context: Context, refusals: ReadonlyArray<Refusal>): Task<void> =>
  Effect.gen(function* () {
    const { checkout, work } = context
    const remaining = refusals.filter(({ inHead }) => inHead)
    yield* uncommit(checkout.worktree, knownCommits(context), requiredCommits(work))
    yield* unstage(
      checkout.worktree,
      remaining.map(({ path }) => path),
    )
    yield* saveWork(context, { tree: null, head: null })

    const hasSecret = refusals.some(({ secret }) => secret)
    const kind = hasSecret ? "segredo_no_commit" : "recusada"
    const what = `${hasSecret ? "há um segredo" : "há algo que não pode sair desta máquina"} nas mudanças em ${checkout.worktree}`
    const message = `${what}; nada foi enviado: ${describeRefusals(refusals)}`
    if (remaining.length === 0)
      return yield* storyFailure(kind, `${message}. A próxima tentativa refaz os commits sem isso`)
    yield* refuse(
      context,
      kind,
      `${message}. Tire isso do worktree${hasSecret ? "" : ", ou libere o caminho em `permitir`"}`,
    )
  })

/** The motor's only push. The secret guard reads every outgoing commit first. */
export const push = (context: Context, head: string): Task<void> =>
  Effect.gen(function* () {
    const { project, checkout, work, pushEnv } = context
    yield* beginStep(context, "push")
    const refusals = yield* inspectOutgoing({
      worktree: checkout.worktree,
      head,
      known: knownCommits(context),
      allowed: project.allowed,
    })
    if (refusals.length > 0) return yield* holdBack(context, refusals)
    const pushed = yield* leavingNoTrace(context, pushHead(checkout, head, pushEnv))
    if (pushed === "pushed") return yield* saveWork(context, { pushedHead: head })
    if (pushed !== "behind") return yield* blameHook(context, "push", pushed, {})
    // The same head was refused before and the remote has not changed, so another attempt would fail too.
    if (work.refusedHead === head)
      return yield* storyFailure("recusada", `${checkout.remote} recusou ${checkout.branch}, que lá tem outros commits`)
    yield* saveWork(context, { syncedWith: null, refusedHead: head })
  })
