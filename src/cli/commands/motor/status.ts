import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { StoredCondition } from "../../../domain/attention/condition.ts"
import { maxAttempts } from "../../../domain/motor/failures.ts"
import { Mode } from "../../../domain/motor/run-report.ts"
import { LastOutage } from "../../../domain/motor/state.ts"
import { key, NullableInt, NullableString } from "../../../domain/schema.ts"
import { localTime } from "../../../domain/time.ts"
import { storyKey } from "../../../domain/waves/refs.ts"
import { readConditions } from "../../../store/attention/conditions.ts"
import { Database } from "../../../store/db/database.ts"
import { readAttempts } from "../../../store/motor/attempts.ts"
import { isClaimAlive, readClaims } from "../../../store/motor/claims.ts"
import { readMotorState } from "../../../store/motor/state.ts"
import { motorLockFile, motorLogFile } from "../../../system/motor-files.ts"
import { lockHolder } from "../../../system/pid-lock.ts"
import { command } from "../../kit/command.ts"
import { type Doc, separated, table, toned } from "../../kit/doc.ts"

const story = key("us", Schema.String)

const Status = Schema.Struct({
  enabled: key("ligado", Schema.Boolean),
  running: key("ativo", Schema.Boolean),
  pid: NullableInt,
  mode: key("modo", Schema.NullOr(Mode)),
  log: Schema.String,
  claims: key(
    "reivindicacoes",
    Schema.Array(
      Schema.Struct({
        story,
        owner: key("dono", Schema.String),
        step: key("passo", Schema.String),
        alive: key("viva", Schema.Boolean),
        pid: NullableInt,
        since: key("desde", Schema.String),
        lastSignAt: key("sinal_em", Schema.String),
        warnedAt: key("avisada_em", NullableString),
      }),
    ),
  ),
  attempts: key(
    "tentativas",
    Schema.Array(
      Schema.Struct({
        story,
        failures: key("falhas", Schema.Int),
        needsAnswer: key("aguarda_resposta", Schema.Boolean),
      }),
    ),
  ),
  lastOutage: key("ultima_falha", Schema.NullOr(LastOutage)),
  conditions: key("condicoes", Schema.Array(StoredCondition)),
})

const view = (
  { enabled, running, pid, mode, claims, attempts, lastOutage, conditions }: typeof Status.Type,
  lastMode: typeof Mode.Type | undefined,
): Doc => [
  separated(" · ", [
    running ? toned("green", `motor no ar (modo ${mode}, pid ${pid})`) : toned("dim", "motor fora do ar"),
    // The switch is mode B's alone.
    enabled ? "ligado" : lastMode !== "A" && "desligado",
  ]),
  claims.length > 0 &&
    table(
      ["US", "dono", "passo", "processo", "último sinal"],
      claims.map((each) => [
        each.story,
        each.owner,
        each.step,
        each.alive ? "vivo" : toned("red", "morto"),
        localTime(each.lastSignAt),
      ]),
    ),
  !running && lastOutage?.over === false && [toned("red", "parou por falha sistêmica"), ": ", lastOutage.message],
  ...attempts.map(({ story, failures, needsAnswer }) => [
    toned("yellow", story),
    needsAnswer ? ": aguarda uma resposta" : `: ${failures} de ${maxAttempts} tentativas falharam`,
  ]),
  ...conditions.map(({ key, message, nextAttempt }) => [
    toned("yellow", key),
    ": ",
    message,
    nextAttempt && ` (até ${localTime(nextAttempt)})`,
  ]),
]

export const status = command({
  summary: "Mostra se o motor está no ar e ligado, no que trabalha e o que o segura.",
  example: "orq motor status",
  input: {},
  services: Database.Default,
  run: (_, { print }) =>
    Effect.gen(function* () {
      const { stateDir, read } = yield* Database
      const holder = yield* lockHolder(motorLockFile(stateDir))
      const [{ enabled, run, outage }, claims, attempts, conditions] = yield* read(
        Effect.all([readMotorState, readClaims, readAttempts, readConditions]),
      )
      const found = {
        enabled,
        running: holder !== undefined,
        pid: Number(holder) || null,
        mode: holder === undefined ? null : (run?.mode ?? null),
        log: motorLogFile(stateDir),
        claims: yield* Effect.forEach(claims, (claim) =>
          Effect.map(isClaimAlive(claim), (alive) => ({
            ...claim,
            story: storyKey(claim),
            alive,
            pid: claim.process?.pid ?? null,
          })),
        ),
        attempts: [...attempts].filter(([, { answered }]) => !answered).map(([story, each]) => ({ story, ...each })),
        lastOutage: outage,
        conditions: conditions.filter(({ controller }) => controller === "motor" || controller === "vigia"),
      }
      yield* print(Status, found, () => view(found, run?.mode))
    }),
})
