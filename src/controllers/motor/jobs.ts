import { closeSync, openSync, readFileSync, rmSync, statfsSync, statSync, writeSync } from "node:fs"
import { isAbsolute, join } from "node:path"
import { stripVTControlCharacters } from "node:util"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Agents, type Finished } from "../../adapters/agents/agents.ts"
import { baseHasProgram } from "../../adapters/git/workbench.ts"
import { Secrets } from "../../adapters/secrets.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import type { Step } from "../../domain/motor/claim.ts"
import { likeness, storyFailure, unclassified } from "../../domain/motor/failures.ts"
import { briefOf, motorRules, type StoryText } from "../../domain/motor/texts.ts"
import type { Argv } from "../../domain/projects/projects.ts"
import { maybe } from "../../domain/schema.ts"
import { failure, SourceFailure } from "../../domain/sources/source-failure.ts"
import { excerpt, shellWord } from "../../domain/text.ts"
import { currentTimestamp, formatDuration } from "../../domain/time.ts"
import type { StoryPaths } from "../../store/cleanup/resources.ts"
import { Database } from "../../store/db/database.ts"
import { touchClaim } from "../../store/motor/claims.ts"
import { decodeText, onFile } from "../../system/files.ts"
import { withHome } from "../../system/home.ts"
import { Settings } from "../../system/settings.ts"
import type { Job } from "../../system/supervised.ts"
import type { Task } from "./services.ts"
import type { Site } from "./site.ts"

const heartbeat = Duration.minutes(1)
const maxLogLength = 32 * 1024 * 1024
const tailLines = 12
const maxVerdictBytes = 64 * 1024
const leastFreeBytes = 1024 * 1024

export const agentLogFile = ({ workFolder }: StoryPaths): string => join(workFolder, "agente.log")
const verdictFile = ({ tmpFolder }: StoryPaths): string => join(tmpFolder, "veredito.json")

interface Ran extends Finished {
  /** The last lines that it printed. */
  readonly tail: ReadonlyArray<string>
}

const quoting = (message: string, tail: ReadonlyArray<string>): string =>
  tail.length === 0 ? message : `${message}: ${tail.join(" | ")}`

const withTail = (cause: SourceFailure, tail: ReadonlyArray<string>): SourceFailure => {
  const unsaid = tail.filter((line) => !cause.message.includes(line))
  return new SourceFailure({ ...cause, message: quoting(cause.message, unsaid) })
}

const describe = (name: string, { ending, error, tail }: Ran): string =>
  quoting(
    `${name} ${typeof ending === "number" ? `saiu com ${ending}` : `morreu por ${ending}`}`,
    error ? [error] : tail,
  )

/** A program reports a full disk in its own way, so the disk is asked instead. */
const ensureSpace = (folder: string): Effect.Effect<void, OrqError> =>
  Effect.flatMap(Effect.option(Effect.try(() => statfsSync(folder))), (stats) =>
    Option.exists(stats, ({ blocks, bavail, bsize }) => blocks > 0 && bavail * bsize < leastFreeBytes)
      ? problem("disco_cheio", `${folder}: o disco está cheio`)
      : Effect.void,
  )

/** Runs one program in the worktree, within the project's time limit, with its output in the story's log. */
const runJob = (
  { story, project, paths, bench, env }: Site,
  step: Step,
  stdin: string,
  start: (job: Job<OrqError>) => Effect.Effect<Finished, OrqError | SourceFailure>,
): Task<Ran> =>
  Effect.gen(function* () {
    const database = yield* Database
    const { redact } = yield* Secrets
    const file = agentLogFile(paths)
    const log = yield* Effect.acquireRelease(
      onFile(file, () => openSync(file, "a", 0o600)),
      (descriptor) => Effect.sync(() => closeSync(descriptor)),
    )
    const header = `== ${yield* currentTimestamp} ${step}\n`
    yield* onFile(file, () => writeSync(log, header))

    let logged = 0
    let lastLines: ReadonlyArray<string> = []
    const tail = (): ReadonlyArray<string> => lastLines.map((line) => excerpt(line, 200))
    const onLine = (raw: string): void => {
      // Colours would garble a question, and could split a secret.
      const line = redact(stripVTControlCharacters(raw))
      logged += line.length + 1
      if (logged < maxLogLength) Either.try(() => writeSync(log, `${line}\n`))
      if (line.trim() !== "") lastLines = [...lastLines.slice(1 - tailLines), line]
    }
    const running = yield* Effect.forkScoped(
      start({
        cwd: bench.worktree,
        env: { ...(yield* Settings).env, ...env, PWD: bench.worktree, ORQ_VEREDITO: verdictFile(paths) },
        stdin,
        onGroup: (group) => Effect.asVoid(database.writeQuietly(touchClaim(story, { group }))),
        onLine,
      }),
    )
    const startedAt = yield* Clock.currentTimeMillis
    const beat = Effect.gen(function* () {
      const minutes = Math.round(((yield* Clock.currentTimeMillis) - startedAt) / 60e3)
      yield* Effect.ignore(database.writeQuietly(touchClaim(story)))
      yield* Effect.log(quoting(`${story.key}: ${step} há ${minutes} min`, tail().slice(-1)))
    })
    yield* Effect.forkScoped(Effect.forever(Effect.delay(beat, heartbeat)))

    const finished = yield* Effect.timeoutOption(Fiber.join(running), project.limit).pipe(
      Effect.catchTag("SourceFailure", (cause) => withTail(cause, tail())),
    )
    if (Option.isNone(finished)) {
      return yield* storyFailure("tempo_esgotado", `${step} passou do limite de ${formatDuration(project.limit)}`)
    }
    if (finished.value.ending !== 0) yield* Effect.forEach([bench.worktree, paths.tmpFolder], ensureSpace)
    return { ...finished.value, error: finished.value.error && redact(finished.value.error), tail: tail() }
  }).pipe(Effect.scoped)

const expanded = (argv: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<string>, never, Settings> =>
  Effect.map(Settings, ({ home }) => argv.map((word) => withHome(word, home)))

/** A script of the repository that only this worktree lacks is no outage: as one, it would hold every other story. */
const blamingWorktree = ({ bench }: Site, program: string, job: Task<Ran>): Task<Ran> =>
  Effect.catchTag(job, "SourceFailure", (cause) =>
    Effect.gen(function* () {
      if (cause.class !== "ferramenta_ausente" || isAbsolute(program) || !program.includes("/")) return yield* cause
      const base = `${bench.remote}/${bench.base}`
      return yield* (yield* baseHasProgram(bench, program))
        ? storyFailure("recusada", `${cause.message}, embora esteja em ${base}`)
        : failure(
            cause.class,
            `${cause.message}; um caminho relativo parte do worktree, que traz só o que está em ${base}`,
          )
    }),
  )

const runCommand = (site: Site, step: Step, argv: Argv): Task<Ran> =>
  Effect.gen(function* () {
    const agents = yield* Agents
    const words = yield* expanded(argv)
    const running = runJob(site, step, "", (job) => agents.command(words, job))
    return yield* blamingWorktree(site, words[0] ?? "", running)
  })

const signatureOf = ({ ending, error, tail }: Ran): string => `${ending} ${likeness(error ?? tail.at(-1) ?? "")}`

/** It runs before the story has changed anything, so its failure may well be the environment's. */
export const prepare = (site: Site, argv: Argv): Task<void> =>
  Effect.flatMap(runCommand(site, "preparar", argv), (ran) =>
    ran.ending === 0 ? Effect.void : unclassified(describe("preparar", ran), signatureOf(ran), "preparar_falhou"),
  )

export const verify = (site: Site, argv: Argv): Task<void> =>
  Effect.flatMap(runCommand(site, "verificar", argv), (ran) =>
    ran.ending === 0 ? Effect.void : storyFailure("verificar_falhou", describe("verificar", ran)),
  )

const Verdict = Schema.parseJson(Schema.Struct({ estado: Schema.String, motivo: maybe(Schema.String) }))

/** A verdict that cannot be read may have been a refusal, so nothing is delivered past it. */
const heedVerdict = (file: string): Task<void> =>
  Effect.gen(function* () {
    const stats = yield* onFile(file, () => statSync(file, { throwIfNoEntry: false }))
    if (stats === undefined || stats.size === 0) return
    const readable = stats.isFile() && stats.size <= maxVerdictBytes
    const text = readable ? (yield* Secrets).redact(decodeText(yield* onFile(file, () => readFileSync(file)))) : ""
    const verdict = Option.getOrUndefined(Schema.decodeUnknownOption(Verdict)(text))
    if (verdict === undefined) {
      return yield* storyFailure("bloqueada", `o agente deixou um veredito ilegível: ${excerpt(text) || file}`)
    }
    if (!/^(bloquead[oa]|blocked)$/i.test(verdict.estado.trim())) return
    return yield* storyFailure(
      "bloqueada",
      `o agente declarou bloqueio: ${excerpt(verdict.motivo || "sem motivo", 2000)}`,
    )
  })

export const runAgent = (site: Site, text: StoryText): Task<void> =>
  Effect.gen(function* () {
    const { story, project, paths, bench } = site
    const agents = yield* Agents
    const verdict = verdictFile(paths)
    yield* onFile(verdict, () => rmSync(verdict, { force: true, recursive: true }))
    const rules = motorRules(bench.branch, project.verify?.map(shellWord).join(" "), verdict)
    const brief = (yield* Secrets).redact(briefOf(story, text, rules))
    const agent = { ...project.agent, argv: yield* expanded(project.agent.argv) }
    const running = runJob(site, "agente", brief, (job) => agents.run(agent, { ...job, writable: [paths.tmpFolder] }))
    const ran = yield* agent.kind === "comando" ? blamingWorktree(site, agent.argv[0] ?? "", running) : running
    yield* heedVerdict(verdict)
    if (ran.ending !== 0) return yield* unclassified(describe("o agente", ran), signatureOf(ran))
  })
