import { readFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { bareResult, endingOfExit } from "../../../src/adapters/agents/client-run.ts"
import { failure, SourceFailure } from "../../../src/domain/sources/source-failure.ts"
import type { Ending, Job } from "../../../src/system/supervised.ts"
import { Kernel } from "../kernel.ts"
import type { Repository } from "./repository.ts"

export type Mood = "quick" | "slow" | "failing" | "idle" | "cut-off"

interface Agent {
  readonly story: string
  readonly worktree: string
  readonly cancel: () => void
}

const branchIn = (worktree: string) => {
  const gitDir = readFileSync(join(worktree, ".git"), "utf8").replace("gitdir: ", "").trim()
  return readFileSync(join(gitDir, "HEAD"), "utf8").replace("ref: refs/heads/", "").trim()
}

/** Coding agents. Each leads a process group of its own, and so outlives a motor that is killed. */
export class SimulatedAgents {
  mood: Mood = "quick"
  /** By pid. */
  readonly working = new Map<number, Agent>()

  constructor(
    readonly kernel: Kernel,
    readonly repository: Repository | undefined,
  ) {}

  end(pid: number) {
    this.working.get(pid)?.cancel()
    this.working.delete(pid)
  }

  readonly run = <E>(agent: unknown, job: Omit<Job<E>, "stdin">) =>
    this.command(agent, job).pipe(
      Effect.map((exit) => bareResult(endingOfExit(exit))),
      Effect.catchAll((error) =>
        error instanceof SourceFailure
          ? Effect.succeed(bareResult({ _tag: "Outage", failure: error }))
          : Effect.fail(error),
      ),
    )

  readonly command = <E>(_: unknown, { cwd, env, limit, onGroup }: Omit<Job<E>, "stdin">) =>
    Effect.gen(this, function* () {
      const { kernel, mood } = this
      const pid = kernel.newPid()
      const story = env.ORQ_US as string
      yield* onGroup({ pid, start: null })
      const branch = branchIn(cwd)
      yield* Effect.async<void>((resume) => {
        const cancel = kernel.after(mood === "slow" ? 90_000 : 1000, () => {
          if (mood !== "idle") this.repository?.write(story, cwd, branch)
          this.end(pid)
          resume(Effect.void)
        })
        this.working.set(pid, { story, worktree: cwd, cancel })
        kernel.count("agents")
        kernel.hooks.effect()
        Kernel.running?.crashPoint("the start of an agent")
        return Effect.sync(() => this.end(pid))
      })
      if (mood === "cut-off") return yield* failure("indisponivel", "the model is out of reach")
      return mood === "failing" ? 1 : 0
    }).pipe(Effect.timeoutTo({ duration: limit, onSuccess: (exit): Ending => exit, onTimeout: (): Ending => "limit" }))
}
