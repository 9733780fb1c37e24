import { isAbsolute } from "node:path"
import * as Effect from "effect/Effect"
import type { AgentResult } from "../../domain/motor/agent-result.ts"
import type { CheckItem } from "../../domain/projects/check-item.ts"
import type { AgentKind } from "../../domain/projects/projects.ts"
import { failure, SourceFailure } from "../../domain/sources/source-failure.ts"
import { withHome } from "../../system/home.ts"
import { runProcess } from "../../system/process.ts"
import { replaceable } from "../../system/replaceable.ts"
import { Settings, type Variables } from "../../system/settings.ts"
import { type Ending, type Job, locate, supervise } from "../../system/supervised.ts"
import { Tools } from "../../system/tools.ts"
import { claude } from "./claude.ts"
import { bareResult, type ClientTurn, endingOfExit, runClient } from "./client-run.ts"
import { codex } from "./codex.ts"
import type { AgentDialect, CheckContext } from "./dialect.ts"

export interface Agent {
  readonly kind: AgentKind
  /** The program for `comando`, and further arguments for a client. */
  readonly argv: ReadonlyArray<string>
}

/** EX_TEMPFAIL, by which a command says that the environment is at fault. */
const environmentExit = 75

const dialects = { claude, codex } satisfies Record<string, AgentDialect>

const command = <E>(argv: ReadonlyArray<string>, job: Job<E>): Effect.Effect<Ending, E | SourceFailure> =>
  Effect.filterOrFail(
    supervise(argv, job),
    (ending) => ending !== environmentExit,
    () => failure("indisponivel", `${argv[0]} saiu com ${environmentExit}, que acusa o ambiente`),
  )

const installed = (ok: boolean, message: string): CheckItem => ({ name: "agente", ok, message })

const checkProgram = (program: string, cwd: string, env: Variables): CheckItem => {
  const path = locate(program, cwd, env.PATH)
  if (path !== undefined) return installed(true, path)
  // The clone may be on another branch than the base, and `preparar` may be what makes the program.
  return program.includes("/") && !isAbsolute(program)
    ? installed(true, `${program} será procurado no worktree`)
    : installed(false, `${program} não existe ou não é executável`)
}

/** Runs what works in a worktree: the coding agent and the project's own commands. A simulation provides its own. */
export class Agents extends Effect.Service<Agents>()("Agents", {
  effect: Effect.gen(function* () {
    const tools = yield* Tools
    const settings = yield* Settings
    const expand = (argv: ReadonlyArray<string>): ReadonlyArray<string> =>
      argv.map((word) => withHome(word, settings.home))

    /** An outage is a result too, since the turn may have been paid for up to it. */
    const run = <E>({ kind, argv }: Agent, turn: ClientTurn<E>): Effect.Effect<AgentResult, E> =>
      Effect.catchAll(
        kind === "comando"
          ? Effect.map(command(expand(argv), { ...turn, stdin: turn.brief }), (exit) => bareResult(endingOfExit(exit)))
          : Effect.flatMap(tools.find(kind), ({ path }) =>
              runClient(path, dialects[kind], expand(argv), {
                ...turn,
                allowedCommands: turn.allowedCommands?.flatMap((words) => [words, expand(words)]),
              }),
            ),
        (error) =>
          error instanceof SourceFailure
            ? Effect.succeed(bareResult({ _tag: "Outage", failure: error }))
            : Effect.fail(error),
      )

    /** What would make every turn fail, found without calling a model. `env` is laid over this process's. */
    const check = (
      { kind, argv }: Agent,
      { cwd, env: overlay }: Pick<CheckContext, "cwd" | "env">,
    ): Effect.Effect<ReadonlyArray<CheckItem>> =>
      Effect.gen(function* () {
        const env = { ...settings.env, ...overlay }
        const extra = expand(argv)
        if (kind === "comando") return [checkProgram(extra[0] ?? "", cwd, env)]
        const { path } = yield* tools.find(kind)
        const ask: CheckContext["ask"] = (args) =>
          Effect.orElseSucceed(runProcess(path, args, { cwd, env, timeout: "10 seconds" }), () => undefined)
        return [installed(true, path), ...(yield* dialects[kind].check({ cwd, env, extra, ask }))]
      }).pipe(Effect.catchAll(({ message }) => Effect.succeed([installed(false, message)])))

    /** What a person runs in the worktree to continue a conversation. A `comando` has none. */
    const takeoverCommand = (
      { kind }: Agent,
      conversation: string,
    ): Effect.Effect<ReadonlyArray<string> | undefined, SourceFailure> =>
      kind === "comando"
        ? Effect.succeed(undefined)
        : Effect.map(tools.find(kind), ({ path }) => [path, ...dialects[kind].takeoverArgs(conversation)])

    return {
      run,
      command: <E>(argv: ReadonlyArray<string>, job: Job<E>): Effect.Effect<Ending, E | SourceFailure> =>
        command(expand(argv), job),
      check,
      takeoverCommand,
    }
  }),
  dependencies: [Tools.Default, Settings.Default],
}) {
  static override readonly DefaultWithoutDependencies = replaceable(this, super.DefaultWithoutDependencies)
}
