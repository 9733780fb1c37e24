import { type MotorView, motorCoordinator } from "../motor/state.ts"
import { shellWord } from "../text.ts"
import type { Coordinator } from "../waves/coordinator.ts"
import { waveKey } from "../waves/refs.ts"
import type { Wave } from "../waves/wave.ts"
import { motorStoryOf } from "./motor.ts"
import type { ShownCondition } from "./shown-condition.ts"

export const strandedReason = "mensagem_sem_coordenador"

const isMotorsWave = (wave: Wave, motor: MotorView): boolean =>
  wave.coordinator === motorCoordinator ||
  motor.run?.waveId === wave.id ||
  wave.stories.some((story) => motorStoryOf(motor, story) !== undefined)

const redoCommand = "orq us refazer <us> '…'"
const insteadForMotor = `o motor não lê mensagens: \`${redoCommand}\` pede outra rodada, e \`orq us cancelar <us>\` tira uma US da onda`

/** For whoever writes to a wave whose coordinator has no pane. Undefined if it has one. */
export const noReaderWarning = (
  wave: Wave,
  coordinators: ReadonlyArray<Pick<Coordinator, "name" | "paneId">>,
  motor: MotorView,
): string | undefined => {
  if (coordinators.some(({ name, paneId }) => name === wave.coordinator && paneId)) return undefined
  const nobody = `Não há agente de ${wave.coordinator} para avisar de uma mensagem`
  return isMotorsWave(wave, motor) ? `${nobody}, e ${insteadForMotor}.` : `${nobody}; ela fica guardada até haver um.`
}

/** People's messages that nobody will read until the coordinator's agent is back. */
export const strandedMessages = (wave: Wave, motor: MotorView): ReadonlyArray<ShownCondition> =>
  wave.messages
    .filter(({ noCoordinator }) => noCoordinator)
    .map(({ id, sentAt }) => {
      const waits = `a mensagem #${id} da ${waveKey(wave.id)} espera um agente no pane de ${wave.coordinator}`
      return {
        reason: strandedReason,
        subject: `#${id}`,
        since: sentAt,
        ...(isMotorsWave(wave, motor)
          ? { message: `${waits}; ${insteadForMotor}`, command: redoCommand }
          : { message: waits, command: `orq coord registrar ${shellWord(wave.coordinator)} --pane <id>` }),
      }
    })
