import * as Schema from "effect/Schema"
import { key } from "../../../domain/schema.ts"
import type { Doc } from "../../kit/doc.ts"

export const Detached = Schema.Struct({
  state: key("estado", Schema.Literal("iniciado", "ja_ativo")),
  pid: Schema.String,
  log: Schema.String,
})

export const detachedView = ({ state, pid, log }: typeof Detached.Type): Doc => [
  [state === "iniciado" ? "daemon iniciado" : "o daemon já estava no ar", " (pid ", pid, "); log em ", log],
]
