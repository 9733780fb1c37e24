import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { motorServices } from "../../../controllers/motor/services.ts"
import { TakenOver, takeOverStory } from "../../../controllers/motor/take-over.ts"
import { willTake } from "../../../domain/motor/state.ts"
import { key, NullableString } from "../../../domain/schema.ts"
import { Story } from "../../../domain/waves/story.ts"
import { redoStory } from "../../../operations/redo-story.ts"
import { Database, read } from "../../../store/db/database.ts"
import { readMotorView } from "../../../store/motor/view.ts"
import { command } from "../../kit/command.ts"
import { toned } from "../../kit/doc.ts"
import { argument } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const Requested = Schema.Struct({
  story: key("us", Story),
  /** Null if a running motor will take it. */
  command: key("comando", NullableString),
})

export const redo = command({
  summary: "Pede ao motor mais um turno do agente, na mesma branch e na mesma MR.",
  details: "Responde também à pendência do motor, se houver, e devolve a ele uma US assumida.",
  example: 'orq us refazer loja/215 "cubra também o frete grátis"',
  input: {
    ref: argument("ref", Value.storyRef, "a US"),
    text: argument("texto", Value.nonBlankText, "o que o agente deve fazer"),
  },
  services: Database.Default,
  run: ({ ref, text }, { print }) =>
    Effect.gen(function* () {
      const story = yield* redoStory(ref, text)
      const isTaken = willTake(yield* read(readMotorView([])), story)
      yield* print(
        Requested,
        { story, command: isTaken ? null : `orq motor run --issues ${story.key}` },
        ({ command }) => [
          [toned("bold", story.key), " terá outra rodada"],
          command && ["nenhum motor está rodando para ela: ", toned("bold", command)],
        ],
      )
    }),
})

export const takeOver = command({
  summary: "Para o trabalho do motor numa US e passa a conversa do agente para você.",
  details: "O worktree fica como está. `orq us refazer` devolve a US ao motor.",
  example: "orq us assumir loja/215",
  input: { ref: argument("ref", Value.storyRef, "a US") },
  services: motorServices,
  run: ({ ref }, { print }) =>
    Effect.flatMap(takeOverStory(ref), (taken) =>
      print(TakenOver, taken, ({ story, branch, command }) => [
        [toned("bold", story.key), " agora é sua, na branch ", branch],
        ["para continuar: ", toned("bold", command)],
      ]),
    ),
})
