import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import type { Project } from "../../domain/projects/projects.ts"
import { failure, type SourceFailure } from "../../domain/sources/source-failure.ts"
import { type Ending, type Job, supervise } from "../../system/supervised.ts"
import { Tools } from "../../system/tools.ts"
import { claude } from "./claude.ts"
import { codex } from "./codex.ts"
import type { AgentDialect } from "./dialect.ts"

export interface Assignment<E> extends Job<E> {
  /** Folders outside the worktree that a sandboxed agent must be let into. */
  readonly writable: ReadonlyArray<string>
}

export interface Finished {
  readonly ending: Ending
  /** Why the turn failed, if the agent's client said. */
  readonly error?: string | undefined
}

/** EX_TEMPFAIL, by which a command says that the environment is at fault. */
const environmentExit = 75

const dialects = { claude, codex } satisfies Record<string, AgentDialect>

const converse = <E>(
  path: string,
  { args, reader }: AgentDialect,
  extra: ReadonlyArray<string>,
  job: Assignment<E>,
): Effect.Effect<Finished, E | SourceFailure> =>
  Effect.gen(function* () {
    const clock = yield* Clock.clockWith(Effect.succeed)
    const read = reader(() => clock.unsafeCurrentTimeMillis())
    const outcome = yield* Deferred.make<Ending, E | SourceFailure>()
    let error: string | undefined
    let outage: SourceFailure | undefined
    const onLine: Job<E>["onLine"] = (line, stream) => {
      const remark = stream === "stdout" ? read(line) : { text: line }
      if (remark.text) job.onLine(remark.text, stream)
      error = remark.error ?? error
      outage = remark.outage ?? outage
      if (remark.hopeless && outage) Deferred.unsafeDone(outcome, Exit.fail(outage))
    }
    const running = supervise([path, ...args(job.writable, extra)], { ...job, onLine })
    const fiber = yield* Effect.forkScoped(Effect.intoDeferred(running, outcome))
    const ending = yield* Deferred.await(outcome)
    yield* Fiber.await(fiber)
    return outage && ending !== 0 ? yield* outage : { ending, error }
  }).pipe(Effect.scoped)

/** Runs what works in a worktree: the coding agent and the project's own commands. A simulation provides its own. */
export class Agents extends Effect.Service<Agents>()("Agents", {
  effect: Effect.map(Tools, (tools) => {
    const command = <E>(argv: ReadonlyArray<string>, job: Job<E>): Effect.Effect<Finished, E | SourceFailure> =>
      Effect.flatMap(supervise(argv, job), (ending) =>
        ending === environmentExit
          ? failure("indisponivel", `${argv[0]} saiu com ${environmentExit}, que acusa o ambiente`)
          : Effect.succeed({ ending }),
      )

    /** It fails only when the environment is at fault. */
    const run = <E>(
      { kind, argv }: Project["agent"],
      job: Assignment<E>,
    ): Effect.Effect<Finished, E | SourceFailure> =>
      kind === "comando"
        ? command(argv, job)
        : Effect.flatMap(tools.find(kind), ({ path }) => converse(path, dialects[kind], argv, job))

    /** Fails if the agent's client is not installed. */
    const check = ({ kind }: Project["agent"]): Effect.Effect<void, SourceFailure> =>
      kind === "comando" ? Effect.void : Effect.asVoid(tools.find(kind))

    return { run, command, check }
  }),
  dependencies: [Tools.Default],
}) {}
