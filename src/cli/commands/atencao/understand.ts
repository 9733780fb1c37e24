import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { AttentionItem, attentionList } from "../../../domain/attention/attention.ts"
import { explainWave, StoryExplanation, storyExplainer, WaveExplanation } from "../../../domain/attention/explain.ts"
import type { OrqError } from "../../../domain/errors.ts"
import { readWaveFacts } from "../../../store/attention/facts.ts"
import { Database, read } from "../../../store/db/database.ts"
import { Projects } from "../../../store/projects/projects.ts"
import { currentSnapshot } from "../../../store/snapshot.ts"
import { daemonLockFile } from "../../../system/daemon-lock.ts"
import { lockHolder } from "../../../system/pid-lock.ts"
import { command } from "../../kit/command.ts"
import { type Doc, type Inline, separated, toned } from "../../kit/doc.ts"
import { optionalArgument } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { findSubject, waveFlag } from "./subject.ts"
import { attentionView, conditionsView } from "./views.ts"

/** Without it, "nothing needs you" could be a day old. */
const stalenessNote: Effect.Effect<Inline, OrqError, Database> = Effect.gen(function* () {
  const daemon = yield* lockHolder(daemonLockFile((yield* Database).stateDir))
  return (
    daemon === undefined && toned("yellow", "o daemon está parado; panes e MRs podem ter mudado: orq daemon --detach")
  )
})

/** A faulty `projetos.yaml` only costs the hint about the motor. */
const projectNames: Effect.Effect<ReadonlySet<string>, never, Projects> = Effect.flatMap(Projects, ({ all }) =>
  Effect.match(all, { onFailure: () => new Set<string>(), onSuccess: (projects) => new Set(projects.keys()) }),
)

const storyView = ({ story, status, title, reasons }: StoryExplanation, now: number): Doc => [
  separated(" · ", [toned("bold", story), status, title]),
  ...(reasons.length > 0 ? conditionsView(reasons, now) : [toned("dim", "  concluída; nada a segura")]),
]

const waveView = ({ waveId, title, reasons, stories }: WaveExplanation, now: number): Doc => [
  toned("bold", `onda ${waveId}: `, title),
  ...conditionsView(reasons, now),
  ...stories.flatMap((story) => storyView(story, now)),
]

export const explain = command({
  summary: "Diz por que uma US ou uma onda não anda, desde quando, e o próximo comando.",
  details: "Lê o que o daemon ou `orq atualizar` gravou; não consulta nada fora.",
  example: "orq explicar TG-216",
  input: { ref: optionalArgument("ref", Value.storyRef, "a US"), waveId: waveFlag },
  services: Layer.merge(Database.Default, Projects.Default),
  run: ({ ref, waveId }, { print }) =>
    Effect.gen(function* () {
      const now = yield* Clock.currentTimeMillis
      const declaredProjects = yield* projectNames
      const { story, ...waveFacts } = yield* read(
        Effect.gen(function* () {
          const subject = yield* findSubject(ref, waveId)
          return { story: subject.story, declaredProjects, ...(yield* readWaveFacts(subject.wave)) }
        }),
      )
      const note = yield* stalenessNote
      yield* story
        ? print(StoryExplanation, storyExplainer(waveFacts)(story), (explained) => [...storyView(explained, now), note])
        : print(WaveExplanation, explainWave(waveFacts), (explained) => [...waveView(explained, now), note])
    }),
})

export const attention = command({
  summary: "Lista o que precisa de uma pessoa, do mais antigo ao mais novo.",
  details: "Aqui, --coord deixa de fora o que é dos outros coordenadores.",
  example: "orq atencao",
  input: {},
  services: Database.Default,
  run: (_, { print, coordinatorFlag: only }) =>
    Effect.gen(function* () {
      const now = yield* Clock.currentTimeMillis
      const items = attentionList(yield* read(currentSnapshot), now).filter(
        ({ coordinator }) => only === undefined || coordinator === null || coordinator === only,
      )
      const note = yield* stalenessNote
      yield* print(Schema.Array(AttentionItem), items, () => [...attentionView(items, now), note])
    }),
})
