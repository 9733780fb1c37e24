import { realpathSync, statfsSync } from "node:fs"
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Agent, Agents } from "../../adapters/agents/agents.ts"
import { Secrets } from "../../adapters/secrets.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import type { AgentEnding, AgentResult } from "../../domain/motor/agent-result.ts"
import type { ProcessId } from "../../domain/motor/claim.ts"
import { likeness } from "../../domain/motor/failures.ts"
import { usefulLines } from "../../domain/motor/output-tail.ts"
import { totalsAfter, type Usage, unknownUsage, usageOfTurn } from "../../domain/motor/usage.ts"
import { outcomeOf, spokenVerdict, type TurnOutcome } from "../../domain/motor/verdict.ts"
import { verdictInstructions } from "../../domain/motor/verdict-instructions.ts"
import { failure, SourceFailure } from "../../domain/sources/source-failure.ts"
import { excerpt, shellWord } from "../../domain/text.ts"
import { formatDuration } from "../../domain/time.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import { storyPaths } from "../../store/cleanup/resources.ts"
import { onFile } from "../../system/files.ts"
import { Settings, type Variables } from "../../system/settings.ts"
import { describeEnding, type Job } from "../../system/supervised.ts"
import { openOutput, type ProgramOutput } from "./program-output.ts"
import { readVerdict, removeVerdict, verdictFile } from "./verdict-file.ts"

export interface ProgramOptions<E> {
  readonly story: StoryRef
  readonly worktree: string
  /** Laid over this process's environment. An undefined value removes a variable. */
  readonly env: Variables
  readonly limit: Duration.Duration
  /** Stores what a later process needs to find and end the program, which starts only after this. */
  readonly onGroup: (leader: ProcessId) => Effect.Effect<void, E>
  readonly onAction?: ((action: string) => Effect.Effect<void>) | undefined
}

export interface CommandRun {
  readonly ok: boolean
  readonly timedOut: boolean
  /** One line for a person. */
  readonly cause: string
  /** The end of the output, for a repair turn. */
  readonly evidence: string
  /** Equal for two failures that look like one cause. */
  readonly signature: string
}

export interface TurnRequest<E> {
  /** The heading in the log. */
  readonly step?: string | undefined
  readonly brief: string
  /** `totals` are those of the conversation's previous turn. */
  readonly resume?: { readonly conversation: string; readonly prompt: string; readonly totals: Usage } | undefined
  readonly onConversation?: ((id: string) => Effect.Effect<void, E>) | undefined
  readonly allowedCommands?: ReadonlyArray<ReadonlyArray<string>> | undefined
  readonly readOnly?: boolean | undefined
  readonly budgetUsd?: number | undefined
}

export interface TurnRun {
  readonly outcome: TurnOutcome
  readonly conversation: string | undefined
  /** This turn's own. */
  readonly usage: Usage
  /** The conversation's, to give back when it is resumed. */
  readonly totals: Usage
  readonly denials: ReadonlyArray<string>
}

type Services = Agents | Secrets | Settings

/** With these, a story's program would report to the pane that started the motor, or act as its coordinator. */
export const withoutPane: Variables = {
  HERDR_ENV: undefined,
  HERDR_PANE_ID: undefined,
  HERDR_TAB_ID: undefined,
  HERDR_WORKSPACE_ID: undefined,
  HERDR_PLUGIN_CONTEXT_JSON: undefined,
  ORQ_COORD: undefined,
}

const leastFreeBytes = 1024 * 1024

/** A program reports a full disk in its own way, so the disk is asked instead. */
const fullDisk = (folders: ReadonlyArray<string>): OrqError | undefined => {
  const folder = folders.find((path) => {
    const stats = Either.getOrUndefined(Either.try(() => statfsSync(path)))
    return stats !== undefined && stats.blocks > 0 && stats.bavail * stats.bsize < leastFreeBytes
  })
  return folder === undefined ? undefined : problem("disco_cheio", `${folder}: o disco está cheio`)
}

const jobOf = <E>(
  { worktree, env, limit, onGroup }: ProgramOptions<E>,
  tmpFolder: string,
  { write, reportAction }: ProgramOutput,
  linesAreActions: boolean,
): Effect.Effect<Omit<Job<E>, "stdin">, never, Settings> =>
  Effect.map(Settings, (settings) => ({
    cwd: worktree,
    env: { ...settings.env, ...withoutPane, ...env, PWD: worktree, ORQ_VEREDITO: verdictFile(tmpFolder) },
    limit,
    onGroup,
    onLine: (line) => {
      write(line)
      if (linesAreActions) reportAction(line)
    },
  }))

const quoting = (message: string, lines: string): string => (lines === "" ? message : `${message}: ${lines}`)

const reworded = (cause: SourceFailure, message: string): SourceFailure => new SourceFailure({ ...cause, message })

/** Runs `preparar` or `verificar` in the worktree. It fails only when the environment is at fault. */
export const runCommand = <E>(
  options: ProgramOptions<E>,
  step: string,
  argv: ReadonlyArray<string>,
): Effect.Effect<CommandRun, E | OrqError | SourceFailure, Services> =>
  Effect.gen(function* () {
    const { tmpFolder } = yield* storyPaths(options.story)
    const output = yield* openOutput(options.story, step, options.onAction)
    const job = yield* jobOf(options, tmpFolder, output, true)
    output.note(`▸ ${argv.map(shellWord).join(" ")}`)
    const ending = yield* Effect.mapError((yield* Agents).command(argv, { ...job, stdin: "" }), (error) =>
      error instanceof SourceFailure ? reworded(error, quoting(error.message, usefulLines(output.tail.text))) : error,
    )
    const timedOut = ending === "limit"
    const status = timedOut ? `passou do limite de ${formatDuration(options.limit)}` : describeEnding(ending)
    output.note(`→ ${step} ${status}`)
    const noSpace = ending === 0 ? undefined : fullDisk([options.worktree, tmpFolder])
    if (noSpace) return yield* noSpace
    const evidence = output.tail.text
    return {
      ok: ending === 0,
      timedOut,
      cause: quoting(`${step} ${status}`, usefulLines(evidence)),
      evidence,
      signature: `${ending} ${likeness(evidence.split("\n").at(-1) ?? "")}`,
    }
  }).pipe(Effect.scoped)

/** Redacts the client's error. Where there is none, the program's output takes its place. */
const explained = (ending: AgentEnding, { kind }: Agent, { clean, tail }: ProgramOutput): AgentEnding => {
  const short = (error: string): string => excerpt(clean(error), 600)
  switch (ending._tag) {
    case "Failed":
      return { ...ending, error: ending.error === undefined ? usefulLines(tail.text) : short(ending.error) }
    case "Capped":
      return { ...ending, error: short(ending.error) }
    case "Outage": {
      const message = quoting(short(ending.failure.message), kind === "comando" ? usefulLines(tail.text) : "")
      return { ...ending, failure: reworded(ending.failure, message) }
    }
    default:
      return ending
  }
}

const describeOutcome = (outcome: TurnOutcome): string => {
  switch (outcome._tag) {
    case "Concluded":
      return quoting("concluído", outcome.title ?? "")
    case "Blocked":
      return quoting("bloqueado", outcome.question)
    case "Outage":
      return outcome.failure.message
    default:
      return outcome.cause
  }
}

/** `orq.env`, if it holds a secret. Both clients follow a link to a denied file, and Codex cannot deny the link. */
const secretFile: Effect.Effect<string | undefined, OrqError, Secrets> = Effect.flatMap(Secrets, (secrets) => {
  const file = secrets.readEnvFile()
  return file === undefined ? Effect.succeed(undefined) : onFile(file, () => realpathSync(file))
})

/** Runs one turn of an agent in the worktree, and judges it by its verdict. All that it returns is redacted. */
export const runTurn = <E>(
  options: ProgramOptions<E>,
  agent: Agent,
  { step = "agente", brief, resume, ...request }: TurnRequest<E>,
): Effect.Effect<TurnRun, E | OrqError, Services> =>
  Effect.gen(function* () {
    const { tmpFolder } = yield* storyPaths(options.story)
    const output = yield* openOutput(options.story, step, options.onAction)
    const { clean } = output
    const file = verdictFile(tmpFolder)
    yield* removeVerdict(file)
    const prompt = (text: string): string =>
      `${clean(text).trimEnd()}\n\n${verdictInstructions(file, request.readOnly ?? false)}`

    const raw = yield* (yield* Agents).run(agent, {
      ...(yield* jobOf(options, tmpFolder, output, agent.kind === "comando")),
      ...request,
      brief: prompt(brief),
      resume: resume && { conversation: resume.conversation, prompt: prompt(resume.prompt) },
      writable: [tmpFolder],
      hidden: yield* secretFile,
      onAction: output.reportAction,
    })
    const noSpace = raw.ending._tag === "Failed" ? fullDisk([options.worktree, tmpFolder]) : undefined
    const result: AgentResult = {
      ...raw,
      ending: noSpace
        ? { _tag: "Outage", failure: failure("indisponivel", noSpace.message, { reason: noSpace.code }) }
        : explained(raw.ending, agent, output),
      lastWords: raw.lastWords && clean(raw.lastWords),
      denials: raw.denials.map(clean),
    }
    // Codex's read-only sandbox lets a reviewer write no file at all.
    const spoken = request.readOnly ? spokenVerdict(raw.lastWords ?? "", clean) : undefined
    const verdict = (yield* readVerdict(file, clean)) ?? spoken
    const outcome = outcomeOf(agent.kind, result, verdict, formatDuration(options.limit))
    output.note(`→ ${describeOutcome(outcome)}`)

    const reported = agent.kind === "comando" ? { ...unknownUsage, costUsd: verdict?.costUsd ?? null } : raw.usage
    const previous = resume && raw.resumed ? resume.totals : unknownUsage
    return {
      outcome,
      conversation: raw.conversation,
      usage: usageOfTurn(reported, previous),
      totals: totalsAfter(reported, previous),
      denials: result.denials,
    }
  }).pipe(Effect.scoped)
