import * as Effect from "effect/Effect"
import { problem } from "../../../domain/errors.ts"
import { cancel, undoCancel } from "../../../operations/cancel-story.ts"
import { Database } from "../../../store/db/database.ts"
import { command } from "../../kit/command.ts"
import { argument, flag, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { StoryChange, storyChangeView } from "./status.ts"

export const cancelOrUndo = command({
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
      yield* print(StoryChange, yield* undo ? undoCancel(ref) : cancel(ref, reason), storyChangeView)
    }),
})
