import * as Effect from "effect/Effect"
import skill from "../../../../skills/orq/SKILL.md?raw"
import { Database, read } from "../../../store/db/database.ts"
import type { Query } from "../../../store/db/query.ts"
import { currentCoordinator } from "../../../store/waves/caller.ts"
import { listWaves, nextStoryOf } from "../../../store/waves/waves.ts"
import { command } from "../../kit/command.ts"
import { type Doc, toned } from "../../kit/doc.ts"
import { waveView } from "../onda/views.ts"

const workflow = skill.replace(/^---\n.*?\n---\n+/s, "")

const ownWaves: Query<Doc> = Effect.gen(function* () {
  const coordinator = yield* currentCoordinator
  if (coordinator === undefined) return ["Não há coordenador corrente: registre-se, ou passe --coord <nome>."]
  const waves = yield* listWaves({ onlyOpen: true, coordinator: coordinator.name })
  const views = yield* Effect.forEach(waves, (wave) =>
    Effect.map(nextStoryOf(wave), ({ story, reason, closing }) => [
      "",
      ...waveView(wave),
      story ? `próxima: ${story.key}` : ["próximo passo: ", closing?.step ?? reason],
    ]),
  )
  return [toned("bold", "## Ondas abertas de ", coordinator.name), waves.length === 0 && "nenhuma", ...views.flat()]
})

export const guide = command({
  summary: "Imprime o fluxo de trabalho de um coordenador e as ondas abertas dele.",
  details: "Para o agente que perdeu o contexto. Sai sempre em texto.",
  example: "orq guia",
  input: {},
  services: Database.Default,
  run: (_, { printRaw, printText }) =>
    Effect.gen(function* () {
      yield* printRaw(`${workflow}\n`)
      yield* printText(yield* read(ownWaves))
    }),
})
