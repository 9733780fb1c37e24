import * as Effect from "effect/Effect"
import { problem } from "../../../domain/errors.ts"
import { parseLine } from "../../../domain/text.ts"
import { Database, write } from "../../../store/db/database.ts"
import { findStory, getStory } from "../../../store/waves/stories.ts"
import { setWaitReason } from "../../../store/waves/story-status.ts"
import { command } from "../../kit/command.ts"
import { argument, optionalArgument, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { warnIfCancelled } from "../onda/views.ts"
import { StoryChange, storyChangeView } from "./status.ts"

export const waitReason = command({
  summary: "Anota por que uma US espera.",
  details: "Não muda o status nem segura o despacho. A anotação some com um `us status` que não seja wait.",
  example: 'orq us espera TG-216 "aguarda o contrato da transportadora"',
  input: {
    ref: argument("ref", Value.storyRef, "a US"),
    reason: optionalArgument(
      "motivo",
      { ...Value.text, parse: (typed) => parseLine(typed, 200) },
      "uma linha, de até 200 caracteres",
    ),
    clear: toggle("limpar", "apaga o motivo"),
  },
  services: Database.Default,
  run: ({ ref, reason, clear }, output) =>
    Effect.gen(function* () {
      if (clear === (reason !== undefined)) return yield* problem("uso", "informe o motivo ou --limpar, e só um deles")
      const result = yield* write(
        Effect.gen(function* () {
          const story = yield* findStory(ref)
          return { changed: yield* setWaitReason(story, reason ?? null), story: yield* getStory(story) }
        }),
      )
      yield* warnIfCancelled(output, result.story)
      yield* output.print(StoryChange, result, storyChangeView)
    }),
})
