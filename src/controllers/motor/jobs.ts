import * as Effect from "effect/Effect"
import { baseHasProgram } from "../../adapters/git/workbench.ts"
import type { OrqError } from "../../domain/errors.ts"
import type { Step } from "../../domain/motor/claim.ts"
import { storyFailure, unclassified } from "../../domain/motor/failures.ts"
import { briefOf, motorRules, type StoryText } from "../../domain/motor/texts.ts"
import type { Argv } from "../../domain/projects/projects.ts"
import { failure } from "../../domain/sources/source-failure.ts"
import { shellWord } from "../../domain/text.ts"
import { Database } from "../../store/db/database.ts"
import { touchClaim } from "../../store/motor/claims.ts"
import { type CommandRun, type ProgramOptions, runCommand, runTurn } from "./programs.ts"
import type { Task } from "./services.ts"
import type { Site } from "./site.ts"

/** Gives the claim a sign of life each minute while a program runs. */
const whileClaimed = <A>(
  { story, project, bench, env }: Site,
  run: (options: ProgramOptions<OrqError>) => Task<A>,
): Task<A> =>
  Effect.gen(function* () {
    const database = yield* Database
    const beat = Effect.ignore(database.writeQuietly(touchClaim(story)))
    yield* Effect.forkScoped(Effect.forever(Effect.delay(beat, "1 minute")))
    return yield* run({
      story,
      worktree: bench.worktree,
      env,
      limit: project.limit,
      onGroup: (group) => Effect.asVoid(database.writeQuietly(touchClaim(story, { group }))),
    })
  }).pipe(Effect.scoped)

/** A script of the repository that only this worktree lacks is no outage: as one, it would hold every other story. */
const blamingWorktree = <A>({ bench }: Site, program: string, job: Task<A>): Task<A> =>
  Effect.catchTag(job, "SourceFailure", (cause) =>
    Effect.gen(function* () {
      if (cause.class !== "ferramenta_ausente" || /^[/~]/.test(program) || !program.includes("/")) return yield* cause
      const base = `${bench.remote}/${bench.base}`
      return yield* (yield* baseHasProgram(bench, program))
        ? storyFailure("recusada", `${cause.message}, embora esteja em ${base}`)
        : failure(
            cause.class,
            `${cause.message}; um caminho relativo parte do worktree, que traz só o que está em ${base}`,
          )
    }),
  )

const runStep = (site: Site, step: Step, argv: Argv): Task<CommandRun> =>
  blamingWorktree(
    site,
    argv[0],
    whileClaimed(site, (options) => runCommand(options, step, argv)),
  ).pipe(Effect.tap(({ timedOut, cause }) => (timedOut ? storyFailure("tempo_esgotado", cause) : Effect.void)))

/** It runs before the story has changed anything, so its failure may well be the environment's. */
export const prepare = (site: Site, argv: Argv): Task<void> =>
  Effect.flatMap(runStep(site, "preparar", argv), ({ ok, cause, signature }) =>
    ok ? Effect.void : unclassified(cause, signature, "preparar_falhou"),
  )

export const verify = (site: Site, argv: Argv): Task<void> =>
  Effect.flatMap(runStep(site, "verificar", argv), ({ ok, cause }) =>
    ok ? Effect.void : storyFailure("verificar_falhou", cause),
  )

export const runAgent = (site: Site, text: StoryText): Task<void> =>
  Effect.gen(function* () {
    const { story, project, bench } = site
    const brief = briefOf(story, text, motorRules(bench.branch, project.verify?.map(shellWord).join(" ")))
    const allowedCommands = [project.prepare, project.verify].filter((argv) => argv !== undefined)
    const { outcome } = yield* whileClaimed(site, (options) =>
      runTurn(options, project.agent, { brief, allowedCommands }),
    )
    switch (outcome._tag) {
      case "Concluded":
        return
      case "Outage":
        return yield* blamingWorktree(
          site,
          project.agent.kind === "comando" ? (project.agent.argv[0] ?? "") : "",
          outcome.failure,
        )
      case "Blocked":
        return yield* storyFailure("bloqueada", `o agente declarou bloqueio: ${outcome.question}`)
      case "Capped":
        return yield* storyFailure("recusada", outcome.cause)
      case "Failed":
        return yield* outcome.timedOut
          ? storyFailure("tempo_esgotado", outcome.cause)
          : unclassified(outcome.cause, outcome.signature)
    }
  })
