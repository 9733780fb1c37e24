import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { type Parsed, problem } from "../../domain/errors.ts"
import type { YamlDocument } from "../../domain/parsing/yaml.ts"
import { isSafe, quoted } from "../../domain/text.ts"
import type { Coordinator } from "../../domain/waves/coordinator.ts"
import {
  type Change,
  changesOf,
  checkStarted,
  type DeclaredWave,
  declarationOf,
  diffWave,
  editsBetween,
  type WaveDiff,
} from "../../domain/waves/diff.ts"
import { waveFileOf } from "../../domain/waves/export.ts"
import { declaredWaves, type WaveFile } from "../../domain/waves/file.ts"
import { storyKey } from "../../domain/waves/refs.ts"
import type { Wave } from "../../domain/waves/wave.ts"
import { type Redactor, redactor } from "../../system/redactor.ts"
import { listOf, type Query, select, selectOne } from "../db/query.ts"
import { Caller, coordinatorAt, currentCoordinator, findCoordinator, requireCoordinator } from "./caller.ts"
import { listCoordinators, type Registration, registerCoordinator } from "./coordinators.ts"
import { carryOut } from "./diffs.ts"
import { readStoryTexts } from "./story-texts.ts"
import { getOpenWave, listHeaders, listWaves } from "./waves.ts"

type Document = YamlDocument<WaveFile>

export interface FilePlan {
  readonly coordinator: string
  /** Undefined if the coordinator exists. */
  readonly registration: Registration | undefined
  readonly diffs: ReadonlyArray<WaveDiff>
  readonly changes: ReadonlyArray<Change>
}

/** A new coordinator gets the caller's pane, as with `coord registrar`, but never takes it from another. */
const registrationOf = (name: string, defaultProject: string | undefined): Query<Registration> =>
  Effect.gen(function* () {
    const { paneId = "" } = yield* Caller
    const taken = (yield* coordinatorAt(paneId)) !== undefined
    return { name, defaultProject, paneId: taken || !isSafe(paneId) ? undefined : paneId }
  })

const registrationChange = ({ name, defaultProject, paneId }: Registration): Change => ({
  type: "coord.registrar",
  waveId: null,
  waveName: null,
  story: null,
  edits: editsBetween({}, { nome: name, projeto: defaultProject ?? null, pane_id: paneId || null }),
})

/** The open wave that each declaration names; undefined for one that is new. */
const matchWaves = (
  { problemAt }: Document,
  declared: ReadonlyArray<DeclaredWave>,
  open: ReadonlyArray<Wave>,
): Parsed<ReadonlyArray<Wave | undefined>> => {
  const matched = new Set<Wave | undefined>()
  const match = ({ id, name, stories }: DeclaredWave, index: number): Parsed<Wave | undefined> => {
    const refuse = (reason: string): Parsed<never> => Either.left(problemAt(["ondas", index], reason))
    const namesakes = open.filter((wave) => wave.name === name)
    if (id === undefined && namesakes.length > 1) {
      return refuse(`as ondas ${namesakes.map((each) => each.id).join(", ")} têm esse nome; diga qual é com \`id\``)
    }
    const namesake = namesakes.find((each) => each.id === id) ?? namesakes[0]
    const wave = id === undefined ? namesake : open.find((each) => each.id === id)
    if (id !== undefined && !wave) return refuse(`${id} não é o id de uma onda aberta deste coordenador`)
    if (namesake && namesake !== wave) return refuse(`a onda ${namesake.id} já se chama ${quoted(namesake.name)}`)
    if (wave && matched.has(wave)) return refuse(`a onda ${wave.id} aparece mais de uma vez`)
    if (!wave && stories.length === 0) return refuse("uma onda nova precisa de ao menos uma US")
    matched.add(wave)
    return Either.right(wave)
  }
  return Either.all(declared.map(match))
}

const Holder = Schema.Struct({ key: Schema.String, waveId: Schema.Int })

/** A story may enter a wave only if no open wave holds it, or if the same file drops it from there. */
const checkFree = (diffs: ReadonlyArray<WaveDiff>): Query<void> =>
  Effect.gen(function* () {
    const dropped = new Set(diffs.flatMap((diff) => diff.dropped.map(({ key }) => key)))
    const entering = diffs
      .flatMap(({ stories }) => stories)
      .flatMap(({ declared, stored }) => (stored || dropped.has(storyKey(declared)) ? [] : [storyKey(declared)]))
    const [held] = yield* select(Holder)`
      SELECT projeto || '/' || ref AS key, onda_id AS waveId
      FROM us LEFT JOIN ext_cancelamento USING (onda_id, projeto, ref) JOIN onda ON onda.id = onda_id
      WHERE encerrada_em IS NULL AND cancelada_em IS NULL AND key IN ${listOf(entering)} LIMIT 1`
    if (held === undefined) return
    const recovery = `tire-a do arquivo, ou libere-a com \`orq us cancelar ${held.key}\``
    yield* problem("us_em_outra_onda", `${held.key} já está na onda aberta ${held.waveId}`, recovery)
  })

const withoutSecrets =
  (redact: Redactor) =>
  (wave: DeclaredWave): DeclaredWave => ({
    ...wave,
    title: wave.title && redact(wave.title),
    stories: wave.stories.map((story) => ({
      ...story,
      title: story.title && redact(story.title),
      description: story.description && redact(story.description),
    })),
  })

/** Finds every reason to refuse the file, and only reads. */
export const planFile = (document: Document, { force }: { readonly force: boolean }): Query<FilePlan> =>
  Effect.gen(function* () {
    const coordinator = document.value.coordinator ?? (yield* requireCoordinator).name
    const known = yield* findCoordinator(coordinator)
    const registration = known ? undefined : yield* registrationOf(coordinator, document.value.project)
    const declared = (yield* declaredWaves(document, known?.defaultProject ?? undefined)).map(
      withoutSecrets(yield* redactor),
    )
    const stored = yield* matchWaves(document, declared, yield* listWaves({ onlyOpen: true, coordinator }))
    const texts = yield* readStoryTexts(declared.flatMap(({ stories }) => stories))
    // SQLite numbers a new row one past the highest.
    let { last } = yield* selectOne(Schema.Struct({ last: Schema.Int }))`SELECT coalesce(max(id), 0) AS last FROM onda`
    const diffs = declared.map((wave, index) => diffWave(stored[index]?.id ?? ++last, wave, stored[index], texts))
    if (!force) yield* Either.all(diffs.map(checkStarted))
    yield* checkFree(diffs)
    const changes = [...(registration ? [registrationChange(registration)] : []), ...diffs.flatMap(changesOf)]
    return { coordinator, registration, diffs, changes }
  })

/** The file's coordinator signs the events, whoever applies it. */
export const applyPlan = ({ coordinator, registration, diffs }: FilePlan): Query<void> =>
  Effect.zipRight(registration ? registerCoordinator(registration) : Effect.void, carryOut(coordinator, diffs)).pipe(
    Effect.provideService(Caller, { name: coordinator }),
  )

/** Whoever has just applied a first file, outside Herdr, has no current coordinator, and no need to name one. */
const evidentCoordinator: Query<Coordinator> = Effect.flatMap(listCoordinators, ([first, ...others]) =>
  first && others.length === 0 ? Effect.map(currentCoordinator, (current) => current ?? first) : requireCoordinator,
)

/** One wave, or all the open waves of the current coordinator. */
export const exportWaves = (waveId: number | undefined): Query<typeof WaveFile.Encoded> =>
  Effect.gen(function* () {
    const only = waveId === undefined ? undefined : yield* getOpenWave(waveId)
    const owner = (only && (yield* findCoordinator(only.coordinator))) ?? (yield* evidentCoordinator)
    const waves = only ? [only] : yield* listWaves({ onlyOpen: true, coordinator: owner.name })
    const texts = yield* readStoryTexts(waves.flatMap(({ stories }) => stories))
    const open = yield* listHeaders({ onlyOpen: true, coordinator: owner.name })
    const hasNamesake = ({ id, name }: Wave): boolean => open.some((other) => other.name === name && other.id !== id)
    return waveFileOf(
      owner,
      waves.map((wave) => declarationOf(hasNamesake(wave) ? { ...wave, name: "" } : wave, texts)),
    )
  })
