import * as Effect from "effect/Effect"
import { ReaperReport, reap } from "../../../controllers/motor/reaper.ts"
import { motorServices } from "../../../controllers/motor/services.ts"
import { problem } from "../../../domain/errors.ts"
import { command } from "../../kit/command.ts"
import { listing, toned } from "../../kit/doc.ts"
import { toggle } from "../../kit/parameters.ts"

export const watch = command({
  summary: "Avisa, e depois libera, as US que um motor morto deixou reivindicadas.",
  details: "Avisa depois de 2 h sem sinal de vida e libera 2 h depois do aviso. O daemon faz o mesmo de hora em hora.",
  example: "orq motor vigia --dry-run",
  input: { dryRun: toggle("dry-run", "só mostra o que faria") },
  services: motorServices,
  run: ({ dryRun }, { print }) =>
    Effect.gen(function* () {
      const report = yield* reap(dryRun)
      yield* print(ReaperReport, report, ({ warned, released, kept }) =>
        listing(
          ["US", "desfecho"],
          [
            ...warned.map((story) => [story, toned("yellow", dryRun ? "seria avisada" : "avisada")]),
            ...released.map((story) => [story, toned("green", dryRun ? "seria liberada" : "liberada")]),
            ...kept.map(({ story, reason }) => [story, ["mantida: ", reason]]),
          ],
          "nenhuma US reivindicada",
        ),
      )
      if (report.cause !== null)
        return yield* problem("aborto_sistemico", report.cause, "resolva a causa e repita o comando")
    }),
})
