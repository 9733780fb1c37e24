import * as Schema from "effect/Schema"
import { key, optionalKey } from "../../domain/schema.ts"

export const Item = Schema.Struct({
  name: key("nome", Schema.String),
  state: key("estado", Schema.Literal("ok", "aviso", "erro")),
  detail: key("detalhe", Schema.String),
  origin: optionalKey("origem", Schema.String),
  /** Present whenever the state is not `ok`. */
  fix: optionalKey("correcao", Schema.String),
})
export type Item = typeof Item.Type

export const fine = (name: string, detail: string): Item => ({ name, state: "ok", detail })
export const warning = (name: string, detail: string, fix: string): Item => ({ name, state: "aviso", detail, fix })
export const fault = (name: string, detail: string, fix: string): Item => ({ name, state: "erro", detail, fix })
