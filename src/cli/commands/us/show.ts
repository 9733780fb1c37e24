import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { age } from "../../../domain/age.ts"
import { storyExplainer } from "../../../domain/attention/explain.ts"
import { ShownCondition } from "../../../domain/attention/shown-condition.ts"
import { linkedTo } from "../../../domain/deliveries/delivery.ts"
import { Instruction } from "../../../domain/dispatch/instruction.ts"
import { withoutBold } from "../../../domain/motor/markdown.ts"
import { describeSpending } from "../../../domain/motor/night-report-text.ts"
import { MotorStory } from "../../../domain/motor/state.ts"
import { summaryOf } from "../../../domain/motor/turn.ts"
import { key, NullableString } from "../../../domain/schema.ts"
import { paneName } from "../../../domain/sources/observation.ts"
import { plural } from "../../../domain/text.ts"
import { localTime } from "../../../domain/time.ts"
import type { StoryQuery } from "../../../domain/waves/refs.ts"
import { modelName, Story } from "../../../domain/waves/story.ts"
import { readWaveFacts } from "../../../store/attention/facts.ts"
import { Database, read } from "../../../store/db/database.ts"
import type { Query } from "../../../store/db/query.ts"
import { instructionsOf } from "../../../store/dispatch/instructions.ts"
import { readTurns } from "../../../store/motor/turns.ts"
import { findStory } from "../../../store/waves/stories.ts"
import { readStoryTexts } from "../../../store/waves/story-texts.ts"
import { getWave } from "../../../store/waves/waves.ts"
import { command } from "../../kit/command.ts"
import { type Doc, type Inline, indented, section, separated, type Table, table, toned } from "../../kit/doc.ts"
import { argument } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { conditionsView } from "../atencao/views.ts"
import { deliveryView, questionRow, statusView } from "../onda/views.ts"

const StoryDetail = Schema.Struct({
  ...Story.fields,
  coordinator: key("coordenador", Schema.String),
  /** From the wave file. */
  description: key("descricao", NullableString),
  motor: Schema.NullOr(MotorStory),
  /** The motor's agent's account of the change, in Markdown. */
  summary: key("resumo", NullableString),
  instructions: key("instrucoes", Schema.Array(Instruction)),
  reasons: key("motivos", Schema.Array(ShownCondition)),
})
type StoryDetail = typeof StoryDetail.Type

const readDetail = (ref: StoryQuery): Query<StoryDetail> =>
  Effect.gen(function* () {
    const story = yield* findStory(ref)
    const waveFacts = yield* readWaveFacts(yield* getWave(story.waveId))
    return {
      ...story,
      coordinator: waveFacts.wave.coordinator,
      description: (yield* readStoryTexts([story])).get(story.key)?.description || null,
      motor: waveFacts.motor.stories.find((each) => each.story === story.key) ?? null,
      summary: summaryOf(yield* readTurns([story])),
      instructions: yield* instructionsOf(story),
      reasons: storyExplainer(waveFacts)(story).reasons,
    }
  })

const facts = (story: StoryDetail, now: number): Table["rows"] => {
  const { waveId, coordinator, paneId, pane, role, dependsOn, tracker, spec, motor } = story
  const rows: ReadonlyArray<readonly [string, Inline]> = [
    ["status", [statusView(story), toned("dim", ` (${age(story.statusSince, now)})`)]],
    ["onda", [`${waveId}, de `, coordinator]],
    ["agente", paneId && separated(" · ", [paneName(story), role, modelName(story), pane?.status])],
    ["motor", motor && separated(" · ", [motor.branch, motor.step, motor.latestAction])],
    ["gasto", motor && motor.turns > 0 && `${plural(motor.turns, "turno")} · ${describeSpending(motor)}`],
    ["depende de", dependsOn.join(", ")],
    ["tracker", tracker.url && separated(" · ", [tracker.status, tracker.url])],
    ["spec", spec && [spec.folder, ` (${spec.state})`]],
    ...linkedTo(story).map((each) => [each.kind, separated(" · ", [deliveryView(each), each.url])] as const),
  ]
  return rows.filter(([, value]) => value).map(([name, value]) => [toned("dim", name), value])
}

const instructionView = ({ id, purpose, text, givenAt, deliveredAt }: Instruction): Doc => [
  toned("dim", `  ${id} · ${purpose} · ${localTime(givenAt)} · ${deliveredAt ? "entregue" : "na fila"}`),
  ...indented(text, "    "),
]

const view = (story: StoryDetail, now: number): Doc => [
  separated(": ", [toned("bold", story.key), story.title]),
  table(undefined, facts(story, now), "  "),
  ...section("Descrição", indented(story.description)),
  ...section("Resumo do agente", indented(story.summary && withoutBold(story.summary))),
  ...section(
    "Pendências",
    story.questions.length > 0 ? [table(undefined, story.questions.map(questionRow), "  ")] : [],
  ),
  ...section("Instruções", story.instructions.flatMap(instructionView)),
  ...section("Agora", conditionsView(story.reasons, now)),
]

export const show = command({
  summary: "Mostra uma US inteira: texto, agente, MRs, pendências, instruções e o que ela espera.",
  example: "orq us ver TG-215",
  input: { ref: argument("ref", Value.storyRef, "a US") },
  services: Database.Default,
  run: ({ ref }, { print }) =>
    Effect.gen(function* () {
      const now = yield* Clock.currentTimeMillis
      yield* print(StoryDetail, yield* read(readDetail(ref)), (story) => view(story, now))
    }),
})
