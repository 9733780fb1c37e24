import * as Effect from "effect/Effect"
import { problem } from "../../../domain/errors.ts"
import { Database, write } from "../../../store/db/database.ts"
import { cancelStory, resumeStory } from "../../../store/waves/cancellations.ts"
import { findStory, getStory } from "../../../store/waves/stories.ts"
import { command } from "../../kit/command.ts"
import { argument, flag, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { StoryChange, storyChangeView } from "./status.ts"

export const cancel = command({
  summary: "Tira uma US da conta da onda, sem mudar o status dela.",
  details: "Cancele antes as US que dependem dela. `orq limpar --descartar` remove o que ela deixou.",
  example: 'orq us cancelar TG-217 --motivo "saiu do escopo"',
  input: {
    ref: argument("ref", Value.storyRef, "a US"),
    reason: flag("motivo", Value.text, "por que ela foi cancelada"),
    undo: toggle("desfazer", "traz a US de volta"),
  },
  services: Database.Default,
  run: ({ ref, reason, undo }, { print }) =>
    Effect.gen(function* () {
      if (undo && reason) return yield* problem("uso", "--motivo não combina com --desfazer")
      const story = yield* findStory(ref)
      const changed = yield* undo ? resumeStory(story) : cancelStory(story, reason)
      return { changed, story: yield* getStory(story) }
    }).pipe(
      write,
      Effect.flatMap((result) => print(StoryChange, result, storyChangeView)),
    ),
})
