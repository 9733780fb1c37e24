import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type PaneNaming, type WantedName, wantedName } from "../../domain/herdr/pane-name.ts"
import { type Query, remembered, selectFirst } from "../db/query.ts"
import { listCoordinators } from "../waves/coordinators.ts"
import { record } from "../waves/journal.ts"
import { listHeaders } from "../waves/waves.ts"
import { paneView, readHerdrCache } from "./session-cache.ts"

/** By coordinator. A pane that has moved goes by its present id. */
export const wantedNames: Query<ReadonlyMap<string, WantedName>> = remembered(
  Effect.gen(function* () {
    const waves = yield* listHeaders({ onlyOpen: true })
    const herdr = yield* readHerdrCache
    const wanted = (yield* listCoordinators).flatMap(
      ({ name, paneId }) => wantedName({ name, paneId: paneView(herdr, paneId)?.movedTo ?? paneId }, waves) ?? [],
    )
    return new Map(wanted.map((each) => [each.coordinator, each]))
  }),
)

export const recordNaming = (naming: PaneNaming): Query<void> =>
  record(
    "onda.pane_nome",
    { signer: naming.coordinator, waveId: naming.waveId },
    {
      pane: naming.paneId,
      nome: naming.name,
      rotulo: naming.labelRenamed,
      agente: naming.agentRenamed,
      notas: naming.notes,
      erros: naming.errors,
    },
  )

/** Whether the wave's last attempt, at the same pane and name, met these very errors. */
export const wasRefusedAlike = ({ waveId, paneId, name, errors }: PaneNaming): Query<boolean> =>
  Effect.map(
    selectFirst(Schema.Unknown)`
      SELECT 1 FROM evento WHERE id = (SELECT max(id) FROM evento WHERE onda_id = ${waveId} AND tipo = 'onda.pane_nome')
        AND detalhe ->> 'pane' = ${paneId} AND detalhe ->> 'nome' = ${name}
        AND detalhe -> 'erros' = json(${JSON.stringify(errors)})`,
    (row) => row !== undefined,
  )
