import * as Schema from "effect/Schema"
import type { Condition } from "../attention/condition.ts"
import { key, optionalKey, Strings } from "../schema.ts"

export const ItemKind = Schema.Literal(
  "pane",
  "herdr",
  "worktree",
  "branch_local",
  "branch_remota",
  "pasta_tmp",
  "docker_container",
  "docker_rede",
  "docker_volume",
  "docker_imagem",
  "docker",
  "pasta_trabalho",
)
export type ItemKind = typeof ItemKind.Type

export const Item = Schema.Struct({
  kind: key("tipo", ItemKind),
  target: key("alvo", Schema.String),
  /** `remover` is what a dry run says in place of `removido`. */
  state: key("estado", Schema.Literal("remover", "removido", "ausente", "preservado", "falhou")),
  reason: optionalKey("motivo", Schema.String),
  /** Left out when the item only waits for another. */
  recovery: optionalKey("recuperacao", Schema.String),
  /** What preserves it ends with no person's help. */
  temporary: optionalKey("passageiro", Schema.Boolean),
  /** It may be someone else's too, so it stays for good and the cleanup ends without it. */
  shared: optionalKey("compartilhado", Schema.Boolean),
})
export type Item = typeof Item.Type & {
  /** A call failed or something changed midway, so the next attempt may well end differently. */
  readonly inconclusive?: true
}

export const Report = Schema.Struct({
  subject: key("us", Schema.String),
  dryRun: key("dry_run", Schema.Boolean),
  refusal: optionalKey("recusa", Schema.String),
  /** Null for a wave with nothing labelled. */
  items: key("itens", Schema.NullOr(Schema.Array(Item))),
  acted: key("agiu", Schema.Boolean),
  complete: key("completa", Schema.Boolean),
  warnings: optionalKey("avisos", Strings),
})
export type Report = typeof Report.Type

/** The first three need a person; the others pass by themselves. */
export type CleanupReason =
  | "limpeza_recusada"
  | "item_preservado"
  | "limpeza_falhou"
  | "item_em_uso"
  | "aguardando_merge"
  | "limpeza_em_andamento"
  | "mr_nao_conferida"
  | "us_reivindicada"
  | "us_ativa"
  | "restaurada"
  | "sem_recursos"
  | "nao_cancelada"

/** Why a cleanup does not start, or is not over. */
export type CleanupCondition = Condition<CleanupReason> & { readonly recovery: string }

/** How a cleanup ended: refused with no item, or with the result of each one. */
export interface Cleanup {
  readonly refusal?: CleanupCondition | undefined
  readonly items: ReadonlyArray<Item>
  /** About what was left alone because it is not on record. */
  readonly warnings?: ReadonlyArray<string> | undefined
}

export const refused = (refusal: CleanupCondition): Cleanup => ({ refusal, items: [] })

/** It stayed, and a later run should remove it. */
export const isPending = ({ state, shared }: Pick<Item, "state" | "shared">): boolean =>
  (state === "preservado" && !shared) || state === "falhou"

export const reportOf = (subject: string, dryRun: boolean, { refusal, items, warnings = [] }: Cleanup): Report => ({
  warnings: warnings.length > 0 ? warnings : undefined,
  subject,
  dryRun,
  refusal: refusal?.message,
  items: refusal || items.length > 0 ? items : null,
  acted: items.some(({ state }) => state === "removido"),
  complete: !refusal && !items.some((item) => item.state === "remover" || isPending(item)),
})

/** Names the item that holds the others; undefined if nothing is left. `retry` is the command that runs it again. */
export const conditionOf = ({ refusal, items }: Cleanup, retry: string): CleanupCondition | undefined => {
  const left = items.filter(isPending)
  const cause =
    left.find(({ state }) => state === "falhou") ??
    left.find(({ recovery, temporary }) => recovery && !temporary) ??
    left.find(({ recovery }) => recovery) ??
    left[0]
  if (cause === undefined) return refusal
  const others = left.length > 1 ? ` (a limpeza deixou ${left.length} itens)` : ""
  return {
    reason: cause.state === "falhou" ? "limpeza_falhou" : cause.temporary ? "item_em_uso" : "item_preservado",
    message: `${cause.kind} ${cause.target}: ${cause.reason}${others}`,
    recovery: cause.recovery ? `${cause.recovery}; depois, \`${retry}\`` : `\`${retry}\``,
  }
}
