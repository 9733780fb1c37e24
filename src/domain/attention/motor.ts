import { isRunning, type MotorStory, type MotorView, motorCoordinator } from "../motor/state.ts"
import { excerpt } from "../text.ts"
import { localTime } from "../time.ts"
import type { Story } from "../waves/story.ts"
import type { Wave } from "../waves/wave.ts"
import type { ShownCondition } from "./shown-condition.ts"

/** What keeps the motor as a whole from working: an outage that it has not got past, or its own death. */
export const motorWarnings = (motor: MotorView): ReadonlyArray<ShownCondition> => {
  const { state, run, lastOutage: outage } = motor
  const reasons: Array<ShownCondition> = []
  if (outage && !outage.over) {
    const says = isRunning(motor)
      ? `está em pausa${outage.pausedUntil ? ` até ${localTime(outage.pausedUntil)}` : ""}`
      : "parou"
    reasons.push({
      reason: "falha_sistemica",
      subject: "motor",
      message: `o motor ${says}: ${excerpt(outage.message, 600)}`,
      since: outage.at,
      command: isRunning(motor) ? "orq motor log" : (run?.command ?? null),
    })
  }
  if (run && state === "interrompido") {
    const message = "o motor morreu no meio do trabalho; `orq motor parar` encerra o que ele deixou"
    reasons.push({
      reason: "motor_interrompido",
      subject: "motor",
      message,
      since: run.startedAt,
      command: run.command,
    })
  }
  return reasons
}

export const motorStoryOf = ({ stories }: MotorView, { key }: Story): MotorStory | undefined =>
  stories.find(({ story }) => story === key)

/** Whether the latest run has the story in its scope. */
const isInRun = ({ run }: MotorView, wave: Wave, story: Story): boolean =>
  run !== null &&
  (run.mode === "B" ? wave.coordinator === motorCoordinator : run.waveId === wave.id || run.list.includes(story.key))

/** Why the motor is not at a story that has a turn coming. Undefined if the story is not the motor's. */
export const inMotorsLine = (motor: MotorView, wave: Wave, story: Story): ReadonlyArray<ShownCondition> | undefined => {
  const inRun = isInRun(motor, wave, story)
  const isMotors = wave.coordinator === motorCoordinator || motorStoryOf(motor, story) !== undefined
  const trouble = inRun ? motorWarnings(motor) : []
  const about = (reason: string, message: string, command: string): ReadonlyArray<ShownCondition> => [
    { reason, subject: story.key, message, since: story.statusSince, command },
  ]
  if (trouble.length > 0) return trouble
  if (!inRun || !isRunning(motor)) {
    const command = `orq motor run ${story.status === "wait" ? `--onda ${wave.id}` : `--issues ${story.key}`}`
    return isMotors && wave.limit !== "plano"
      ? about("liberada", "espera o motor, que não está rodando para ela", command)
      : undefined
  }
  return motor.run?.mode === "B" && !motor.enabled
    ? about("motor_desligado", "o motor está desligado", "orq motor ligar")
    : about("na_fila_do_motor", "está na fila do motor, à espera de uma vaga", "orq motor status")
}
