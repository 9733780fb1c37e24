import { age } from "../domain/age.ts"
import { inMotorsLine, motorStoryOf } from "../domain/attention/motor.ts"
import { isRunning, type LastOutage, type MotorStory, type MotorView, motorCoordinator } from "../domain/motor/state.ts"
import type { CauseKind } from "../domain/motor/turn.ts"
import { localTime, timestamp } from "../domain/time.ts"
import type { Story } from "../domain/waves/story.ts"
import type { Wave } from "../domain/waves/wave.ts"
import { bandLine } from "./band.ts"
import { dot } from "./marks.ts"
import type { Canvas, Row } from "./model.ts"
import { firstFitting, joined, type Line, muted, type Span, span, widthOf, wrapWithin } from "./text.ts"
import type { Colour } from "./theme.ts"

export const causeLabels: Record<CauseKind, string> = {
  inicial: "primeiro turno",
  conflito: "conflito",
  verificar: "verificação",
  hook: "hook",
  revisor: "revisor",
  ci: "pipeline",
  revisao: "revisão",
  pedido: "pedido",
}

/** Why a story has not started, by the reason that `orq explicar` gives. */
const waitLabel = (motor: MotorView, reason: string): Span => {
  if (reason === "na_fila_do_motor") return span("na fila", { colour: "cyan" })
  if (reason === "falha_sistemica" && isRunning(motor)) return span("em pausa", { colour: "orange" })
  return span("sem motor", { colour: "orange" })
}

export const stepLabel = ({ step, round }: MotorStory): string => `${step}${round > 0 ? ` r${round}` : ""}`

/** What stands in for the status of a story that the motor has yet to finish. */
export const motorStatus = (motor: MotorView, wave: Wave, story: Story): Span | undefined => {
  const work = motorStoryOf(motor, story)
  if (story.cancelled) return undefined
  if (work?.step) return span(stepLabel(work), { colour: "yellow" })
  if (work?.takenOver) return span("assumida", { colour: "purple" })
  const wasLeftHalfway = work !== undefined && !work.delivered && story.status === "exec" && story.paneId === null
  if (story.status !== "wait" && !work?.nextCause && !wasLeftHalfway) return undefined
  if (work && story.questions.some(({ state }) => state === "aberta")) return span("pendência", { colour: "orange" })
  const [first] = inMotorsLine(motor, wave, story) ?? []
  return first && waitLabel(motor, first.reason)
}

const looks: Record<MotorView["state"], readonly [colour: Colour, label: string]> = {
  rodando: ["green", "◆ motor rodando"],
  em_pausa: ["orange", "◇ motor em pausa"],
  parado: ["slate", "◇ motor parado"],
  interrompido: ["red", "✗ motor interrompido"],
}

/** The time alone, if it is today's. */
const clockTime = (at: string, now: number): string => {
  const [day, time = at] = localTime(at).split(" ")
  return localTime(timestamp(now)).startsWith(`${day} `) ? time : localTime(at)
}

const stateLine = ({ state, run, lastOutage }: MotorView, now: number): Line => {
  const [colour, label] = looks[state]
  const until = state === "em_pausa" && lastOutage?.pausedUntil ? ` até ${clockTime(lastOutage.pausedUntil, now)}` : ""
  const since = state === "rodando" ? run?.startedAt : state === "parado" && run?.endedAt
  return [span(label + until, { colour, bold: true }), ...(since ? [muted(` ${age(since, now)}`)] : [])]
}

const scopeLine = ({ run, enabled }: MotorView): Line => {
  if (run === null) return []
  if (run.mode === "B") return [muted("modo B"), ...(enabled ? [] : [dot, span("desligado", { colour: "orange" })])]
  const scope = run.waveId === null ? run.list.join(", ") : `onda ${run.waveId}`
  return [muted(run.following ? `${scope}, acompanhando` : scope)]
}

const outageLines = ({ width, now }: Canvas, { at, reason, message, over }: LastOutage): ReadonlyArray<Line> =>
  wrapWithin(
    `${over ? "falha superada" : "última falha"} (${reason}, ${age(at, now)}): ${message}`,
    width - 3,
    over ? 1 : 2,
    {
      colour: over ? "muted" : "orange",
    },
  )

const concerns = ({ run, waves }: MotorView, wave: Wave): boolean =>
  waves.some(({ waveId }) => waveId === wave.id) ||
  (run?.mode === "B"
    ? wave.coordinator === motorCoordinator
    : run?.waveId === wave.id || wave.stories.some(({ key }) => run?.list.includes(key)))

/** Shown over the waves that the motor has worked on, and on everybody's page while it runs or is in trouble. */
export const motorRows = (canvas: Canvas, waves: ReadonlyArray<Wave>, isEverybodys: boolean): ReadonlyArray<Row> => {
  const { snapshot, width, now } = canvas
  const { motor } = snapshot
  const { state, run, lastOutage } = motor
  const isInTrouble = state === "interrompido" || lastOutage?.over === false
  const isNews = isEverybodys && (isInTrouble || isRunning(motor))
  if (!isNews && !waves.some((wave) => concerns(motor, wave))) return []

  const colour = state === "parado" && isInTrouble ? "orange" : looks[state][0]
  const working = motor.stories.filter(({ step }) => step !== null).length
  const heading = stateLine(motor, now)
  const count = working > 0 ? [span(`${working} em curso`)] : []
  const restart = run && isInTrouble && !isRunning(motor) ? `para retomar: ${run.command}` : undefined
  const more = [
    ...(lastOutage && (!lastOutage.over || lastOutage.at >= (run?.startedAt ?? ""))
      ? outageLines(canvas, lastOutage)
      : []),
    ...(restart ? wrapWithin(restart, width - 3, 2, { colour: "cyan" }) : []),
  ]
  return [
    bandLine(
      colour,
      width,
      joined(dot, [heading, scopeLine(motor)]),
      firstFitting(width - 3 - widthOf(heading), [count, []]),
    ),
    ...more.map((line) => bandLine(colour, width, line)),
  ]
}
