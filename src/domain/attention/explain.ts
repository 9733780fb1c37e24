import * as Arr from "effect/Array"
import * as Schema from "effect/Schema"
import { areClosed, areMerged, deliveriesOf, isFinished, linkedTo } from "../deliveries/delivery.ts"
import { parseMergeRequestUrl } from "../deliveries/merge-request-url.ts"
import { type MotorView, motorConditions } from "../motor/state.ts"
import { key, NullableString } from "../schema.ts"
import type { Snapshot } from "../snapshot.ts"
import { paneName, type SuspendedSource } from "../sources/observation.ts"
import { excerpt } from "../text.ts"
import { closingOf } from "../waves/closing.ts"
import { isAboutDependency, queueOf, queueRule } from "../waves/next-story.ts"
import { waveKey } from "../waves/refs.ts"
import { isInProgress, openQuestions, Status, type Story } from "../waves/story.ts"
import { isOpen, type Wave } from "../waves/wave.ts"
import { strandedMessages } from "./messages.ts"
import { inMotorsLine, motorStoryOf, motorWarnings } from "./motor.ts"
import { openQuestion } from "./questions.ts"
import {
  blockedPane,
  deliveryConditions,
  idleAgent,
  missingAgent,
  ShownCondition,
  showStored,
  suspendedSource,
} from "./shown-condition.ts"

const reasons = key("motivos", Schema.Array(ShownCondition))

export const StoryExplanation = Schema.Struct({
  story: key("us", Schema.String),
  title: key("titulo", NullableString),
  waveId: key("onda_id", Schema.Int),
  status: Status,
  cancelled: key("cancelada", Schema.Boolean),
  reasons,
})
export type StoryExplanation = typeof StoryExplanation.Type

export const WaveExplanation = Schema.Struct({
  waveId: key("onda_id", Schema.Int),
  title: key("titulo", Schema.String),
  reasons,
  /** Those that have something to explain. */
  stories: key("us", Schema.Array(StoryExplanation)),
})
export type WaveExplanation = typeof WaveExplanation.Type

export interface WaveFacts extends Pick<Snapshot, "conditions" | "suspensions" | "motor"> {
  readonly wave: Wave
  /** Dependencies that have moved to another wave. */
  readonly elsewhere: ReadonlyArray<Story>
  /** By story key. */
  readonly cancellations: ReadonlyMap<string, { readonly reason: string | null; readonly at: string }>
  /** Those of `projetos.yaml`, where the caller has read it. */
  readonly declaredProjects?: ReadonlySet<string>
}

export const latest = (times: ReadonlyArray<string>): string => times.toSorted().at(-1) ?? ""

const about = (
  story: Story,
  reason: string,
  message: string,
  command: string | null,
  since?: string,
): ShownCondition => ({
  reason,
  subject: story.key,
  message,
  since: since ?? story.statusSince,
  command,
})

/** Why a story in `wait` has not started, by the same rule as `onda proxima` and the motor. */
const queueConditions = ({
  wave,
  elsewhere,
  motor,
  conditions,
  declaredProjects,
}: WaveFacts): ((story: Story) => ReadonlyArray<ShownCondition>) => {
  const queue = queueOf(
    wave,
    elsewhere,
    new Set(motor.stories.filter(({ delivered }) => delivered).map(({ story }) => story)),
  )
  const conditionsOf = queueRule(wave, queue)
  const sinceLatestOf = (keys: ReadonlyArray<string>): string =>
    latest(
      [...wave.stories, ...elsewhere].filter(({ key }) => keys.includes(key)).map(({ statusSince }) => statusSince),
    )

  return (story) => {
    const found = queue
      .filter(({ key }) => key === story.key)
      .flatMap(conditionsOf)
      .map(({ reason, message, recovery = null, behind }): ShownCondition => {
        const keys = behind.map(({ key }) => key)
        return reason === "max_paralelo"
          ? about(story, reason, message, recovery, sinceLatestOf([story.key, ...keys]))
          : { ...about(story, reason, message, recovery), subject: keys.join() }
      })
    if (found.length > 0 || isHeldByMotor(story, conditions, motor)) return found
    const suitsMotor = declaredProjects?.has(story.project) && wave.limit !== "plano"
    const byMotor = suitsMotor ? `, entregá-la ao motor com \`orq motor run --onda ${wave.id}\`` : ""
    const message = `falta despachá-la${byMotor}, ou abrir o agente à mão e rodar \`orq us status ${story.key} exec --pane <id>\``
    const since = sinceLatestOf([story.key, ...story.dependsOn])
    return (
      inMotorsLine(motor, wave, story) ?? [about(story, "liberada", message, `orq us despachar ${story.key}`, since)]
    )
  }
}

/** The motor's own answer for the story, or its question, then says why it waits. */
const isHeldByMotor = (story: Story, conditions: Snapshot["conditions"], motor: MotorView): boolean =>
  conditions.some(({ controller, key }) => controller === motorConditions && key === story.key) ||
  (motorStoryOf(motor, story) !== undefined && openQuestions(story).length > 0)

/** For a story that the motor has started. */
const motorStoryConditions = ({ wave, motor, conditions }: WaveFacts, story: Story): ReadonlyArray<ShownCondition> => {
  const work = motorStoryOf(motor, story)
  if (work === undefined || story.status === "wait" || work.step !== null || story.paneId) return []
  if (work.takenOver) return [about(story, "assumida", "uma pessoa a assumiu", `orq us refazer ${story.key} '…'`)]
  const hasMergedParent = wave.stories.some(
    (other) => work.stackedOn.includes(other.key) && areMerged(deliveriesOf(other)),
  )
  const needsMotor =
    (work.nextCause !== null || hasMergedParent) &&
    !areMerged(deliveriesOf(story)) &&
    !isHeldByMotor(story, conditions, motor)
  if (needsMotor && work.delivered) return inMotorsLine(motor, wave, story) ?? []
  return work.delivered ? [] : motorWarnings(motor)
}

const agentConditions = (story: Story): ReadonlyArray<ShownCondition> => {
  const { paneId, pane } = story
  if (!paneId) return []
  if (!pane?.status || pane.error) {
    const cause = pane?.error ? excerpt(pane.error.message) : "o Herdr ainda não foi consultado"
    const message = `sem notícia de ${paneId}: ${cause}`
    return [
      { ...about(story, "pane_sem_estado", message, "orq atualizar --fonte herdr", pane?.error?.at), subject: paneId },
    ]
  }
  const missing = missingAgent(story)
  return missing.length > 0 ? missing : [...blockedPane(story, story.statusSince), ...idleAgent(story)]
}

/** With no agent, nothing will bring a story in review another delivery. */
const closedUnmerged = (story: Story): ReadonlyArray<ShownCondition> => {
  const deliveries = deliveriesOf(story)
  const last = deliveries.at(-1)
  if (!last || story.status !== "rev" || story.paneId || !areClosed(deliveries)) return []
  const message = `${last.kind} ${last.label} foi fechada sem merge; refaça a US, ou desista com \`orq us cancelar ${story.key}\``
  return [
    {
      ...about(story, "mr_fechada", message, `orq us status ${story.key} wait --forcar`, last.since),
      subject: last.id,
    },
  ]
}

/** Whether the story is waiting for news that this source would bring. */
const isHeldBy = (story: Story, { source, tool, host }: SuspendedSource): boolean =>
  source === "taiga"
    ? story.status !== "done" && story.title === null
    : Arr.getRights(
        story.mergeRequests.filter((mr) => !isFinished(mr)).map(({ url }) => parseMergeRequestUrl(url)),
      ).some((mr) => mr.tool === tool && (host === null || mr.host === host))

const waitReasonCondition = (story: Story): ReadonlyArray<ShownCondition> =>
  story.waitReason
    ? [about(story, "espera", story.waitReason, `orq us espera ${story.key} --limpar`, story.updatedAt)]
    : []

const specConditions = (story: Story, { limit }: Wave): ReadonlyArray<ShownCondition> => {
  const { key, spec, status } = story
  const changed = `a spec mudou depois de aprovada: ${excerpt(spec?.comparison?.changedInside.join(", ") ?? "")}`
  const holdingWave = status === "done" && limit !== "plano" ? linkedTo(story) : []
  return [
    ...(spec?.state === "mudou"
      ? [about(story, "spec_mudou", changed, `orq pend add ${key} --tipo validacao`, spec.comparedAt ?? undefined)]
      : []),
    ...holdingWave
      .filter((each) => each.ofSpec && !isFinished(each))
      .map(({ id, label, since }) => ({
        ...about(
          story,
          "mr_da_spec_aberta",
          `a MR ${label}, de spec, espera merge ou fechamento`,
          `orq spec conferir ${key}`,
          since,
        ),
        subject: id,
      })),
  ]
}

const closedCondition = ({ id, closedAt }: Wave): ReadonlyArray<ShownCondition> => {
  const message = `a onda ${id} foi encerrada`
  return closedAt ? [{ reason: "onda_encerrada", subject: waveKey(id), message, since: closedAt, command: null }] : []
}

/** Why each story of the wave is not moving. One that is finished has no reasons. */
export const storyExplainer = (waveFacts: WaveFacts): ((story: Story) => StoryExplanation) => {
  const { wave, conditions, suspensions, cancellations, motor } = waveFacts
  const inQueue = queueConditions(waveFacts)

  const reasonsFor = (story: Story): ReadonlyArray<ShownCondition> => {
    const reported = conditions
      .filter(({ key }) => key === story.key || key.startsWith(`${story.key}#`))
      .filter((condition) => !isAboutDependency(condition))
      .map(showStored)
    const cancellation = cancellations.get(story.key)
    if (cancellation) {
      const message = `foi cancelada${cancellation.reason ? `: ${excerpt(cancellation.reason)}` : ""}`
      const command = isOpen(wave) ? `orq us cancelar ${story.key} --desfazer` : null
      return [about(story, "cancelada", message, command, cancellation.at), ...reported]
    }
    const moving = isOpen(wave) && isInProgress(story)
    const found = [
      ...(story.status === "done" ? [] : closedCondition(wave)),
      ...waitReasonCondition(story),
      ...(isOpen(wave) && story.status === "wait" ? inQueue(story) : []),
      ...openQuestions(story).map(openQuestion),
      ...(moving ? agentConditions(story) : []),
      ...(isOpen(wave) ? motorStoryConditions(waveFacts, story) : []),
      ...deliveryConditions(story, motor.stories),
      ...(moving ? closedUnmerged(story) : []),
      ...(isOpen(wave) ? specConditions(story, wave) : []),
      ...reported,
      ...suspensions.filter((each) => isHeldBy(story, each)).map(suspendedSource),
    ]
    if (!moving || found.length > 0) return found
    const message = story.paneId
      ? `o agente em ${paneName(story)} está com ela`
      : `está em ${story.status}, sem pane ligado`
    return [about(story, "em_andamento", message, `orq esperar ${story.key} --por status=done`)]
  }

  return (story) => ({ ...story, story: story.key, reasons: reasonsFor(story) })
}

export const explainWave = (waveFacts: WaveFacts): WaveExplanation => {
  const { wave, conditions } = waveFacts
  const closing = closingOf(wave)
  const ending = closing && {
    reason: closing.ready ? "pronta_para_encerrar" : "falta_concluir",
    subject: waveKey(wave.id),
    message: closing.ready ? "todas as US chegaram ao limite" : "todas as US estão em done, mas falta o que vai abaixo",
    since: latest([wave.createdAt, ...wave.stories.map(({ statusSince }) => statusSince)]),
    command: closing.command ?? `orq esperar --onda ${wave.id} --por pronta`,
  }
  return {
    waveId: wave.id,
    title: wave.title,
    reasons: [
      ...closedCondition(wave),
      ...(ending ? [ending] : []),
      ...(isOpen(wave) ? strandedMessages(wave, waveFacts.motor) : []),
      ...conditions.filter(({ key }) => key.split("#")[0] === waveKey(wave.id)).map(showStored),
    ],
    stories: wave.stories.map(storyExplainer(waveFacts)).filter((story) => story.reasons.length > 0),
  }
}
