import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { stopMotor } from "../../../controllers/motor/stop.ts"
import { key, NullableInt } from "../../../domain/schema.ts"
import { Database, write } from "../../../store/db/database.ts"
import { switchMotor } from "../../../store/motor/state.ts"
import { isLocked } from "../../../system/flock.ts"
import { motorLockFile } from "../../../system/motor-files.ts"
import { type Command, command, type Description } from "../../kit/command.ts"
import { toned } from "../../kit/doc.ts"

const Switched = Schema.Struct({
  enabled: key("ligado", Schema.Boolean),
  changed: key("alterado", Schema.Boolean),
  running: key("ativo", Schema.Boolean),
})

const flip = (enabled: boolean, description: Description): Command =>
  command({
    ...description,
    input: {},
    services: Database.Default,
    run: (_, { print }) =>
      Effect.gen(function* () {
        const changed = yield* write(switchMotor(enabled))
        const running = yield* isLocked(motorLockFile((yield* Database).stateDir))
        yield* print(Switched, { enabled, changed, running }, () => [
          [enabled ? "motor ligado" : "motor desligado", !changed && toned("dim", " (sem mudança)")],
          enabled && !running && toned("dim", "não há um motor no ar; `orq motor run` o inicia"),
        ])
      }),
  })

export const turnOn = flip(true, {
  summary: "Deixa o motor no modo B pegar trabalho.",
  details: "Não inicia o processo, que é `orq motor run`.",
  example: "orq motor ligar",
})

export const turnOff = flip(false, {
  summary: "Faz o motor no modo B ficar ocioso depois das US em curso.",
  example: "orq motor desligar",
})

const Stopped = Schema.Struct({ stopped: key("parado", Schema.Boolean), pid: NullableInt })

export const stop = command({
  summary: "Encerra o motor e os agentes dele agora, mesmo os que um motor morto deixou.",
  details: "As US em curso voltam para wait, e os worktrees ficam como estão.",
  example: "orq motor parar",
  input: {},
  services: Database.Default,
  run: (_, { print }) =>
    Effect.gen(function* () {
      const { pid, hadOrphans } = yield* stopMotor
      yield* print(Stopped, { stopped: pid !== null || hadOrphans, pid }, () => [
        pid === null ? toned("dim", "não há um motor no ar") : `motor parado (pid ${pid})`,
        hadOrphans && "os agentes que um motor anterior deixou foram encerrados",
      ])
    }),
})
