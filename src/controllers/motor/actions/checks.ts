import { lstatSync, rmSync } from "node:fs"
import { isAbsolute, join } from "node:path"
import * as Effect from "effect/Effect"
import { changesBetween } from "../../../adapters/git/changes.ts"
import { droppedEdits } from "../../../adapters/git/dropped-edits.ts"
import { baseHasProgram, baseRef } from "../../../adapters/git/story-checkout.ts"
import { isCleanAt, readFiles, restoreFiles, treeWithout } from "../../../adapters/git/trees.ts"
import { trialWorktree } from "../../../adapters/git/trial-worktree.ts"
import type { ClaimStep } from "../../../domain/motor/claim.ts"
import { storyFailure, unclassified } from "../../../domain/motor/failures.ts"
import { undelivered } from "../../../domain/motor/turn.ts"
import { toolChangesOf } from "../../../domain/motor/work.ts"
import type { Argv } from "../../../domain/projects/projects.ts"
import { failure } from "../../../domain/sources/source-failure.ts"
import { addCause, markCollected } from "../../../store/motor/turns.ts"
import { onFile, readBytesIfExists } from "../../../system/files.ts"
import { type CommandRun, runCommand } from "../programs.ts"
import type { Task } from "../services.ts"
import {
  beginStep,
  type Context,
  digest,
  knownCommits,
  programOptions,
  saveWork,
  toolDifference,
  writeProgress,
} from "./context.ts"

/** A repository script that only this worktree lacks is this story's fault. An outage would pause all the others. */
export const blamingWorktree = <A>({ story, checkout }: Context, program: string, running: Task<A>): Task<A> =>
  Effect.catchTag(running, "SourceFailure", (cause) =>
    Effect.gen(function* () {
      const isScript = program.includes("/") && !isAbsolute(program) && !program.startsWith("~")
      if (cause.class !== "ferramenta_ausente" || !isScript) return yield* cause
      const base = `${checkout.remote}/${checkout.base}`
      if (!(yield* baseHasProgram(checkout, program))) {
        const hint = `um caminho relativo parte do worktree, que traz só o que está em ${base}`
        return yield* failure(cause.class, `${cause.message}; ${hint}`)
      }
      const summary = `${cause.message}, embora esteja em ${base}`
      yield* writeProgress(
        addCause(story, { kind: "verificar", evidence: `ausente ${program}`, summary, text: summary }),
      )
      return yield* storyFailure("recusada", summary)
    }),
  )

const runHere = (context: Context, step: ClaimStep, argv: Argv): Task<CommandRun> =>
  Effect.flatMap(programOptions(context), (options) =>
    blamingWorktree(context, argv[0], runCommand(options, step, argv)),
  )

const putBack = (context: Context, files: string): Task<void> =>
  Effect.gen(function* () {
    const { checkout, work, paths } = context
    const isUntouched = files === work.tree && work.head !== null && (yield* isCleanAt(checkout.worktree, work.head))
    if (!isUntouched) yield* restoreFiles(checkout.worktree, files, paths.tmpFolder)
    yield* saveWork(context, { restoreTo: null })
  })

/** Records the files as they are, and goes back to them if `use` is cut short. After a crash, the next claim does. */
const undoingIfCutShort = <A>(context: Context, use: (files: string) => Task<A>): Task<A> =>
  Effect.gen(function* () {
    const { checkout, work } = context
    const files = (work.toolChanges ? null : work.tree) ?? (yield* readFiles(checkout.worktree)).all
    yield* saveWork(context, { restoreTo: files })
    return yield* Effect.onError(use(files), () => Effect.ignore(putBack(context, files)))
  })

/** Runs something that must leave the worktree as it found it. */
export const leavingNoTrace = <A>(context: Context, running: Task<A>): Task<A> =>
  undoingIfCutShort(context, (files) => Effect.zipLeft(running, putBack(context, files)))

/** What `preparar` changes stays for the agent to use, and is remembered so that it is not delivered. */
export const prepare = (context: Context, argv: Argv): Task<void> =>
  Effect.gen(function* () {
    const { checkout, work } = context
    const tree = work.tree ?? (yield* readFiles(checkout.worktree, toolDifference(work))).kept
    yield* beginStep(context, "preparar")
    const paths = Effect.map(droppedEdits(checkout.worktree), (edits) => edits.map(({ path }) => path))
    const earlier = yield* paths
    const running = runHere(context, "preparar", argv)
    const ran = yield* undoingIfCutShort(context, () => running)

    const { all } = yield* readFiles(checkout.worktree)
    const outsideTrees = [
      ...(work.toolChanges?.outsideTrees ?? []),
      ...(yield* paths).filter((path) => !earlier.includes(path)),
    ]
    const toolChanges = toolChangesOf(tree, all, outsideTrees)
    yield* saveWork(context, { prepared: ran.ok, toolChanges, restoreTo: null })
    if (ran.timedOut) return yield* storyFailure("tempo_esgotado", ran.cause)
    // It usually runs before the story has changed anything, so its failure may well be the environment's.
    if (!ran.ok) return yield* unclassified(ran.cause, ran.signature, "preparar_falhou")
  })

/** When each of these files was last written, to tell which of them a program rewrites with the same content. */
const writeTimes = (worktree: string, paths: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<number | undefined>> =>
  Effect.forEach(paths, (path) =>
    Effect.orElseSucceed(
      Effect.try(() => lstatSync(join(worktree, path)).mtimeMs),
      () => undefined,
    ),
  )

const withoutNumbers = (file: string): Effect.Effect<string | undefined> =>
  Effect.orElseSucceed(
    Effect.map(readBytesIfExists(file), (bytes) => bytes && digest(bytes.toString("latin1").replace(/\d+/g, "0"))),
    () => undefined,
  )

const pathsAddedSince = ({ checkout }: Context, commit: string, tree: string): Task<ReadonlyArray<string>> =>
  Effect.map(changesBetween(checkout.worktree, commit, tree), (changes) =>
    changes.filter(({ before }) => before.length === 0).map(({ path }) => path),
  )

/**
 * The agent runs `verificar` too, so a new file that `verificar` rewrote may be its report, or a source file that it
 * formatted. A run without those files tells which: only a report comes back as it was, times and counts aside.
 */
const leaveOutReports = (context: Context, argv: Argv, tree: string, rewritten: ReadonlyArray<string>): Task<string> =>
  Effect.gen(function* () {
    const { checkout, work, turns } = context
    const added = yield* Effect.forEach(knownCommits(context), (commit) => pathsAddedSince(context, commit, tree))
    const suspects = rewritten.filter((path) => added.every((paths) => paths.includes(path)))
    if (suspects.length === 0) return tree
    const fileAt = (path: string): string => join(checkout.worktree, path)
    const trial = Effect.gen(function* () {
      const before = yield* Effect.forEach(suspects.map(fileAt), withoutNumbers)
      for (const file of suspects.map(fileAt)) yield* onFile(file, () => rmSync(file))
      yield* runCommand(yield* programOptions(context), "verificar, sem os arquivos que ele reescreve", argv)
      const after = yield* Effect.forEach(suspects.map(fileAt), withoutNumbers)
      return suspects.filter((_, index) => after[index] !== undefined && after[index] === before[index])
    })
    const reports = yield* leavingNoTrace(context, trial)
    if (reports.length === 0) return tree

    yield* Effect.log(`fora da entrega, pois verificar é que os grava: ${reports.join(", ")}`)
    const without = yield* treeWithout(checkout.worktree, tree, reports)
    const toolChanges = toolChangesOf(
      without,
      (yield* readFiles(checkout.worktree)).all,
      work.toolChanges?.outsideTrees,
    )
    const turn = undelivered(turns).at(-1)
    yield* saveWork(context, { toolChanges, tree: null }, turn && markCollected(turn.id, false))
    return without
  })

export const verify = (context: Context, argv: Argv, tree: string): Task<void> =>
  Effect.gen(function* () {
    const { story, checkout, work } = context
    yield* beginStep(context, "verificar")
    const added = yield* pathsAddedSince(context, work.pushedHead ?? work.start ?? baseRef(checkout), tree)
    const before = yield* writeTimes(checkout.worktree, added)
    const [ran, after] = yield* leavingNoTrace(
      context,
      Effect.zip(runHere(context, "verificar", argv), writeTimes(checkout.worktree, added)),
    )
    if (!ran.ok) {
      const text = `${ran.cause.split(":")[0]}:\n${ran.evidence}`
      return yield* writeProgress(
        addCause(story, { kind: "verificar", evidence: `verificar ${tree}`, summary: ran.cause, text }),
      )
    }
    const rewritten = added.filter((_, index) => after[index] !== undefined && after[index] !== before[index])
    yield* saveWork(context, {
      verifiedTree: rewritten.length > 0 ? yield* leaveOutReports(context, argv, tree, rewritten) : tree,
    })
  })

/** Why `verificar` fails on the untouched base; undefined if it passes there, or could not be tried. */
export const failureOnBase = (context: Context): Task<string | undefined> =>
  Effect.gen(function* () {
    const { project, checkout, env } = context
    const { worktree, tmpFolder } = yield* trialWorktree(checkout)
    const options = { ...(yield* programOptions(context)), worktree, env: { ...env, TMPDIR: tmpFolder } }
    if (project.prepare && !(yield* runCommand(options, "preparar na base", project.prepare)).ok) return undefined
    const ran = project.verify && (yield* runCommand(options, "verificar na base", project.verify))
    return ran && !ran.ok ? ran.cause : undefined
  }).pipe(Effect.scoped)
