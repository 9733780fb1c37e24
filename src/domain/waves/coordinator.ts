import * as Schema from "effect/Schema"
import { key, NullableString } from "../schema.ts"
import { Timestamp } from "../time.ts"

export const coordinatorFields = {
  name: key("nome", Schema.String),
  paneId: key("pane_id", NullableString),
  workspaceId: key("workspace_id", NullableString),
  defaultProject: key("projeto_padrao", NullableString),
  registeredAt: key("registrado_em", Timestamp),
}

export const Coordinator = Schema.Struct(coordinatorFields)
export type Coordinator = typeof Coordinator.Type
