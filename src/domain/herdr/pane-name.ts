import * as Schema from "effect/Schema"
import { key, Strings } from "../schema.ts"
import { isOpen, type WaveHeader } from "../waves/wave.ts"

/** The name that a coordinator's pane, and the agent in it, should have. */
export interface WantedName {
  readonly coordinator: string
  readonly paneId: string
  readonly waveId: number
  readonly name: string
}

/** What came of giving it. */
export const PaneNaming = Schema.Struct({
  coordinator: key("coordenador", Schema.String),
  paneId: key("pane", Schema.String),
  waveId: key("onda_id", Schema.Int),
  name: key("nome", Schema.String),
  labelRenamed: key("rotulo", Schema.Boolean),
  agentRenamed: key("agente", Schema.Boolean),
  notes: key("notas", Strings),
  errors: key("erros", Strings),
})
export type PaneNaming = typeof PaneNaming.Type

/** That of the coordinator's newest open wave; undefined if it has no pane, no such wave, or the wave no name. */
export const wantedName = (
  { name: coordinator, paneId }: { readonly name: string; readonly paneId: string | null },
  wavesById: ReadonlyArray<WaveHeader>,
): WantedName | undefined => {
  const wave = wavesById.findLast((each) => each.coordinator === coordinator && isOpen(each))
  return paneId && wave?.name ? { coordinator, paneId, waveId: wave.id, name: wave.name } : undefined
}
