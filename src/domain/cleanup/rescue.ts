import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { invalid, type Parsed } from "../errors.ts"
import { key, NullableString, optionalKey, Strings } from "../schema.ts"
import { quoted } from "../text.ts"
import { timestamp } from "../time.ts"
import { type StoryRef, shortId } from "../waves/refs.ts"
import { isInside, type SizedEntry } from "./facts.ts"
import { ItemKind } from "./report.ts"
import { Checkout, remoteOf } from "./resources.ts"

export const maxEntryBytes = 10 * 1024 * 1024
export const maxRescueBytes = 1024 * 1024 * 1024

const regenerableByDefault = [
  ...["node_modules", "dist", "build", "coverage", ".next", ".nuxt", ".svelte-kit", ".angular", ".turbo"],
  ...[".venv", "venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox"],
  ...["target", ".gradle"],
]

/** The setting's names join the usual ones, and `-dist` takes one out. */
export const regenerableNames = (setting = ""): ReadonlySet<string> => {
  const words = setting.split(",").map((word) => word.trim().replace(/\/$/, ""))
  return new Set([...regenerableByDefault, ...words].filter((name) => !words.includes(`-${name}`)))
}

/** A small file is copied whatever its name: `build` may well be someone's script. */
export const isRegenerable = ({ path, isDirectory, bytes }: SizedEntry, names: ReadonlySet<string>): boolean =>
  names.has(path.slice(path.lastIndexOf("/") + 1)) && (isDirectory || bytes > maxEntryBytes)

/** Git lists one by one the contents of a directory that ignores itself, as `.venv` does. They are put back together. */
export const gatherRegenerable = (
  ignored: ReadonlyArray<string>,
  names: ReadonlySet<string>,
): ReadonlyArray<string> => {
  const directories = ignored
    .flatMap((path) => /^(.+)\/\.gitignore$/s.exec(path)?.[1] ?? [])
    .filter((path) => isRegenerable({ path, isDirectory: true, bytes: 0 }, names))
  return [...new Set(ignored.map((path) => directories.find((each) => isInside(path, each)) ?? path))]
}

export const parseRescueDays = (setting = "14"): Parsed<number> =>
  /^\d{1,5}$/.test(setting.trim())
    ? Either.right(Number(setting))
    : invalid(`ORQ_RESGATE_DIAS=${quoted(setting)} não é um número de dias`, "use um inteiro, como 14")

/** One thing that was set aside before its removal. */
export const RescueContent = Schema.Union(
  Schema.Struct({
    kind: key("tipo", Schema.Literal("branch_local", "branch_remota")),
    checkout: Checkout,
    tip: key("commit", Schema.String),
  }),
  Schema.Struct({
    kind: key("tipo", Schema.Literal("worktree")),
    checkout: Checkout,
    tip: key("commit", Schema.String),
    /** The tree of what was staged, if anything was uncommitted. */
    index: key("indice", NullableString),
    changed: key("alterados", Strings),
  }),
  Schema.Struct({ kind: key("tipo", Schema.Literal("pasta_trabalho")), path: key("caminho", Schema.String) }),
)
export type RescueContent = typeof RescueContent.Type

export interface Rescue extends StoryRef {
  readonly id: number
  readonly content: RescueContent
  readonly startedAt: string
  /** When it last matched the original; null while the copy is not whole. */
  readonly heldAt: string | null
}

/** Never the same for two rescues, even in a database that was started anew. */
export const rescueName = (rescue: Rescue): string =>
  `${rescue.project}/${shortId(rescue)}/${rescue.startedAt.replace(/[-:]/g, "")}-${rescue.id}`

export interface RescueRef {
  readonly repo: string
  readonly name: string
  readonly object: string
}

/** What keeps the rescue's git objects from being collected. */
export const refOf = (rescue: Rescue): RescueRef | undefined => {
  const { content } = rescue
  if (content.kind === "pasta_trabalho") return undefined
  const object = content.kind === "worktree" ? content.index : content.tip
  return object === null
    ? undefined
    : { repo: content.checkout.repo, name: `refs/orq/resgate/${rescueName(rescue)}`, object }
}

export const hasFiles = ({ kind }: RescueContent): boolean => kind === "worktree" || kind === "pasta_trabalho"

export const expiryOf = ({ startedAt, heldAt }: Rescue, days: number): string =>
  timestamp(Date.parse(heldAt ?? startedAt) + days * 86_400_000)

/** How reports name a checkout's three items. */
export const targetIn = (checkout: Checkout, kind: "worktree" | "branch_local" | "branch_remota"): string =>
  ({
    worktree: checkout.worktree,
    branch_local: `${checkout.repo} ${checkout.branch}`,
    branch_remota: `${remoteOf(checkout)}/${checkout.branch} em ${checkout.repo}`,
  })[kind]

export const targetOf = (content: RescueContent): string =>
  content.kind === "pasta_trabalho" ? content.path : targetIn(content.checkout, content.kind)

export const Restored = Schema.Struct({
  kind: key("tipo", ItemKind),
  target: key("alvo", Schema.String),
  /** `presente`: it was already there. `mantido`: something else stands in its place, and was left alone. */
  state: key("estado", Schema.Literal("restaurado", "presente", "mantido", "falhou")),
  reason: optionalKey("motivo", Schema.String),
})
export type Restored = typeof Restored.Type
