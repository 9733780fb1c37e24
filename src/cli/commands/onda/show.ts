import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { earlierDatabaseHint } from "../../../domain/db/backup.ts"
import { NextStory } from "../../../domain/waves/next-story.ts"
import { openQuestions } from "../../../domain/waves/story.ts"
import { activeStories, Wave } from "../../../domain/waves/wave.ts"
import { listBackups } from "../../../store/db/backups.ts"
import { Database, read } from "../../../store/db/database.ts"
import { findWave, findWaveHeader, listWaves, nextStoryOf } from "../../../store/waves/waves.ts"
import { command } from "../../kit/command.ts"
import { type Doc, listing, toned } from "../../kit/doc.ts"
import { optionalArgument, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { progressView, waveView } from "./views.ts"

const waveId = optionalArgument("id", Value.positive, "id da onda (padrão: a única aberta do coordenador)")

export const show = command({
  summary: "Mostra uma onda, com US, dependências, MRs e pendências.",
  example: "orq onda ver 1",
  input: { id: waveId },
  services: Database.Default,
  run: ({ id }, { print }) => Effect.flatMap(read(findWave(id)), (wave) => print(Wave, wave, waveView)),
})

const listView = (waves: ReadonlyArray<Wave>): Doc =>
  listing(
    ["id", "coordenador", "estado", "até", "done", "pend", "título"],
    waves.map((wave) => [
      wave.id,
      wave.coordinator,
      wave.closedAt === null ? toned("green", "aberta") : toned("dim", "encerrada"),
      wave.limit,
      progressView(wave),
      activeStories(wave).flatMap(openQuestions).length || null,
      wave.title,
    ]),
    "nenhuma onda; crie uma com `orq onda criar`",
  )

export const list = command({
  summary: "Lista as ondas.",
  details: "Aqui, --coord filtra pelo dono da onda.",
  example: "orq onda list --abertas",
  input: { onlyOpen: toggle("abertas", "só as abertas") },
  services: Database.Default,
  run: ({ onlyOpen }, { print, coordinatorFlag }) =>
    Effect.gen(function* () {
      const waves = yield* read(listWaves({ onlyOpen, coordinator: coordinatorFlag }))
      const isBlank = waves.length === 0 && !onlyOpen && coordinatorFlag === undefined
      const copies = isBlank ? yield* listBackups((yield* Database).stateDir) : []
      const hint = copies.some(({ reason }) => reason === "anterior" || reason === "manual") && earlierDatabaseHint
      yield* print(Schema.Array(Wave), waves, () => [...listView(waves), hint && toned("yellow", hint)])
    }),
})

const nextView = ({ story, instruction, eligible, blocked, reason, closing, unmerged }: NextStory): Doc => [
  story
    ? ["próxima: ", toned("bold", story.id), ` (${story.key})`, story.title && [" ", story.title]]
    : ["nenhuma US para despachar: ", reason],
  story && ["limite: ", instruction],
  eligible.length > 1 && ["elegíveis: ", eligible.join(", ")],
  unmerged.length > 0 && [toned("yellow", "dependências ainda sem merge: "), unmerged.join(", ")],
  ...blocked.map((each) => toned("dim", `bloqueada: ${each.id} ${each.reason}`)),
  closing && ["próximo passo: ", closing.step],
  ...(closing?.missing.map((missing) => ["falta: ", missing]) ?? []),
]

export const next = command({
  summary: "Diz qual US pode ser despachada agora, ou por que nenhuma.",
  details: "Com todas as US em done, diz o que falta para encerrar a onda.",
  example: "orq onda proxima",
  input: { id: waveId },
  services: Database.Default,
  run: ({ id }, { print }) =>
    Effect.flatMap(read(Effect.flatMap(findWaveHeader(id), nextStoryOf)), (answer) =>
      print(NextStory, answer, nextView),
    ),
})
