import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Herdr } from "../../adapters/herdr/herdr.ts"
import { isIdle } from "../../domain/attention/finding.ts"
import { answerLifetimeMillis, answerPrompt } from "../../domain/attention/notice.ts"
import { presentId } from "../../domain/herdr/pane-moves.ts"
import { type Question, questionKey } from "../../domain/questions/question.ts"
import { timestamp } from "../../domain/time.ts"
import { storyOfKey } from "../../domain/waves/refs.ts"
import { type Controller, type ReconcileError, settled, waiting } from "../../reconcile/controller.ts"
import { forgetOldAnswers, putNotice, untoldAnswers } from "../../store/attention/notices.ts"
import { Changes } from "../../store/db/changes.ts"
import { Database } from "../../store/db/database.ts"
import { movesUpTo } from "../../store/herdr/session-cache.ts"
import { findCoordinator } from "../../store/waves/caller.ts"
import { record } from "../../store/waves/journal.ts"
import type { MakeController } from "../services.ts"
import { onceSender } from "./send-once.ts"

/** How Herdr refuses to type where no agent would read it, as when one has exited to its shell. */
const agentGone = ["agent_not_found", "agent_not_ready"]

/** Per answered question: the agent that asked, else the coordinator's, hears of it once it is idle. */
export const answers: MakeController = (pace) =>
  Effect.gen(function* () {
    const database = yield* Database
    const herdr = yield* Herdr
    const sendOnce = yield* onceSender
    const horizon = Effect.map(Clock.currentTimeMillis, (now) => timestamp(now - answerLifetimeMillis))
    const untold = Effect.flatMap(horizon, (since) => database.read(untoldAnswers(since)))
    // One at a time, so that each notice sees the agent as the one before left it.
    const turn = yield* Effect.makeSemaphore(1)

    /** False if the agent turned out to be gone. */
    const tell = (question: Question, paneId: string): Effect.Effect<boolean, ReconcileError> => {
      const notice = { kind: "resposta", key: questionKey(question), paneId } as const
      const scope = { ...storyOfKey(question.story), waveId: question.waveId }
      const prompt = herdr.request("agent.prompt", { target: paneId, text: answerPrompt(question) }, Schema.Unknown)
      const bookkeeping = (since: string): Effect.Effect<unknown, ReconcileError> =>
        database.writeQuietly(
          Effect.all([
            putNotice({ ...notice, state: "entregue" }),
            record("aviso.entregar", scope, { id: question.id, pane_id: paneId }),
            forgetOldAnswers(since),
          ]),
        )
      return sendOnce(notice, prompt).pipe(
        Effect.zipRight(Effect.flatMap(horizon, bookkeeping)),
        Effect.as(true),
        Effect.catchIf(
          (error) => error._tag === "SourceFailure" && agentGone.includes(error.reason ?? ""),
          () => Effect.succeed(false),
        ),
      )
    }

    const reconcile: Controller["reconcile"] = (key) =>
      Effect.gen(function* () {
        const question = (yield* untold).find((each) => questionKey(each) === key)
        if (question === undefined) return settled
        const coordinator = yield* database.read(findCoordinator(question.coordinator))
        const session = yield* herdr.session
        const moves = yield* database.read(movesUpTo(session))
        for (const paneId of new Set([question.askedFrom, coordinator?.paneId])) {
          const pane = session.panes.get(presentId(moves, paneId))
          if (pane?.agent === undefined) continue
          if (!isIdle(pane.status)) {
            return waiting({
              reason: "agente_ocupado",
              message: `o aviso de ${key} espera o agente em ${pane.id} parar`,
            })
          }
          if (yield* tell(question, pane.id)) return settled
        }
        const message = `não há agente no pane que abriu ${key} nem no do coordenador para receber o aviso`
        return waiting({ reason: "sem_destinatario", message, recovery: `orq pend ver '${key}'` })
      }).pipe(turn.withPermits(1))

    return {
      name: "avisos",
      every: pace.tick,
      wakeups: (yield* Changes).any,
      maxBackoff: "30 seconds",
      targets: Effect.map(untold, (questions) => questions.map((question) => ({ key: questionKey(question) }))),
      reconcile,
    }
  })
