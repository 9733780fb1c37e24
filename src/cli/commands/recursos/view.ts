import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { formatLabels, StoryLabels } from "../../../domain/cleanup/labels.ts"
import { Resources, remoteOf } from "../../../domain/cleanup/resources.ts"
import type { OrqError } from "../../../domain/errors.ts"
import { key, Strings } from "../../../domain/schema.ts"
import type { Story } from "../../../domain/waves/story.ts"
import { dockerLabels } from "../../../store/cleanup/central-id.ts"
import type { RecordedResources } from "../../../store/cleanup/resources.ts"
import { readTextIfExists } from "../../../system/files.ts"
import { Settings } from "../../../system/settings.ts"
import { type Doc, table, toned, warning } from "../../kit/doc.ts"
import type { Output } from "../../kit/output.ts"

const Shown = Schema.Struct({
  file: key("arquivo", Schema.String),
  resources: key("recursos", Resources),
  env: Schema.Struct({ TMPDIR: Schema.String }),
  labels: key("rotulos", StoryLabels),
  warnings: key("avisos", Schema.NullOr(Strings)),
})

const view = ({ file, resources, env, labels, warnings }: typeof Shown.Type): Doc => [
  table(undefined, [
    ["arquivo", file],
    ...(resources.generation ? [["geração", resources.generation]] : []),
    ...resources.checkouts.map((each) => [
      "worktree",
      [each.worktree, toned("dim", ` ${each.branch} de ${each.repo}, ${remoteOf(each)}`)],
    ]),
    ...resources.panes.map((name) => ["agente", name]),
    ...Object.entries(resources.approved ?? {}).map(([url, sha]) => ["aprovado", `${url} ${sha}`]),
    ["ambiente", `TMPDIR=${env.TMPDIR}`],
    ["rótulos", formatLabels(labels)],
  ]),
  ...(warnings ?? []).map(warning),
]

/** What Testcontainers starts carries no label of ours, so only its own reaper removes it. */
const reaperWarnings: Effect.Effect<ReadonlyArray<string>, never, Settings> = Effect.gen(function* () {
  const { env, home = "/" } = yield* Settings
  const file = join(home, ".testcontainers.properties")
  const properties = yield* Effect.orElseSucceed(readTextIfExists(file), () => undefined)
  return [
    ...(env.TESTCONTAINERS_RYUK_DISABLED?.trim().toLowerCase() === "true" ? ["TESTCONTAINERS_RYUK_DISABLED=true"] : []),
    ...(/^\s*ryuk\.disabled\s*[=:]\s*true\s*$/im.test(properties ?? "") ? [`ryuk.disabled=true em ${file}`] : []),
  ].map((cause) => `o Ryuk está desligado (${cause}): ninguém remove o que o Testcontainers criar`)
})

export const printResources = (
  { print }: Output,
  story: Story,
  { file, resources, tmpFolder }: RecordedResources,
  more: ReadonlyArray<string> = [],
): Effect.Effect<void, OrqError, Settings> =>
  Effect.flatMap(Effect.all([reaperWarnings, dockerLabels(story)]), ([found, labels]) => {
    const warnings = [...more, ...found]
    return print(
      Shown,
      { file, resources, env: { TMPDIR: tmpFolder }, labels, warnings: warnings.length > 0 ? warnings : null },
      view,
    )
  })
