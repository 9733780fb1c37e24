import { createHash } from "node:crypto"
import { readdirSync, readFileSync, rmSync, utimesSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import { bareResult, endingOfExit, type ClientTurn as Request } from "../../../src/adapters/agents/client-run.ts"
import { failure } from "../../../src/domain/sources/source-failure.ts"
import type { Ending, Job } from "../../../src/system/supervised.ts"
import { writeFiles } from "../../support/git.ts"
import { Kernel } from "../kernel.ts"
import type { Repository } from "./repository.ts"
import { secret } from "./vault.ts"

/**
 * How an agent behaves. `careless` leaves what fails `verificar`, `clashing` edits the file that every story edits,
 * `leaky` saves the secret in a file, and `talkative` repeats it in all that it says.
 */
export type Mood =
  ("quick" | "slow" | "idle" | "asking" | "failing" | "cut-off") | ("careless" | "clashing" | "leaky" | "talkative")

/** In US dollars. */
export const costOfTurn = 1

/** One run of an agent, as the agent itself saw it. */
export interface Turn {
  readonly story: string
  readonly cause: string
  /** The failures and comments that it was asked to deal with. */
  readonly evidence: readonly string[]
  /** Set when it has reported its cost. */
  paid?: { readonly at: number; readonly uptime: number }
  /** It did what it was asked for. */
  concluded?: boolean
}

interface Program {
  readonly story: string
  readonly worktree: string
  readonly cancel: () => void
}

const branchIn = (worktree: string) => {
  const gitDir = readFileSync(join(worktree, ".git"), "utf8").replace("gitdir: ", "").trim()
  return readFileSync(join(gitDir, "HEAD"), "utf8").replace("ref: refs/heads/", "").trim()
}

const isMistake = (name: string) => /^(bug|leak)-/.test(name)

/** The history of a story's questions may quote older evidence, so only the brief's last section is read. */
const evidenceIn = (brief: string) => brief.split("### Evidência")[1]?.match(/evidencia-\w+/g) ?? []

/** Coding agents and `verificar`. Each leads a process group of its own, and so outlives a motor that is killed. */
export class SimulatedAgents {
  mood: Mood = "quick"
  /** The moods of a story's next turns, which come before the general one. */
  readonly scripts = new Map<string, Mood[]>()
  /** By pid. */
  readonly working = new Map<number, Program>()
  readonly turns: Turn[] = []
  /** Called as a turn starts, before it joins `turns`. */
  onTurn = (_turn: Turn) => {}

  constructor(
    readonly kernel: Kernel,
    readonly repository: Repository | undefined,
  ) {}

  end(pid: number) {
    this.working.get(pid)?.cancel()
    this.working.delete(pid)
  }

  readonly run = <E>(_: unknown, request: Request<E>) =>
    Effect.gen(this, function* () {
      const { ORQ_US: story = "", ORQ_CAUSA: cause = "" } = request.env
      const mood = this.scripts.get(story)?.shift() ?? this.mood
      const turn: Turn = { story, cause, evidence: evidenceIn(request.brief) }
      const start = () => {
        this.kernel.log(`an agent starts on ${story}: ${cause} ${turn.evidence} (${mood})`)
        this.kernel.count(`turns for ${cause}`)
        this.kernel.count(`${mood} agents`)
        if (this.working.size > 1) this.kernel.count("turns in parallel")
        this.onTurn(turn)
        this.turns.push(turn)
        Kernel.running?.crashPoint("the start of an agent")
      }
      const exit = yield* this.#supervise(request, mood === "slow" ? 90_000 : 1000, start, () =>
        this.#finish(turn, mood, request),
      )
      if (mood === "talkative") request.onLine(`export API_TOKEN=${secret}`)
      const outage = { _tag: "Outage", failure: failure("indisponivel", "the model is out of reach") } as const
      return bareResult(mood === "cut-off" ? outage : endingOfExit(exit))
    })

  /** `verificar`. The same files always fail it with the same evidence. */
  readonly command = <E>(_: unknown, job: Job<E>) =>
    Effect.gen(this, function* () {
      const files = readdirSync(job.cwd).sort()
      const isBroken = files.some((name) => name.startsWith("bug-"))
      const start = () => Kernel.running?.crashPoint("the start of verificar")
      const exit = yield* this.#supervise(job, 100, start, () => Number(isBroken))
      if (isBroken) job.onLine(`FAIL evidencia-${createHash("sha1").update(files.join()).digest("hex").slice(0, 8)}`)
      return exit
    })

  #supervise<E>({ cwd, env, limit, onGroup }: Omit<Job<E>, "stdin">, millis: number, start, finish: () => number) {
    return Effect.gen(this, function* () {
      const { kernel } = this
      const pid = kernel.newPid()
      yield* onGroup({ pid, start: null })
      return yield* Effect.async<number>((resume) => {
        const cancel = kernel.after(millis, () => {
          const exit = finish()
          this.end(pid)
          resume(Effect.succeed(exit))
        })
        this.working.set(pid, { story: env.ORQ_US as string, worktree: cwd, cancel })
        kernel.hooks.effect()
        start()
        return Effect.sync(() => this.end(pid))
      })
    }).pipe(Effect.timeoutTo({ duration: limit, onSuccess: (exit): Ending => exit, onTimeout: (): Ending => "limit" }))
  }

  #edit({ story, cause }: Turn, mood: Mood, worktree: string) {
    const id = this.turns.length
    for (const name of readdirSync(worktree).filter(isMistake)) rmSync(join(worktree, name))
    this.repository?.write(story, worktree, branchIn(worktree))
    if (mood === "clashing" || cause === "conflito") this.repository?.editSharedFile(worktree, `${story} ${id}`)
    if (mood === "careless") writeFiles(worktree, { [`bug-${id}.txt`]: "bug\n" })
    if (mood === "leaky") writeFiles(worktree, { [`leak-${id}.txt`]: `token: ${secret}\n` })
  }

  /** Gives the exit status. */
  #finish(turn: Turn, mood: Mood, { cwd, env }: Pick<Job<never>, "cwd" | "env">) {
    const { now, uptime } = this.kernel
    if (mood !== "idle") this.#edit(turn, mood, cwd)
    if (mood === "cut-off") return 75
    const aside = mood === "talkative" ? ` com ${secret}` : ""
    const said =
      mood === "asking"
        ? { estado: "bloqueado", motivo: `Posso usar ${secret}?` }
        : { estado: "concluido", titulo: `Mudar ${turn.story}${aside}`, resumo: `Feito${aside}.` }
    const file = env.ORQ_VEREDITO as string
    const verdict = { ...(mood !== "failing" && said), custo_usd: costOfTurn }
    writeFiles(dirname(file), { [basename(file)]: JSON.stringify(verdict) })
    utimesSync(file, now / 1000, now / 1000)
    turn.paid = { at: now, uptime }
    turn.concluded = !["idle", "asking", "failing"].includes(mood)
    return Number(mood === "failing")
  }
}
