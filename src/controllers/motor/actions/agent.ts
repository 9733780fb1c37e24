import { statSync } from "node:fs"
import * as Effect from "effect/Effect"
import { findMergeRequestTemplate } from "../../../adapters/git/merge-request-template.ts"
import { local } from "../../../adapters/git/run-in-checkout.ts"
import { baseRef } from "../../../adapters/git/story-checkout.ts"
import { Secrets } from "../../../adapters/secrets.ts"
import { formatLabels } from "../../../domain/cleanup/labels.ts"
import type { OrqError } from "../../../domain/errors.ts"
import { briefOf, followUpOf, motorRules, reviewerBrief, turnSections } from "../../../domain/motor/brief.ts"
import { amended, type StoryFailure } from "../../../domain/motor/failures.ts"
import { budgetLeft } from "../../../domain/motor/spending.ts"
import { describeChange, type NextTurn, type Turn, type TurnResult } from "../../../domain/motor/turn.ts"
import { failureOf, ofTurnFor } from "../../../domain/motor/turn-failure.ts"
import { unknownUsage } from "../../../domain/motor/usage.ts"
import type { TurnOutcome } from "../../../domain/motor/verdict.ts"
import { excerpt } from "../../../domain/text.ts"
import { timestamp } from "../../../domain/time.ts"
import type { Story } from "../../../domain/waves/story.ts"
import { dockerLabels } from "../../../store/cleanup/central-id.ts"
import type { StoryPaths } from "../../../store/cleanup/resources.ts"
import { Database, read } from "../../../store/db/database.ts"
import type { Query } from "../../../store/db/query.ts"
import { chargeAttempt } from "../../../store/motor/attempts.ts"
import { addCause, endTurn, readSpentInDay, saveConversation, startTurn } from "../../../store/motor/turns.ts"
import { amendWork } from "../../../store/motor/work.ts"
import { readInstructionsFile } from "../../../store/projects/instructions-file.ts"
import { withWholeQuestions } from "../../../store/questions/questions.ts"
import { runTurn, type TurnRequest, type TurnRun } from "../programs.ts"
import { releaseClaim } from "../release.ts"
import type { Task } from "../services.ts"
import { readVerdict, removeVerdict, verdictFile } from "../verdict-file.ts"
import { blamingWorktree, leavingNoTrace } from "./checks.ts"
import { beginStep, type Context, programOptions, writeProgress } from "./context.ts"

const results = {
  Concluded: "concluido",
  Blocked: "bloqueado",
  Failed: "falhou",
  Capped: "falhou",
  Outage: "interrompido",
} as const

/** Runs a turn between the two writes of its row. `alongside` shares the second. */
const recordedTurn = (
  context: Context,
  role: Turn["role"],
  turn: NextTurn,
  request: TurnRequest<OrqError>,
  alongside: (ran: TurnRun, turnId: number) => Query<unknown>,
): Task<TurnOutcome> =>
  Effect.gen(function* () {
    const { story, project, paths, turns, env } = context
    const { writeQuietly } = yield* Database
    const agent = role === "revisor" && project.reviewer ? project.reviewer : { ...project.agent, limit: project.limit }
    const left = budgetLeft(project.budget, turns, (yield* read(readSpentInDay)).get(project.slug) ?? 0)
    const cap = Math.min(left.story, left.day)
    const options = { ...(yield* programOptions(context)), env: { ...env, ORQ_CAUSA: turn.kind }, limit: agent.limit }

    yield* beginStep(context, role)
    // An earlier turn's verdict must not pass for this one's after a crash.
    yield* removeVerdict(verdictFile(paths.tmpFolder))
    const id = yield* writeProgress(startTurn(story, role, turn))
    const onConversation = (conversation: string): Effect.Effect<void, OrqError> =>
      writeQuietly(saveConversation(id, conversation))
    const { outcome } = yield* runTurn(options, agent, {
      ...request,
      step: role,
      onConversation,
      budgetUsd: Number.isFinite(cap) ? cap : undefined,
    }).pipe(
      Effect.onError(() => Effect.ignore(writeQuietly(endTurn(story, id, { result: "interrompido" })))),
      Effect.tap((ran) => {
        const said = ran.outcome._tag === "Concluded" ? ran.outcome : {}
        const ended = endTurn(story, id, { ...ran, ...said, result: results[ran.outcome._tag] })
        return writeQuietly(Effect.zipRight(ended, alongside(ran, id)))
      }),
    )
    if (outcome._tag !== "Outage") return outcome
    return yield* blamingWorktree(context, agent.kind === "comando" ? (agent.argv[0] ?? "") : "", outcome.failure)
  })

/** Gives the agent its next cause, in the conversation that it already has. */
export const runAgent = (context: Context, turn: NextTurn): Task<void> =>
  Effect.gen(function* () {
    const { story, project, checkout, work, turns, text, forge } = context
    const isDelivered = work.proposed !== null
    const template =
      forge && !isDelivered ? yield* findMergeRequestTemplate(checkout.worktree, baseRef(checkout)) : undefined
    const rules = motorRules({
      project,
      branch: checkout.branch,
      stackedOn: Object.keys(work.parents),
      labels: formatLabels(yield* dockerLabels(story)),
    })
    const brief = briefOf(
      yield* read(withWholeQuestions(story)),
      text,
      rules,
      yield* readInstructionsFile(project),
      ...turnSections(turn, isDelivered, template),
    )
    const earlier = turns.filter(({ role, conversation }) => role === "agente" && conversation !== null)
    const conversation = earlier.at(-1)?.conversation
    const totals = earlier.findLast((each) => each.conversation === conversation && each.totals)?.totals ?? unknownUsage
    // A conversation that was cut off at its start may not have kept the brief.
    const hasBrief = earlier.some((each) => each.conversation === conversation && each.result !== "interrompido")
    const resume = conversation
      ? { conversation, totals, prompt: hasBrief ? followUpOf(turn, isDelivered) : brief }
      : undefined
    const allowedCommands = [project.prepare, project.verify].filter((argv) => argv !== undefined)

    const failureIn = (outcome: TurnOutcome): StoryFailure | undefined => {
      const failure = failureOf(outcome)
      return failure && ofTurnFor(turn.kind, failure)
    }
    // The question shares the turn's last write, or a crash between the two would run a blocked story again.
    const outcome = yield* recordedTurn(context, "agente", turn, { brief, resume, allowedCommands }, ({ outcome }) => {
      const failure = failureIn(outcome)
      return Effect.zipRight(amendWork(story, { tree: null }), failure ? chargeAttempt(story, failure) : Effect.void)
    })
    const failure = failureIn(outcome)
    if (failure) return yield* amended(failure, { charged: true })
  })

/** Has the project's `revisor` read the change. What it asks for is a cause for the agent. */
export const review = (context: Context): Task<void> =>
  Effect.gen(function* () {
    const { story, project, checkout, work, turns, text } = context
    const against = work.target ? `${checkout.remote}/${work.target}` : `${checkout.remote}/${checkout.base}`
    const brief = reviewerBrief(story, text, {
      against,
      summary: describeChange(turns).summary,
      instructions: yield* readInstructionsFile(project),
    })
    const asCause = ({ outcome }: TurnRun): Query<unknown> =>
      outcome._tag === "Blocked"
        ? addCause(story, {
            kind: "revisor",
            evidence: `revisor ${work.tree}`,
            summary: `o revisor pediu mudanças: ${excerpt(outcome.question, 600)}`,
            text: outcome.question,
          })
        : Effect.void
    const reviewing = recordedTurn(
      context,
      "revisor",
      { kind: "revisor", causes: [], requested: false },
      { brief, readOnly: true },
      asCause,
    )
    // A `comando` reviewer has no read-only mode, so whatever it commits or edits is undone.
    const uncommit = Effect.ignore(local(checkout.worktree, ["reset", "--quiet", work.head ?? "HEAD"]))
    const outcome = yield* leavingNoTrace(context, Effect.ensuring(reviewing, uncommit))
    const failure = outcome._tag === "Blocked" ? undefined : failureOf(outcome)
    if (failure) return yield* amended(failure, { message: `revisor: ${failure.message}` })
  })

/** Closes the row of a turn that outlived its motor. If it got as far as its verdict, it is not paid for again. */
export const closeAbandonedTurn = (story: Story, { tmpFolder }: StoryPaths, turn: Turn): Task<void> =>
  Effect.gen(function* () {
    const file = verdictFile(tmpFolder)
    const verdict = yield* readVerdict(file, (yield* Secrets).redact)
    const usage = { ...unknownUsage, costUsd: verdict?.costUsd ?? null }
    const at = verdict ? timestamp(statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) : turn.startedAt
    const end = (result: TurnResult): Query<void> =>
      endTurn(story, turn.id, { result, title: verdict?.title, summary: verdict?.summary, usage, at })
    const question = turn.role === "agente" && verdict?.state === "blocked" ? verdict.reason : undefined
    const failure = question && failureOf({ _tag: "Blocked", question, options: verdict?.options ?? [] })
    if (!failure) return yield* writeProgress(end(verdict?.state === "concluded" ? "concluido" : "interrompido"))
    yield* writeProgress(
      Effect.all([end("bloqueado"), chargeAttempt(story, failure), releaseClaim(story, failure.message)]),
    )
    return yield* amended(failure, { charged: true })
  })
