import * as Schema from "effect/Schema"
import { key, NullableString } from "./schema.ts"
import { Timestamp } from "./time.ts"

/** A prompt that told an agent of an answer, or a Herdr notification that told the person of an attention item. */
export const Notice = Schema.Struct({
  kind: key("tipo", Schema.Literal("resposta", "atencao")),
  /** The question's key, or the item's id. */
  key: key("chave", Schema.String),
  paneId: key("pane_id", NullableString),
  /** `incerto` when it was sent and no reply came; `oculto` when Herdr took it and had nowhere to show it. */
  state: key("estado", Schema.Literal("entregue", "incerto", "oculto")),
  at: key("em", Timestamp),
}).annotations({ identifier: "Aviso" })
export type Notice = typeof Notice.Type
