import * as Duration from "effect/Duration"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { deliveriesOf } from "../deliveries/delivery.ts"
import { invalid, type Parsed } from "../errors.ts"
import { key } from "../schema.ts"
import { isSafe, parseLine, quoted } from "../text.ts"
import { NullableTimestamp, Timestamp } from "../time.ts"
import type { Story } from "../waves/story.ts"
import type { SpecFile, SpecVersion } from "./files.ts"
import type { Spec } from "./spec.ts"

/** Lets whoever has its code read one story's spec. */
export const SpecLink = Schema.Struct({
  id: Schema.Int,
  /** Who it is for. */
  label: key("rotulo", Schema.String),
  createdAt: key("criado_em", Timestamp),
  expiresAt: key("expira_em", NullableTimestamp),
  revokedAt: key("revogado_em", NullableTimestamp),
  state: key("estado", Schema.Literal("ativo", "revogado", "expirado")),
  lastAccessAt: key("ultimo_acesso", NullableTimestamp),
  accesses: key("acessos", Schema.Int),
}).annotations({ identifier: "Link" })
export type SpecLink = typeof SpecLink.Type

export const parseLinkLabel = (typed: string): Parsed<string> => parseLine(typed.replace(/\p{Zs}+/gu, " "), 80)

const unitMillis: Readonly<Record<string, number>> = { m: 60e3, h: 3600e3, d: 24 * 3600e3 }
const longestLifetime = Duration.days(3650)

export const parseLifetime = (typed: string): Parsed<Duration.Duration> => {
  const [, amount, unit = ""] = /^(\d+)([dhm])$/.exec(typed.trim()) ?? []
  const millis = Number(amount) * (unitMillis[unit] ?? 0)
  return millis > 0 && millis <= Duration.toMillis(longestLifetime)
    ? Either.right(Duration.millis(millis))
    : invalid(`${quoted(typed)} não é um prazo de 1m a 3650d`, "escreva como 30m, 12h ou 7d")
}

/** Without trailing slashes. A refusal does not quote the text, which may hold a password. */
export const parsePublicUrl = (typed: string): Parsed<string> => {
  const base = typed.trim().replace(/\/+$/, "")
  return /^https?:\/\/[^/@?#\s\\]+(\/[^?#\s\\]*)?$/i.test(base) && isSafe(base) && URL.canParse(base)
    ? Either.right(base)
    : invalid("a URL pública precisa ser http ou https, com host e sem credenciais, ? ou #")
}

/** All that a public page may show. It names no project, story, folder, commit or MR. */
export interface PublicSpec {
  /** The story's title in its tracker. */
  readonly title: string | null
  readonly state: "entregue" | "aprovada" | "em validação"
  readonly version: number
  readonly replacedAt: string | null
  readonly readAt: string | null
  /** Their paths are for resolving the links between them, not for showing. */
  readonly files: ReadonlyArray<SpecFile>
}

const publicState = (story: Story, { state }: Spec): PublicSpec["state"] => {
  if (deliveriesOf(story).some(({ kind, state }) => kind === "MR" && state === "mesclada")) return "entregue"
  return state === "aprovada" || state === "mesclada" ? "aprovada" : "em validação"
}

export const publicSpec = (story: Story, spec: Spec, current: SpecVersion | undefined): PublicSpec => ({
  title: story.tracker.title,
  state: publicState(story, spec),
  version: spec.version,
  replacedAt: spec.version > 1 ? spec.updatedAt : null,
  readAt: current?.readAt ?? null,
  files: current?.files ?? [],
})
