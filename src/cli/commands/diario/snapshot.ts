import * as Effect from "effect/Effect"
import { Snapshot } from "../../../domain/snapshot.ts"
import { Database, read } from "../../../store/db/database.ts"
import { readSnapshot } from "../../../store/snapshot.ts"
import { command } from "../../kit/command.ts"
import { toggle } from "../../kit/parameters.ts"

export const snapshot = command({
  summary: "Imprime o estado consolidado, sempre em JSON.",
  example: "orq snapshot",
  input: {
    includeClosed: toggle("incluir-encerradas", "inclui as ondas encerradas"),
    json: toggle("json", "aceita por compatibilidade; não muda nada"),
  },
  services: Database.Default,
  run: (scope, { printJson }) => Effect.flatMap(read(readSnapshot(scope)), (state) => printJson(Snapshot, state)),
})
