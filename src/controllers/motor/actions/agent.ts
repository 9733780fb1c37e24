import { statSync } from "node:fs"
import * as Effect from "effect/Effect"
import { findMergeRequestTemplate } from "../../../adapters/git/merge-request-template.ts"
import { local } from "../../../adapters/git/run-in-checkout.ts"
import { baseRef } from "../../../adapters/git/story-checkout.ts"
import { Secrets } from "../../../adapters/secrets.ts"
import { formatLabels } from "../../../domain/cleanup/labels.ts"
import type { OrqError } from "../../../domain/errors.ts"
import { briefOf, followUpOf, motorRules, reviewerBrief, turnSections } from "../../../domain/motor/brief.ts"
import type { StoredFacts } from "../../../domain/motor/facts.ts"
import { amended, type StoryFailure } from "../../../domain/motor/failures.ts"
import { describeChange, type NewCause, type NextTurn, type Turn, type TurnResult } from "../../../domain/motor/turn.ts"
import { failureOf, ofTurnFor } from "../../../domain/motor/turn-failure.ts"
import { unknownUsage } from "../../../domain/motor/usage.ts"
import type { TurnOutcome } from "../../../domain/motor/verdict.ts"
import { excerpt } from "../../../domain/text.ts"
import { timestamp } from "../../../domain/time.ts"
import { dockerLabels } from "../../../store/cleanup/central-id.ts"
import type { StoryPaths } from "../../../store/cleanup/resources.ts"
import { Database, read } from "../../../store/db/database.ts"
import type { Query } from "../../../store/db/query.ts"
import { chargeAttempt } from "../../../store/motor/attempts.ts"
import { addCause, endTurn, saveConversation, startTurn } from "../../../store/motor/turns.ts"
import { amendWork } from "../../../store/motor/work.ts"
import { readInstructionsFile } from "../../../store/projects/instructions-file.ts"
import { withWholeQuestions } from "../../../store/questions/questions.ts"
import { type Cap, reserve, unreserve } from "../day-budget.ts"
import { runTurn, type TurnRequest, type TurnRun } from "../programs.ts"
import { releaseClaim } from "../release.ts"
import type { Run } from "../run-state.ts"
import type { Task } from "../services.ts"
import { readVerdict, removeVerdict, verdictFile } from "../verdict-file.ts"
import { blamingWorktree, leavingNoTrace } from "./checks.ts"
import { beginStep, type Context, programOptions, writeProgress } from "./context.ts"

const results = {
  Concluded: "concluido",
  Blocked: "bloqueado",
  Failed: "falhou",
  Capped: "falhou",
  ShareSpent: "interrompido",
  Outage: "interrompido",
} as const

/** Having spent its share of the day is no fault of the story's, which goes on in another turn. */
const withinShare = (ran: TurnRun, { usd = Infinity, isShare }: Cap): TurnRun =>
  ran.outcome._tag === "Capped" && isShare && (ran.usage.costUsd ?? 0) >= usd
    ? { ...ran, outcome: { _tag: "ShareSpent", cause: ran.outcome.cause } }
    : ran

interface TurnToRecord {
  readonly role: Turn["role"]
  readonly turn: NextTurn
  readonly request: TurnRequest<OrqError>
  /** Shares the turn's last write. */
  readonly alongside: (outcome: TurnOutcome) => Query<unknown>
}

/** Runs a turn between the two writes of its row. Undefined if the day's budget had no room for it after all. */
const recordedTurn = (
  run: Run,
  context: Context,
  { role, turn, request, alongside }: TurnToRecord,
): Task<TurnOutcome | undefined> =>
  Effect.gen(function* () {
    const { story, project, paths, env } = context
    const { writeQuietly } = yield* Database
    const agent = role === "revisor" && project.reviewer ? project.reviewer : { ...project.agent, limit: project.limit }
    const cap = yield* read(reserve(run, context, role))
    if (cap === undefined) return undefined
    const options = { ...(yield* programOptions(context)), env: { ...env, ORQ_CAUSA: turn.kind }, limit: agent.limit }

    yield* beginStep(context, role)
    // An earlier turn's verdict must not pass for this one's after a crash.
    yield* removeVerdict(verdictFile(paths.tmpFolder))
    const id = yield* writeQuietly(startTurn(story, role, turn))
    const { outcome } = yield* runTurn(options, agent, {
      ...request,
      step: role,
      onConversation: (conversation) => writeQuietly(saveConversation(id, conversation)),
      budgetUsd: cap.usd,
    }).pipe(
      Effect.onError(() => Effect.ignore(writeQuietly(endTurn(story, id, { result: "interrompido" })))),
      Effect.map((ran) => withinShare(ran, cap)),
      Effect.tap((ran) => {
        const said = ran.outcome._tag === "Concluded" ? ran.outcome : {}
        const ended = endTurn(story, id, { ...ran, ...said, result: results[ran.outcome._tag] })
        return writeQuietly(Effect.zipRight(ended, alongside(ran.outcome)))
      }),
    )
    if (outcome._tag !== "Outage") return outcome
    return yield* blamingWorktree(context, agent.kind === "comando" ? (agent.argv[0] ?? "") : "", outcome.failure)
  }).pipe(Effect.ensuring(unreserve(run, context)))

/** Gives the agent its next cause, in the conversation that it already has. */
export const runAgent = (run: Run, context: Context, turn: NextTurn): Task<void> =>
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
    const alongside = (outcome: TurnOutcome): Query<void> => {
      const failure = failureIn(outcome)
      return Effect.zipRight(amendWork(story, { tree: null }), failure ? chargeAttempt(story, failure) : Effect.void)
    }
    const request = { brief, resume, allowedCommands }
    const outcome = yield* recordedTurn(run, context, { role: "agente", turn, request, alongside })
    const failure = outcome && failureIn(outcome)
    if (failure) return yield* amended(failure, { charged: true })
  })

const reviewCause = (tree: string | null, findings: string): NewCause => ({
  kind: "revisor",
  evidence: `revisor ${tree}`,
  summary: `o revisor pediu mudanças: ${excerpt(findings, 600)}`,
  text: findings,
})

/** Has the project's `revisor` read the change. What it asks for is a cause for the agent. */
export const review = (run: Run, context: Context): Task<void> =>
  Effect.gen(function* () {
    const { story, project, checkout, work, turns, text } = context
    const against = work.target ? `${checkout.remote}/${work.target}` : `${checkout.remote}/${checkout.base}`
    const brief = reviewerBrief(story, text, {
      against,
      summary: describeChange(turns).summary,
      instructions: yield* readInstructionsFile(project),
    })
    const asCause = (outcome: TurnOutcome): Query<unknown> =>
      outcome._tag === "Blocked" ? addCause(story, reviewCause(work.tree, outcome.question)) : Effect.void
    const reviewing = recordedTurn(run, context, {
      role: "revisor",
      turn: { kind: "revisor", causes: [], requested: false },
      request: { brief, readOnly: true },
      alongside: asCause,
    })
    // A `comando` reviewer has no read-only mode, so whatever it commits or edits is undone.
    const uncommit = Effect.ignore(local(checkout.worktree, ["reset", "--quiet", work.head ?? "HEAD"]))
    const outcome = yield* leavingNoTrace(context, Effect.ensuring(reviewing, uncommit))
    const failure = outcome && outcome._tag !== "Blocked" && failureOf(outcome)
    if (failure) return yield* amended(failure, { message: `revisor: ${failure.message}` })
  })

/** Closes the row of a turn that outlived its motor. If it got as far as its verdict, it is not paid for again. */
export const closeAbandonedTurn = ({ story, work }: StoredFacts, { tmpFolder }: StoryPaths, turn: Turn): Task<void> =>
  Effect.gen(function* () {
    const file = verdictFile(tmpFolder)
    const verdict = yield* readVerdict(file, (yield* Secrets).redact)
    const usage = { ...unknownUsage, costUsd: verdict?.costUsd ?? null }
    const at = verdict ? timestamp(statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) : turn.startedAt
    const end = (result: TurnResult): Query<void> =>
      endTurn(story, turn.id, { result, title: verdict?.title, summary: verdict?.summary, usage, at })
    const question = verdict?.state === "blocked" ? verdict.reason : undefined
    if (question && turn.role === "revisor")
      return yield* writeProgress(
        Effect.zipRight(end("bloqueado"), addCause(story, reviewCause(work?.tree ?? null, question))),
      )
    const failure = question && failureOf({ _tag: "Blocked", question, options: verdict?.options ?? [] })
    if (!failure) return yield* writeProgress(end(verdict?.state === "concluded" ? "concluido" : "interrompido"))
    yield* writeProgress(
      Effect.all([end("bloqueado"), chargeAttempt(story, failure), releaseClaim(story, failure.message)]),
    )
    return yield* amended(failure, { charged: true })
  })
