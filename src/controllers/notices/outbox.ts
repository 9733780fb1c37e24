import { join } from "node:path"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Herdr } from "../../adapters/herdr/herdr.ts"
import { promptAgent } from "../../adapters/herdr/prompt.ts"
import { readScreen } from "../../adapters/herdr/screen.ts"
import type { Condition } from "../../domain/attention/condition.ts"
import type { Notice } from "../../domain/attention/notice.ts"
import { nextNoticeStep, type PaneReading } from "../../domain/attention/notice-step.ts"
import { isIdle } from "../../domain/attention/shown-condition.ts"
import { type InputState, timesShown, viewOfAgent } from "../../domain/herdr/input-box.ts"
import { presentId } from "../../domain/herdr/pane-moves.ts"
import type { HerdrPane } from "../../domain/herdr/session.ts"
import { withoutUnsafe } from "../../domain/text.ts"
import type { ReconcileError } from "../../reconcile/controller.ts"
import { findPrompt, putNotice, restorePrompt } from "../../store/attention/notices.ts"
import { Database } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { movesUpTo } from "../../store/herdr/session-cache.ts"
import { ensureDirectory } from "../../system/files.ts"
import { holdLock } from "../../system/flock.ts"
import { Settings } from "../../system/settings.ts"

/** One line to be typed at an agent. */
export interface Prompt {
  readonly kind: Notice["kind"]
  /** Of one kind, a key is delivered once. `orq explicar` shows its wait if it is `<story key>#…` or a wave's key. */
  readonly key: string
  /** Nothing that a shell would act on, and starting with `[orq]`: a leading `/` or `!` is a command to the agent's client. */
  readonly line: string
  /** Pane ids, former ones included. It goes to the first that has an agent. */
  readonly recipients: ReadonlyArray<string>
  /** Shares a transaction with the record of the delivery. */
  readonly onDelivered: (paneId: string) => Query<unknown>
  /** Records that no agent was there for it, if that is still to be recorded. */
  readonly onMissed?: Query<unknown> | undefined
}

/** Gives why the prompt has to wait, or undefined once the agent has it. Call it again until then. */
export type Deliver = (prompt: Prompt) => Effect.Effect<Condition | undefined, ReconcileError>

const noAgent = Symbol("noAgent")

const busy = (key: string, paneId: string): Condition => ({
  reason: "agente_ocupado",
  message: `o aviso de ${key} espera o agente em ${paneId} parar`,
})

type Delivering<A> = Effect.Effect<A, ReconcileError, Database | Herdr>

/**
 * Delivers prompts without typing over a person or into a dialog. An attempt is recorded before it is made, and counts
 * as delivered only when the agent starts working or shows the line, so what a crash or a dialog swallows is sent again.
 */
export const makeOutbox: Effect.Effect<Deliver, never, Database | Herdr | Settings> = Effect.gen(function* () {
  const services = yield* Effect.context<Database | Herdr>()
  const database = yield* Database
  const herdr = yield* Herdr
  const { stateDir } = yield* Settings
  const quietSince = new Map<string, { readonly at: number; readonly statusVersion: number | undefined }>()

  const quietMillisOf = ({ id, status, statusVersion }: HerdrPane, input: InputState, now: number): number => {
    const before = quietSince.get(id)
    const at = before !== undefined && before.statusVersion === statusVersion ? before.at : now
    if (isIdle(status) && input === "empty") quietSince.set(id, { at, statusVersion })
    else quietSince.delete(id)
    return now - at
  }

  const readPane = (pane: HerdrPane, line: string): Delivering<PaneReading> =>
    Effect.gen(function* () {
      const view = viewOfAgent(yield* readScreen(pane.id))
      const quietMillis = quietMillisOf(pane, view.input, yield* Clock.currentTimeMillis)
      return { pane, input: view.input, timesShown: timesShown(view, line), quietMillis }
    })

  const deliverTo = (prompt: Prompt, paneId: string): Delivering<Condition | undefined | typeof noAgent> =>
    Effect.gen(function* () {
      const { kind, key } = prompt
      const line = withoutUnsafe(prompt.line)
      const earlier = yield* database.read(findPrompt(prompt))
      if (earlier?.state === "entregue") return undefined
      const pane = (yield* herdr.session).panes.get(paneId)
      if (pane?.agent === undefined) return noAgent

      const reading = yield* readPane(pane, line)
      const attempt = earlier?.paneId === paneId ? earlier : undefined
      const step = nextNoticeStep(key, reading, attempt)
      if (step._tag === "Hold") return step.condition
      if (step._tag === "Send") {
        const next = {
          count: (attempt?.count ?? 0) + 1,
          timesShown: reading.timesShown,
          statusVersion: pane.statusVersion ?? 0,
        }
        yield* database.writeQuietly(putNotice({ kind, key, paneId, state: "incerto" }, next))
        const result = yield* promptAgent(paneId, line)
        if (result === "unconfirmed") {
          return { reason: "aviso_sem_confirmacao", message: `o agente em ${paneId} não reagiu ao aviso de ${key}` }
        }
        if (result !== "taken") {
          yield* database.writeQuietly(restorePrompt(prompt, earlier))
          return result === "noAgent" ? noAgent : busy(key, paneId)
        }
      }
      const delivered = putNotice({ kind, key, paneId, state: "entregue" })
      yield* database.writeQuietly(Effect.zipRight(delivered, prompt.onDelivered(paneId)))
      quietSince.delete(paneId)
      return undefined
    })

  /** One prompt at a time in a pane, across processes, so that each sees the agent as the one before left it. */
  const deliverAlone: typeof deliverTo = (prompt, paneId) =>
    Effect.gen(function* () {
      const folder = join(yield* stateDir, "avisos")
      yield* ensureDirectory(folder)
      yield* holdLock(join(folder, `${encodeURIComponent(paneId)}.lock`), { onBusy: () => "busy" as const })
      return yield* deliverTo(prompt, paneId)
    }).pipe(
      Effect.scoped,
      Effect.catchIf(
        (error) => error === "busy",
        () => Effect.succeed(busy(prompt.key, paneId)),
      ),
    )

  return (prompt) =>
    Effect.gen(function* () {
      const nobody = { reason: "sem_destinatario", message: `não há agente para receber o aviso de ${prompt.key}` }
      if (prompt.recipients.length === 0) return nobody
      const session = yield* herdr.session
      const moves = yield* database.read(movesUpTo(session))
      for (const paneId of new Set(prompt.recipients.map((id) => presentId(moves, id)))) {
        if (session.panes.get(paneId)?.agent === undefined) continue
        const outcome = yield* deliverAlone(prompt, paneId)
        if (outcome !== noAgent) return outcome
      }
      return nobody
    }).pipe(Effect.provide(services))
})
