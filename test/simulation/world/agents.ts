import { createHash } from "node:crypto"
import { existsSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import { bareResult, endingOfExit, type ClientTurn as Request } from "../../../src/adapters/agents/client-run.ts"
import { failure } from "../../../src/domain/sources/source-failure.ts"
import type { Ending, Job } from "../../../src/system/supervised.ts"
import { writeFiles } from "../../support/git.ts"
import { Kernel } from "../kernel.ts"
import type { Repository } from "./repository.ts"
import { secret } from "./vault.ts"

/** The file that each kind of mistake leaves. The next turn takes it away. */
const mistakes = { careless: "bug", untidy: "lint", sloppy: "sloppy", leaky: "leak" }

/**
 * How an agent behaves. `careless` leaves what fails `verificar`, `untidy` what the hook refuses, and `sloppy` what the
 * reviewer objects to. `clashing` edits the file that every story edits, `leaky` saves the secret in a file, and
 * `talkative` repeats it in all that it says.
 */
export type Mood =
  ("quick" | "slow" | "idle" | "asking" | "failing" | "cut-off" | "clashing" | "talkative") | keyof typeof mistakes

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

/** A file of the worktree's own git folder; undefined if there is none. */
function gitFile(worktree: string, name: string) {
  const file = join(readFileSync(join(worktree, ".git"), "utf8").replace("gitdir: ", "").trim(), name)
  return existsSync(file) ? readFileSync(file, "utf8").trim() : undefined
}

const branchIn = (worktree: string) => gitFile(worktree, "HEAD")?.replace("ref: refs/heads/", "") as string

const isMistake = (name: string) => Object.values(mistakes).includes(name.split("-")[0] as string)

const holds = (worktree: string, mistake: string) => readdirSync(worktree).some((name) => name.startsWith(mistake))

/** The same files always give the same evidence. */
const evidenceOf = (worktree: string, judge: string) =>
  `evidencia-${createHash("sha1")
    .update(`${judge} ${readdirSync(worktree).sort()}`)
    .digest("hex")
    .slice(0, 8)}`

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
      const { cwd, env, brief, readOnly } = request
      const [story = "", cause = ""] = [env.ORQ_US, readOnly ? "parecer" : env.ORQ_CAUSA]
      const mood = readOnly ? "quick" : (this.scripts.get(story)?.shift() ?? this.mood)
      const merging = cause === "conflito" ? [`merge-${gitFile(cwd, "MERGE_HEAD")}`] : []
      const turn: Turn = {
        story,
        cause,
        evidence: readOnly ? [evidenceOf(cwd, "leitura")] : [...evidenceIn(brief), ...merging],
      }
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
        readOnly ? this.#review(turn, request) : this.#finish(turn, mood, request),
      )
      if (mood === "talkative") request.onLine(`export API_TOKEN=${secret}`)
      const outage = { _tag: "Outage", failure: failure("indisponivel", "the model is out of reach") } as const
      return bareResult(mood === "cut-off" ? outage : endingOfExit(exit))
    })

  /** `preparar` and `verificar`. */
  readonly command = <E>([name]: readonly string[], job: Job<E>) =>
    Effect.gen(this, function* () {
      const step = name === "prepare" ? "preparar" : "verificar"
      const fails = step === "verificar" && holds(job.cwd, mistakes.careless)
      const start = () => {
        if (step === "preparar") writeFiles(job.cwd, { "installed-tool.txt": "not the story's\n" })
        Kernel.running?.crashPoint(`the start of ${step}`)
      }
      const exit = yield* this.#supervise(job, 100, start, () => Number(fails))
      if (fails) job.onLine(`FAIL ${evidenceOf(job.cwd, step)}`)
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
    const mistake = mistakes[mood]
    if (mistake) writeFiles(worktree, { [`${mistake}-${id}.txt`]: mood === "leaky" ? `token: ${secret}\n` : "wrong\n" })
  }

  #review(turn: Turn, job: Pick<Job<never>, "cwd" | "env">) {
    const objection = { estado: "bloqueado", motivo: `Mude ${evidenceOf(job.cwd, "revisor")}` }
    this.#report(turn, job, holds(job.cwd, mistakes.sloppy) ? objection : { estado: "concluido" })
    turn.concluded = true
    return 0
  }

  #report(turn: Turn, { env }: Pick<Job<never>, "env">, said: object) {
    const { now, uptime } = this.kernel
    const file = env.ORQ_VEREDITO as string
    writeFiles(dirname(file), { [basename(file)]: JSON.stringify({ ...said, custo_usd: costOfTurn }) })
    utimesSync(file, now / 1000, now / 1000)
    turn.paid = { at: now, uptime }
  }

  /** Gives the exit status. */
  #finish(turn: Turn, mood: Mood, { cwd, env }: Pick<Job<never>, "cwd" | "env">) {
    if (mood !== "idle") this.#edit(turn, mood, cwd)
    if (mood === "cut-off") return 75
    const aside = mood === "talkative" ? ` com ${secret}` : ""
    const said =
      mood === "asking"
        ? { estado: "bloqueado", motivo: `Posso usar ${secret}?` }
        : { estado: "concluido", titulo: `Mudar ${turn.story}${aside}`, resumo: `Feito${aside}.` }
    this.#report(turn, { env }, mood === "failing" ? {} : said)
    turn.concluded = !["idle", "asking", "failing"].includes(mood)
    return Number(mood === "failing")
  }
}
