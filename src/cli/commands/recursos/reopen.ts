import * as Effect from "effect/Effect"
import { reopenStory } from "../../../controllers/cleanup/reopen.ts"
import { cleanupServices } from "../../../controllers/cleanup/services.ts"
import { read } from "../../../store/db/database.ts"
import { findStory } from "../../../store/waves/stories.ts"
import { command } from "../../kit/command.ts"
import { argument } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { printResources } from "./view.ts"

export const reopen = command({
  summary: "Abre uma rodada de correção depois do merge.",
  details: "Rode antes de recriar o worktree: a US só volta a ser limpa quando tiver uma MR nova, mesclada.",
  example: "orq recursos reabrir TG-215",
  input: { ref: argument("ref", Value.storyRef, "a US") },
  services: cleanupServices,
  run: ({ ref }, output) =>
    Effect.gen(function* () {
      const story = yield* read(findStory(ref))
      yield* printResources(output, story, yield* reopenStory(story))
    }),
})
