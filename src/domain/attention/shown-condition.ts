import * as Schema from "effect/Schema"
import { deliveriesOf, isFinished } from "../deliveries/delivery.ts"
import { claimConditions } from "../motor/claim.ts"
import type { MotorStory } from "../motor/state.ts"
import { QuestionOption } from "../questions/question.ts"
import { key, NullableString, optionalKey } from "../schema.ts"
import { type PaneView, paneName, type SuspendedSource } from "../sources/observation.ts"
import { excerpt, shellWord } from "../text.ts"
import { isInProgress, type Story } from "../waves/story.ts"
import { conditionFields, type StoredCondition } from "./condition.ts"
import { reviewCommand } from "./review-command.ts"

/** A `Condition` as `orq atencao` and `orq explicar` show it: with what it is about, and since when. */
export const ShownCondition = Schema.Struct({
  ...conditionFields,
  /** What it is about: a question's key, a pane, an MR's URL, a source. */
  subject: key("alvo", Schema.String),
  /** The condition's `recovery`: what to run, or to do, next. */
  command: key("comando", NullableString),
  /** Of a question that waits for its answer. */
  options: optionalKey("opcoes", Schema.Array(QuestionOption)),
})
export type ShownCondition = typeof ShownCondition.Type

export const idleLimitMillis = 15 * 60_000

const focusCommand = (paneId: string): string => `orq focar ${shellWord(paneId)}`

interface PaneHolder {
  readonly paneId: string | null
  readonly pane: PaneView | null
}

export const blockedPane = ({ paneId, pane }: PaneHolder, fallbackSince: string): ReadonlyArray<ShownCondition> => {
  if (!paneId || pane?.status !== "blocked") return []
  const message = `o agente em ${paneName({ paneId, pane })} está bloqueado, à espera de alguém`
  const since = pane.since ?? fallbackSince
  return [{ reason: "pane_bloqueado", subject: paneId, message, since, command: focusCommand(paneId) }]
}

/** Herdr says `done` of an agent that went idle while nobody was looking. */
export const isIdle = (status: PaneView["status"] | undefined): boolean => status === "idle" || status === "done"

/** What a pane did before the story entered its status does not count. */
const sinceBoth = (pane: PaneView | null, statusSince: string): string =>
  pane?.since && pane.since > statusSince ? pane.since : statusSince

export const idleAgent = ({ paneId, pane, status, statusSince }: Story): ReadonlyArray<ShownCondition> => {
  if (!paneId || !isIdle(pane?.status)) return []
  const since = sinceBoth(pane, statusSince)
  const message = `o agente em ${paneName({ paneId, pane })} está parado, com a US em ${status}`
  return [{ reason: "agente_parado", subject: paneId, message, since, command: focusCommand(paneId) }]
}

/** The pane has closed, or its agent has exited to the shell, as all do when Herdr restarts. */
export const missingAgent = ({
  key,
  waveId,
  paneId,
  pane,
  status,
  statusSince,
  managed,
}: Story): ReadonlyArray<ShownCondition> => {
  if (!paneId || !pane?.status || pane.error) return []
  const shown = (reason: string, message: string, byHand: string): ReadonlyArray<ShownCondition> => [
    {
      reason,
      subject: paneId,
      message,
      since: sinceBoth(pane, statusSince),
      command: managed ? `orq us despachar --retomar --onda ${waveId}` : byHand,
    },
  ]
  if (pane.status === "ausente") {
    return shown("pane_ausente", `o pane ${paneId} não existe mais`, `orq us status ${key} ${status} --pane <id>`)
  }
  return pane.agent === null
    ? shown("pane_sem_agente", `não há agente em ${paneName({ paneId, pane })}`, focusCommand(paneId))
    : []
}

/** An agent that nobody can count on: it is gone, or has long been idle with work in its hands. */
export const stuckAgent = (story: Story, now: number): ReadonlyArray<ShownCondition> => {
  const { status, role, pane, updatedAt } = story
  const isOld = (time: string): boolean => now - Date.parse(time) > idleLimitMillis
  // A reading from before the story's last change may be older than its agent.
  const isSeenGone = (pane?.updatedAt ?? "") >= updatedAt || isOld(updatedAt)
  const hasWork = status === "exec" || status === "plan" || role === "revisao"
  if (!isInProgress(story)) return []
  return [
    ...(isSeenGone ? missingAgent(story) : []),
    ...(hasWork ? idleAgent(story).filter(({ since }) => isOld(since)) : []),
  ]
}

const reworkCommand = ({ key, status, paneId }: Story, byMotor: boolean): string => {
  if (byMotor) return `orq us refazer ${key} '…'`
  if (status === "exec" && paneId) return focusCommand(paneId)
  return `orq us status ${key} exec${status === "done" ? " --forcar" : ""}`
}

/** What each unfinished MR or branch is waiting for; at least one condition for each. */
export const deliveryConditions = (story: Story, works: ReadonlyArray<MotorStory>): ReadonlyArray<ShownCondition> => {
  const work = works.find((each) => each.story === story.key)
  const byMotor = work?.delivered === true && !work.takenOver
  const afterParents = work?.stackedOn.length ? `, depois de ${work.stackedOn.join(", ")}` : ""
  return deliveriesOf(story)
    .filter((delivery) => !isFinished(delivery))
    .flatMap((delivery) => {
      const { kind, id, label, state, pipeline, approval, changesRequested, conflict, since, error } = delivery
      const shown = (reason: string, says: string, command: string): ShownCondition => ({
        reason,
        subject: id,
        message: `${kind} ${label} ${says}`,
        since,
        command,
      })
      const review = reviewCommand(story, delivery, works)
      const rework = reworkCommand(story, byMotor)
      const orTakeOver = byMotor ? `; \`orq us assumir ${story.key}\` passa o trabalho para você` : ""
      const running = pipeline === "rodando" || pipeline === "pendente"
      const reasons = [
        state === "pronta" &&
          !changesRequested &&
          shown("mr_pronta", `está pronta para revisão e merge${afterParents}`, review),
        pipeline === "falhou" && shown("pipeline_falhou", `teve falha na pipeline${orTakeOver}`, rework),
        conflict === true && shown("conflito", `tem conflito com a base${orTakeOver}`, rework),
        changesRequested === true &&
          shown("mudancas_pedidas", `tem mudanças pedidas na revisão${orTakeOver}`, byMotor ? rework : review),
        approval === "pendente" && !changesRequested && shown("sem_aprovacao", "ainda não foi aprovada", review),
        state === "draft" &&
          shown(
            "mr_draft",
            `ainda é draft${delivery.precondition ? `; precondição: ${delivery.precondition}` : ""}`,
            review,
          ),
        state === null && shown("mr_sem_estado", "ainda não foi consultada", "orq atualizar --fonte mr"),
        running && shown("pipeline_rodando", "espera a pipeline", `orq esperar ${story.key} --por mr=pronta`),
        error !== null && shown("consulta_falhou", `não pôde ser lida: ${error.message}`, "orq atualizar --forcar"),
      ].filter((each) => each !== false)
      return reasons.length > 0 ? reasons : [shown("mr_aberta", "espera merge ou fechamento", review)]
    })
}

const urgentReasons = new Set(["mr_pronta", "pipeline_falhou", "conflito", "mudancas_pedidas"])
const reasonsToWait = new Set(["pipeline_falhou", "pipeline_rodando", "conflito", "mr_draft"])

/** Those that need a person now. A missing approval does once nothing else holds its MR back. */
export const urgentDeliveryConditions = (
  story: Story,
  works: ReadonlyArray<MotorStory>,
): ReadonlyArray<ShownCondition> => {
  const reasons = deliveryConditions(story, works)
  const waiting = reasons.filter(({ reason }) => reasonsToWait.has(reason)).map(({ subject }) => subject)
  return reasons.filter(
    ({ reason, subject }) => urgentReasons.has(reason) || (reason === "sem_aprovacao" && !waiting.includes(subject)),
  )
}

export const suspendedSource = ({ source, tool, host, error }: SuspendedSource): ShownCondition => {
  const command = error.class === "autenticacao" ? `orq atualizar --fonte ${source} --forcar` : null
  const message = `${excerpt(error.message)}; ${command ? "refaça o login" : "as consultas voltam sozinhas"}`
  return { reason: "fonte_suspensa", subject: host ? `${tool} ${host}` : tool, message, since: error.at, command }
}

/** For the controllers whose own name would tell a person nothing. */
const activities: Readonly<Record<string, string>> = {
  captacao: "motor",
  copia: "cópia do banco",
  motor_ocioso: "motor",
  motor_vivo: "motor",
  notificacoes: "notificação na tela",
  pane_nome: "nome do pane",
  pendencias: "arquivos de pendência",
  retorno: "acompanhamento da MR",
  taiga: "tracker",
  vigia: "motor",
}

/** The message about a claim or a notice is a whole sentence, which says what it is about. */
const prefixOf = (controller: string): string =>
  [claimConditions, "avisos"].includes(controller) ? "" : `${activities[controller] ?? controller}: `

export const showStored = ({ controller, key, reason, message, since, recovery }: StoredCondition): ShownCondition => ({
  reason,
  subject: key,
  message: prefixOf(controller) + excerpt(message, 600),
  since,
  command: recovery,
})
