import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { rescueFolder } from "../../../controllers/cleanup/rescue.ts"
import { restoreStory } from "../../../controllers/cleanup/restore.ts"
import { type Cleaning, cleanupServices } from "../../../controllers/cleanup/services.ts"
import { ItemKind } from "../../../domain/cleanup/report.ts"
import { expiryOf, hasFiles, parseRescueDays, Restored, refOf, targetOf } from "../../../domain/cleanup/rescue.ts"
import { problem } from "../../../domain/errors.ts"
import { key, NullableString } from "../../../domain/schema.ts"
import { Timestamp } from "../../../domain/time.ts"
import { type StoryRef, storyKey } from "../../../domain/waves/refs.ts"
import { listRescues } from "../../../store/cleanup/rescues.ts"
import { Database, read } from "../../../store/db/database.ts"
import { findStory } from "../../../store/waves/stories.ts"
import { Settings } from "../../../system/settings.ts"
import { command } from "../../kit/command.ts"
import { type Doc, listing, type Tone, table, toned } from "../../kit/doc.ts"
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

const held = (story: StoryRef | undefined): Cleaning<typeof Held.Type> =>
  Effect.gen(function* () {
    const days = yield* parseRescueDays((yield* Settings).value("ORQ_RESGATE_DIAS"))
    const { stateDir } = yield* Database
    return (yield* read(listRescues(story))).flatMap((rescue) => {
      const { content, heldAt } = rescue
      if (heldAt === null) return []
      return {
        story: storyKey(rescue),
        kind: content.kind,
        target: targetOf(content),
        commit: "tip" in content ? content.tip : null,
        gitRef: refOf(rescue)?.name ?? null,
        folder: hasFiles(content) ? rescueFolder(stateDir, rescue) : null,
        heldAt,
        expiresAt: expiryOf(rescue, days),
      }
    })
  })

const heldView = (rescues: typeof Held.Type): Doc =>
  listing(
    ["US", "tipo", "expira", "alvo", "guardado em"],
    rescues.map((each) => [
      each.story,
      each.kind,
      each.expiresAt.slice(0, 10),
      each.target,
      each.folder ?? each.gitRef,
    ]),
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

export const restore = command({
  summary: "Desfaz a limpeza de uma US: traz de volta a branch, o worktree e os arquivos guardados.",
  details: "Nada é sobrescrito nem enviado ao remoto. Panes, a pasta temporária e o Docker não voltam.",
  example: "orq restaurar TG-215",
  input: {
    ref: optionalArgument("ref", Value.storyRef, "a US"),
    list: toggle("list", "só mostra o que está guardado, dessa US ou de todas"),
  },
  services: cleanupServices,
  run: ({ ref, list }, { print }) =>
    Effect.gen(function* () {
      const story = ref && (yield* read(findStory(ref)))
      if (list) return yield* print(Held, yield* held(story), heldView)
      if (story === undefined) return yield* problem("uso", "informe a US, ou --list para ver o que está guardado")
      const items = yield* restoreStory(story)
      yield* print(Restoration, { story: story.key, items }, restorationView)
      const failure = items.find(({ state }) => state === "falhou")
      if (failure) return yield* problem("restauracao_falhou", `${failure.kind} ${failure.target}: ${failure.reason}`)
    }),
})
