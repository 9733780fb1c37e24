import type { InputState } from "../herdr/input-box.ts"
import type { HerdrPane } from "../herdr/session.ts"
import { shellWord } from "../text.ts"
import type { Condition, StoredCondition } from "./condition.ts"
import { idleLimitMillis, isIdle } from "./shown-condition.ts"

/** What a pane shows of a notice and of the person. */
export interface PaneReading {
  readonly pane: Pick<HerdrPane, "id" | "status" | "focused" | "launching" | "statusVersion">
  readonly input: InputState
  /** How many times the notice's line is in the conversation on the screen. */
  readonly timesShown: number
  /** For how long the agent has been seen idle with nothing typed. */
  readonly quietMillis: number
}

/** The last time that a notice was typed without the agent being seen to take it, and the pane as it was just before. */
export interface NoticeAttempt {
  readonly count: number
  readonly timesShown: number
  readonly statusVersion: number | null
}

export type HoldReason = "agente_ocupado" | "pane_em_uso" | "pane_em_foco" | "aviso_nao_entregue"

export type NoticeStep =
  | { readonly _tag: "Send" }
  | { readonly _tag: "Taken" }
  | { readonly _tag: "Hold"; readonly condition: Condition<HoldReason> }

/** A person who has the pane in front of them gets this long to start typing. */
export const focusedQuietMillis = 5_000

const maxAttemptsInARow = 3

const obstacle = ({ pane, input, quietMillis }: PaneReading): readonly [HoldReason, string] | undefined => {
  if (!isIdle(pane.status) || pane.launching) return ["agente_ocupado", `espera o agente em ${pane.id} parar`]
  if (input === "draft") return ["pane_em_uso", `espera que a mensagem começada em ${pane.id} seja enviada ou apagada`]
  if (input === "dialog") return ["pane_em_uso", `espera que o diálogo aberto em ${pane.id} seja fechado`]
  if (!pane.focused) return undefined
  if (input === "unknown") return ["pane_em_uso", `espera o foco sair de ${pane.id}, onde alguém pode estar digitando`]
  return quietMillis < focusedQuietMillis ? ["pane_em_foco", `espera ${pane.id}, em foco, ficar quieto`] : undefined
}

/** What to do next about a notice, which `subject` names, in a pane that has an agent. */
export const nextNoticeStep = (
  subject: string,
  reading: PaneReading,
  attempt: NoticeAttempt | undefined,
): NoticeStep => {
  const { pane, input, timesShown } = reading
  const hold = (reason: HoldReason, why: string): NoticeStep => ({
    _tag: "Hold",
    condition: { reason, message: `o aviso de ${subject} ${why}`, recovery: `orq focar ${shellWord(pane.id)}` },
  })
  const inTheWay = obstacle(reading)

  if (attempt !== undefined) {
    const agentMoved = attempt.statusVersion !== (pane.statusVersion ?? 0)
    if (timesShown > attempt.timesShown && (input !== "unknown" || agentMoved)) return { _tag: "Taken" }
    // Whatever swallowed it may still be there, unless we see an empty box or the agent has done something since.
    const mayRepeat = agentMoved || (input === "empty" && attempt.count < maxAttemptsInARow)
    const needsPerson = !mayRepeat || inTheWay?.[0] === "pane_em_uso"
    if (needsPerson) return hold("aviso_nao_entregue", `foi digitado em ${pane.id}, e o agente não o recebeu`)
  }
  return inTheWay ? hold(...inTheWay) : { _tag: "Send" }
}

/** A notice that was swallowed needs a person at once, and one that waits for a person does after a while. */
export const isStuckNotice = ({ reason, since }: StoredCondition, now: number): boolean =>
  reason === "aviso_nao_entregue" || (reason === "pane_em_uso" && now - Date.parse(since) > idleLimitMillis)

/** These end by themselves within moments, with no write to wake anyone. */
export const isBriefWait = ({ reason }: Condition): boolean =>
  reason === "pane_em_foco" || reason === "aviso_sem_confirmacao"
