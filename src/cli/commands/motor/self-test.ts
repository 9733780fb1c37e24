import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { ScenarioResult, selfTest } from "../../../controllers/motor/self-test.ts"
import { problem } from "../../../domain/errors.ts"
import { key } from "../../../domain/schema.ts"
import { command } from "../../kit/command.ts"
import { type Doc, toned } from "../../kit/doc.ts"
import { toggle } from "../../kit/parameters.ts"

const Report = Schema.Struct({ ok: Schema.Boolean, scenarios: key("cenarios", Schema.Array(ScenarioResult)) })

const view = ({ scenarios }: typeof Report.Type): Doc =>
  scenarios.flatMap(({ name, ok, problems }) => [
    [ok ? toned("green", "ok    ") : toned("red", "falhou"), " ", name],
    ...problems.map((each) => ["         ", each]),
  ])

export const motor = command({
  summary: "Com --self-test, passa os cenários de falha pelo motor de verdade, num estado descartável.",
  details: "Só precisa do git. Não lê nem muda o seu estado, os seus projetos ou os seus segredos.",
  example: "orq motor --self-test",
  input: { test: toggle("self-test", "roda os cenários") },
  services: Layer.empty,
  run: ({ test }, { print }) =>
    Effect.gen(function* () {
      if (!test) return yield* problem("uso", "falta um subcomando, como run ou status, ou --self-test")
      const scenarios = yield* selfTest
      const failed = scenarios.filter(({ ok }) => !ok)
      yield* print(Report, { ok: failed.length === 0, scenarios }, view)
      if (failed.length > 0) {
        return yield* problem(
          "motor_falhou",
          `falhou em: ${failed.map(({ name }) => name).join("; ")}`,
          "reporte-o com a saída de `orq version`",
        )
      }
    }),
})
