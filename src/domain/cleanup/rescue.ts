import * as Arr from "effect/Array"
import * as Either from "effect/Either"
import * as Order from "effect/Order"
import * as Schema from "effect/Schema"
import { invalid, type Parsed } from "../errors.ts"
import { key, NullableString, optionalKey, Strings } from "../schema.ts"
import { quoted } from "../text.ts"
import { timestamp } from "../time.ts"
import { type StoryRef, shortId } from "../waves/refs.ts"
import { ItemKind } from "./report.ts"
import { Checkout, remoteOf } from "./resources.ts"

export const parseRescueDays = (setting = "14"): Parsed<number> =>
  /^\d{1,5}$/.test(setting.trim())
    ? Either.right(Number(setting))
    : invalid(`ORQ_RESGATE_DIAS=${quoted(setting)} não é um número de dias`, "use um inteiro, como 14")

const commits = {
  checkout: Checkout,
  tip: key("commit", Schema.String),
  /** Whether the tip was proved merged. Release 1.0.0 did not record it. */
  merged: optionalKey("mesclado", Schema.Boolean),
  /** What only a reflog, or a ref private to the worktree, still named. */
  objects: optionalKey("objetos", Strings),
  /** Those of them that the motor took back and committed again. */
  takenBack: optionalKey("desfeitos", Strings),
}

/** One thing that was set aside before its removal. */
export const RescueContent = Schema.Union(
  Schema.Struct({ kind: key("tipo", Schema.Literal("branch_local", "branch_remota")), ...commits }),
  Schema.Struct({
    kind: key("tipo", Schema.Literal("worktree")),
    ...commits,
    /** The tree of what was staged, if anything was uncommitted. */
    index: key("indice", NullableString),
    changed: key("alterados", Strings),
  }),
  Schema.Struct({
    kind: key("tipo", Schema.Literal("pasta_trabalho", "pasta_tmp")),
    path: key("caminho", Schema.String),
  }),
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

export const newestFirst = <A extends Rescue>(rescues: ReadonlyArray<A>): ReadonlyArray<A> =>
  rescues.toSorted((a, b) => Order.string(b.heldAt ?? "", a.heldAt ?? "") || b.id - a.id)

export interface RescueRef {
  readonly repo: string
  readonly name: string
  readonly object: string
}

const refName = (rescue: Rescue): string => `refs/orq/resgate/${rescueName(rescue)}`

/** The ref that holds a branch's tip, or a worktree's index. */
export const refOf = (rescue: Rescue): RescueRef | undefined => {
  const { content } = rescue
  if ("path" in content) return undefined
  const object = content.kind === "worktree" ? content.index : content.tip
  return object === null ? undefined : { repo: content.checkout.repo, name: refName(rescue), object }
}

/** All that keeps the rescue's git objects from being collected. */
export const refsOf = (rescue: Rescue): ReadonlyArray<RescueRef> => {
  const { content } = rescue
  if ("path" in content) return []
  const { checkout, objects = [] } = content
  const others = objects.map((object) => ({ repo: checkout.repo, name: `${refName(rescue)}.${object}`, object }))
  return [...Arr.fromNullable(refOf(rescue)), ...others]
}

export const hasFiles = ({ kind }: RescueContent): boolean => kind !== "branch_local" && kind !== "branch_remota"

/** The reason of the lock that a worktree has until its restoration ends. */
export const restoringLock = "orq restaurar"

const daysAfter = (time: string, days: number): string => timestamp(Date.parse(time) + days * 86_400_000)

export const expiryOf = ({ startedAt, heldAt }: Rescue, days: number): string => daysAfter(heldAt ?? startedAt, days)

/** From when the only copy of unmerged work is announced. */
export const announcementOf = (rescue: Rescue, days: number): string => expiryOf(rescue, days - 3)

/** However late the announcement came, the person has two days. */
export const expiryOnceAnnounced = (rescue: Rescue, days: number, announcedAt: string): string =>
  Order.max(Order.string)(expiryOf(rescue, days), daysAfter(announcedAt, 2))

/** How reports name a checkout's three items. */
export const targetIn = (checkout: Checkout, kind: "worktree" | "branch_local" | "branch_remota"): string =>
  ({
    worktree: checkout.worktree,
    branch_local: `${checkout.repo} ${checkout.branch}`,
    branch_remota: `${remoteOf(checkout)}/${checkout.branch} em ${checkout.repo}`,
  })[kind]

export const targetOf = (content: RescueContent): string =>
  "path" in content ? content.path : targetIn(content.checkout, content.kind)

export const Restored = Schema.Struct({
  kind: key("tipo", ItemKind),
  target: key("alvo", Schema.String),
  /** `presente`: it was already there. `mantido`: something else stands in its place, and was left alone. */
  state: key("estado", Schema.Literal("restaurado", "presente", "mantido", "falhou")),
  reason: optionalKey("motivo", Schema.String),
})
export type Restored = typeof Restored.Type
