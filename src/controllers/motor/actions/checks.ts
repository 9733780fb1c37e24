import { isAbsolute } from "node:path"
import * as Effect from "effect/Effect"
import { droppedEdits } from "../../../adapters/git/dropped-edits.ts"
import { readFiles, restoreFiles } from "../../../adapters/git/trees.ts"
import { trialWorktree } from "../../../adapters/git/trial-worktree.ts"
import { baseHasProgram } from "../../../adapters/git/workbench.ts"
import type { Step } from "../../../domain/motor/claim.ts"
import { storyFailure, unclassified } from "../../../domain/motor/failures.ts"
import type { Argv } from "../../../domain/projects/projects.ts"
import { failure } from "../../../domain/sources/source-failure.ts"
import { addCause } from "../../../store/motor/turns.ts"
import { type CommandRun, runCommand } from "../programs.ts"
import type { Task } from "../services.ts"
import { begin, byTools, type Context, learn, programOptions, store } from "./context.ts"

/** A script of the repository that only this worktree lacks is no outage: as one, it would hold every other story. */
export const blamingWorktree = <A>({ story, bench }: Context, program: string, running: Task<A>): Task<A> =>
  Effect.catchTag(running, "SourceFailure", (cause) =>
    Effect.gen(function* () {
      const isScript = program.includes("/") && !isAbsolute(program) && !program.startsWith("~")
      if (cause.class !== "ferramenta_ausente" || !isScript) return yield* cause
      const base = `${bench.remote}/${bench.base}`
      if (!(yield* baseHasProgram(bench, program))) {
        const hint = `um caminho relativo parte do worktree, que traz só o que está em ${base}`
        return yield* failure(cause.class, `${cause.message}; ${hint}`)
      }
      const summary = `${cause.message}, embora esteja em ${base}`
      yield* store(addCause(story, { kind: "verificar", evidence: `ausente ${program}`, summary, text: summary }))
      return yield* storyFailure("recusada", summary)
    }),
  )

const runHere = (context: Context, step: Step, argv: Argv): Task<CommandRun> =>
  Effect.flatMap(programOptions(context), (options) =>
    blamingWorktree(context, argv[0], runCommand(options, step, argv)),
  )

/** Records the files as they are. If what runs next does not end well, the next claim goes back to them. */
export const rememberFiles = (context: Context): Task<string> =>
  Effect.gen(function* () {
    const { bench, work } = context
    const files = (work.toolChanges ? null : work.tree) ?? (yield* readFiles(bench.worktree)).all
    return yield* Effect.as(learn(context, { restoreTo: files }), files)
  })

/** Runs something that must leave the worktree as it found it. */
export const leavingNoTrace = <A>(context: Context, running: Task<A>): Task<A> =>
  Effect.flatMap(rememberFiles(context), (files) => {
    const { bench, paths } = context
    const putBack = Effect.zipRight(
      restoreFiles(bench.worktree, files, paths.tmpFolder),
      learn(context, { restoreTo: null }),
    )
    return Effect.onExit(running, (exit) => (exit._tag === "Success" ? Effect.void : Effect.ignore(putBack))).pipe(
      Effect.zipLeft(putBack),
    )
  })

/** What `preparar` changes stays for the agent to use, and is remembered so that it is not delivered. */
export const prepare = (context: Context): Task<void> =>
  Effect.gen(function* () {
    const { project, bench, work } = context
    if (project.prepare === undefined) return yield* learn(context, { prepared: true })
    const tree = work.tree ?? (yield* readFiles(bench.worktree, byTools(work))).kept
    yield* begin(context, "preparar")
    const paths = Effect.map(droppedEdits(bench.worktree), (edits) => edits.map(({ path }) => path))
    const earlier = yield* paths
    yield* rememberFiles(context)
    const ran = yield* runHere(context, "preparar", project.prepare)

    const { all } = yield* readFiles(bench.worktree)
    const outsideTrees = [
      ...(work.toolChanges?.outsideTrees ?? []),
      ...(yield* paths).filter((path) => !earlier.includes(path)),
    ]
    const toolChanges = all === tree && outsideTrees.length === 0 ? null : { without: tree, with: all, outsideTrees }
    yield* learn(context, { prepared: ran.ok, toolChanges, restoreTo: null })
    if (ran.timedOut) return yield* storyFailure("tempo_esgotado", ran.cause)
    // It usually runs before the story has changed anything, so its failure may well be the environment's.
    if (!ran.ok) return yield* unclassified(ran.cause, ran.signature, "preparar_falhou")
  })

export const verify = (context: Context): Task<void> =>
  Effect.gen(function* () {
    const { story, project, work } = context
    yield* begin(context, "verificar")
    const ran = project.verify && (yield* leavingNoTrace(context, runHere(context, "verificar", project.verify)))
    if (!ran || ran.ok) return yield* learn(context, { verifiedTree: work.tree })
    const text = `${ran.cause.split(":")[0]}:\n${ran.evidence}`
    yield* store(addCause(story, { kind: "verificar", evidence: `verificar ${work.tree}`, summary: ran.cause, text }))
  })

/** Why `verificar` fails on the untouched base; undefined if it passes there, or could not be tried. */
export const failureOnBase = (context: Context): Task<string | undefined> =>
  Effect.gen(function* () {
    const { project, bench, env } = context
    const { worktree, tmpFolder } = yield* trialWorktree(bench)
    const options = { ...(yield* programOptions(context)), worktree, env: { ...env, TMPDIR: tmpFolder } }
    if (project.prepare && !(yield* runCommand(options, "preparar na base", project.prepare)).ok) return undefined
    const ran = project.verify && (yield* runCommand(options, "verificar na base", project.verify))
    return ran && !ran.ok ? ran.cause : undefined
  }).pipe(Effect.scoped)
