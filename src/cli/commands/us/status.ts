import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { invalid } from "../../../domain/errors.ts"
import { key } from "../../../domain/schema.ts"
import { paneName } from "../../../domain/sources/observation.ts"
import { parseLine, quoted } from "../../../domain/text.ts"
import { modelName, Role, Status, Story } from "../../../domain/waves/story.ts"
import { Database, write } from "../../../store/db/database.ts"
import { findStory, getStory } from "../../../store/waves/stories.ts"
import { changeStatus } from "../../../store/waves/story-status.ts"
import { command } from "../../kit/command.ts"
import { type Doc, separated, toned } from "../../kit/doc.ts"
import { argument, flag, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { statusView, warnIfCancelled } from "../onda/views.ts"
import { remindOfOpenQuestions } from "../pend/reminder.ts"

export const StoryChange = Schema.Struct({ changed: key("alterada", Schema.Boolean), story: key("us", Story) })

export const storyChangeView = ({ changed, story }: typeof StoryChange.Type): Doc => [
  [
    toned("bold", story.key),
    " ",
    separated(" · ", [statusView(story), story.role, modelName(story), paneName(story)]),
    !changed && toned("dim", " (sem mudança)"),
  ],
  story.waitReason && ["  espera: ", story.waitReason],
]

const word = (placeholder: string): Value.Value<string> => ({
  placeholder,
  parse: (typed) => (/\s/.test(typed.trim()) ? invalid(`${quoted(typed)} tem espaços`) : parseLine(typed, 80)),
})

export const status = command({
  summary: "Muda o status de uma US.",
  details: "As transições são livres; só sair de done exige --forcar. Uma flag omitida mantém o valor gravado.",
  example: "orq us status TG-215 exec --pane wB:p3 --papel implementacao --rodada 1",
  input: {
    ref: argument("ref", Value.storyRef, "a US, como TG-215 ou loja/215"),
    status: argument("status", Value.oneOf(Status.literals), "o novo status"),
    paneId: flag("pane", Value.id, "pane do agente que trabalha nela"),
    role: flag("papel", Value.oneOf(Role.literals), "papel desse agente"),
    round: flag("rodada", Value.positive, "rodada de implementação e revisão"),
    model: flag("modelo", word("<id>"), "modelo que esse agente usa"),
    effort: flag("esforco", word("<nível>"), "nível de esforço desse modelo"),
    force: toggle("forcar", "permite sair de done"),
  },
  services: Database.Default,
  run: ({ ref, ...change }, output) =>
    Effect.gen(function* () {
      const story = yield* findStory(ref)
      const changed = yield* changeStatus(story, change)
      return { changed, story: changed ? yield* getStory(story) : story }
    }).pipe(
      write,
      Effect.tap(({ story }) => warnIfCancelled(output, story)),
      Effect.tap((result) => output.print(StoryChange, result, storyChangeView)),
      Effect.tap(({ changed, story }) =>
        remindOfOpenQuestions(output, changed && story.status === "done" ? [story] : []),
      ),
    ),
})
