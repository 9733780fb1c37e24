import * as Effect from "effect/Effect"
import { type OrqError, problem } from "../../domain/errors.ts"
import type { Database } from "../../store/db/database.ts"
import { motorLockFile } from "../../system/motor-files.ts"
import { identifyHolder, stopHolder } from "../../system/pid-lock.ts"
import { Settings } from "../../system/settings.ts"
import { clearAfterMotor } from "./release.ts"

export interface MotorStop {
  /** Null if no motor was running. */
  readonly pid: number | null
  /** Agents of a motor that was killed were still running. */
  readonly hadOrphans: boolean
}

/** Ends the motor and its agents now. Their stories wait again, and the worktrees stay. */
export const stopMotor: Effect.Effect<MotorStop, OrqError, Database | Settings> = Effect.gen(function* () {
  const holder = yield* identifyHolder(motorLockFile(yield* (yield* Settings).stateDir), ["motor", "run"])
  if (holder?._tag === "Stranger") {
    return yield* problem(
      "motor_nao_parou",
      `nenhum sinal foi enviado: ${holder.reason}`,
      "confira quem segura o motor.lock",
    )
  }
  if (holder && !(yield* stopHolder(holder, "30 seconds"))) {
    return yield* problem("motor_nao_parou", `o motor (pid ${holder.pid}) segue no ar 30 s depois do SIGTERM`)
  }
  return { pid: holder?.pid ?? null, hadOrphans: yield* clearAfterMotor }
})
