import * as Schema from "effect/Schema"
import { key } from "../schema.ts"
import type { TokenHolders } from "./session.ts"

export const HolderKind = Schema.Literal("pane", "workspace")

export const Token = Schema.Struct({
  kind: key("alvo", HolderKind),
  id: key("alvo_id", Schema.String),
  name: key("nome", Schema.String),
  value: key("valor", Schema.String),
})
export type Token = typeof Token.Type

/** A place in the sidebar. Herdr keys it by name alone, so anyone can write there. */
export type Slot = Omit<Token, "value">

export const slotKey = ({ kind, id, name }: Slot): string => `${kind} ${id} ${name}`

/** The values that make a slot ours: the last that we published, and one that we may have published before dying. */
export interface TokenClaim extends Slot {
  readonly published: string | null
  readonly intended: string | null
}

export type TokenAction =
  | { readonly _tag: "Keep" }
  | { readonly _tag: "Publish"; readonly value: string }
  /** Herdr already shows the wanted value and only our record is behind. */
  | { readonly _tag: "Record"; readonly value: string }
  | { readonly _tag: "Clear" }
  | { readonly _tag: "Forget" }
  /** Another producer's value, which we neither adopt, overwrite nor clear. */
  | { readonly _tag: "Yield" }

export const shownIn = ({ panes, workspaces }: TokenHolders, { kind, id, name }: Slot): string | undefined =>
  (kind === "pane" ? panes : workspaces).get(id)?.tokens[name] || undefined

export const decideToken = (
  wanted: string | undefined,
  shown: string | undefined,
  claim: TokenClaim | undefined,
): TokenAction => {
  if (wanted === undefined && claim === undefined) return { _tag: "Keep" }
  if (shown !== undefined && shown !== claim?.published && shown !== claim?.intended) return { _tag: "Yield" }
  if (wanted === undefined) return { _tag: shown === undefined ? "Forget" : "Clear" }
  if (shown !== wanted) return { _tag: "Publish", value: wanted }
  return claim?.published === wanted && claim.intended === null ? { _tag: "Keep" } : { _tag: "Record", value: wanted }
}
