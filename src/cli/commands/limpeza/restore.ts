import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Git } from "../../../adapters/git/git.ts"
import { type Rescues, withDatabase, withoutDatabase } from "../../../controllers/cleanup/restore.ts"
import { ItemKind } from "../../../domain/cleanup/report.ts"
import {
  expiryOf,
  hasFiles,
  parseRescueDays,
  type Rescue,
  Restored,
  refsOf,
  targetOf,
} from "../../../domain/cleanup/rescue.ts"
import { type OrqError, problem } from "../../../domain/errors.ts"
import { key, NullableString } from "../../../domain/schema.ts"
import { localTime, Timestamp } from "../../../domain/time.ts"
import { type StoryQuery, storyKey } from "../../../domain/waves/refs.ts"
import { rescueFolder } from "../../../store/cleanup/rescue-files.ts"
import { Database } from "../../../store/db/database.ts"
import { Settings } from "../../../system/settings.ts"
import { command } from "../../kit/command.ts"
import { type Doc, listing, type Tone, table, toned } from "../../kit/doc.ts"
import type { Output } from "../../kit/output.ts"
import { optionalArgument, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const Held = Schema.Array(
  Schema.Struct({
    story: key("us", Schema.String),
    kind: key("tipo", ItemKind),
    target: key("alvo", Schema.String),
    commit: NullableString,
    gitRef: key("ref_git", NullableString),
    folder: key("pasta", NullableString),
    heldAt: key("guardado_em", Timestamp),
    expiresAt: key("expira_em", Timestamp),
  }),
)

const describe = (rescues: ReadonlyArray<Rescue>): Effect.Effect<typeof Held.Type, OrqError, Settings> =>
  Effect.gen(function* () {
    const days = yield* parseRescueDays((yield* Settings).value("ORQ_RESGATE_DIAS"))
    const stateDir = yield* (yield* Settings).stateDir
    return rescues.flatMap((rescue) => {
      const { content, heldAt } = rescue
      if (heldAt === null) return []
      return {
        story: storyKey(rescue),
        kind: content.kind,
        target: targetOf(content),
        commit: "tip" in content ? content.tip : null,
        gitRef: refsOf(rescue)[0]?.name ?? null,
        folder: hasFiles(content) ? rescueFolder(stateDir, rescue) : null,
        heldAt,
        expiresAt: expiryOf(rescue, days),
      }
    })
  })

const heldView = (rescues: typeof Held.Type): Doc =>
  listing(
    ["US", "tipo", "expira", "alvo", "guardado em"],
    rescues.map((each) => [each.story, each.kind, localTime(each.expiresAt), each.target, each.folder ?? each.gitRef]),
    "nenhum resgate guardado",
  )

const Restoration = Schema.Struct({ story: key("us", Schema.String), items: key("itens", Schema.Array(Restored)) })

const tones: Record<Restored["state"], Tone> = {
  restaurado: "green",
  presente: "dim",
  mantido: "yellow",
  falhou: "red",
}

const restorationView = ({ story, items }: typeof Restoration.Type): Doc => [
  table(
    undefined,
    items.map(({ state, kind, target, reason }) => [toned(tones[state], state), kind, target, reason]),
  ),
  toned("dim", `o daemon deixa ${story} em paz até \`orq limpar\` ou \`orq recursos reabrir\``),
]

const run = <R>(
  rescues: Rescues<R>,
  query: StoryQuery | undefined,
  list: boolean,
  { print }: Output,
): Effect.Effect<void, OrqError, R | Settings> =>
  Effect.gen(function* () {
    if (list) return yield* print(Held, yield* describe(yield* rescues.list(query)), heldView)
    if (query === undefined) return yield* problem("uso", "informe a US, ou --list para ver o que está guardado")
    const restoration = yield* rescues.restore(query)
    yield* print(Restoration, restoration, restorationView)
    const failure = restoration.items.find(({ state }) => state === "falhou")
    if (failure) return yield* problem("restauracao_falhou", `${failure.kind} ${failure.target}: ${failure.reason}`)
  })

export const restore = command({
  summary: "Desfaz a limpeza de uma US: traz de volta a branch, o worktree e os arquivos guardados.",
  details: "Nada é sobrescrito nem enviado ao remoto. Panes e o Docker não voltam. Funciona mesmo sem o banco.",
  example: "orq restaurar TG-215",
  input: {
    ref: optionalArgument("ref", Value.storyRef, "a US"),
    list: toggle("list", "só mostra o que está guardado, dessa US ou de todas"),
  },
  services: Git.Default,
  run: ({ ref, list }, output) =>
    Effect.catchIf(
      Effect.provide(run(withDatabase, ref, list, output), Database.Default),
      ({ code }) => code === "banco_corrompido",
      ({ message }) =>
        Effect.zipRight(
          Effect.logWarning(`${message}; os resgates foram lidos sem o banco`),
          run(withoutDatabase, ref, list, output),
        ),
    ),
})
