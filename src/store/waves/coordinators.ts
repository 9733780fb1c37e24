import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { problem } from "../../domain/errors.ts"
import { Coordinator } from "../../domain/waves/coordinator.ts"
import { isOpen } from "../../domain/waves/wave.ts"
import { allOf, execute, listOf, now, type Query, selectFirst, selectOne } from "../db/query.ts"
import { knownIdsOf } from "../herdr/session-cache.ts"
import { assignTones } from "../herdr/tones.ts"
import { coordinatorsWhere, getCoordinator, storedCoordinatorsWhere } from "./caller.ts"
import { record } from "./journal.ts"
import { listHeaders } from "./waves.ts"

export const listCoordinators: Query<ReadonlyArray<Coordinator>> = coordinatorsWhere(allOf())

/** With the removed ones that closed waves still name. */
export const listCoordinatorsEver: Query<ReadonlyArray<Coordinator>> = storedCoordinatorsWhere(allOf())

/** A field that is missing or empty keeps its stored value. */
export interface Registration {
  readonly name: string
  readonly paneId?: string | undefined
  readonly workspaceId?: string | undefined
  readonly defaultProject?: string | undefined
}

export const registerCoordinator = ({ name, paneId, workspaceId, defaultProject }: Registration): Query<Coordinator> =>
  Effect.gen(function* () {
    const paneIds = paneId ? yield* knownIdsOf(paneId) : []
    const loser = yield* selectFirst(Schema.Struct({ nome: Schema.String }))`
      UPDATE coordenador SET pane_id = NULL WHERE pane_id IN ${listOf(paneIds)} AND nome <> ${name} RETURNING nome`
    const coordinator = yield* selectOne(Coordinator)`
      INSERT INTO coordenador (nome, pane_id, workspace_id, projeto_padrao, registrado_em)
      VALUES (${name}, ${paneId || null}, ${workspaceId || null}, ${defaultProject || null}, ${yield* now})
      ON CONFLICT (nome) DO UPDATE SET
        pane_id = coalesce(excluded.pane_id, pane_id),
        workspace_id = coalesce(excluded.workspace_id, workspace_id),
        projeto_padrao = coalesce(excluded.projeto_padrao, projeto_padrao),
        registrado_em = excluded.registrado_em
      RETURNING nome, pane_id, workspace_id, projeto_padrao, registrado_em`
    yield* execute`DELETE FROM ext_coordenador_removido WHERE nome = ${name}`
    const detail = {
      pane_id: coordinator.paneId,
      workspace_id: coordinator.workspaceId,
      projeto_padrao: coordinator.defaultProject,
      pane_liberado_de: loser?.nome,
    }
    yield* record("coord.registrar", { signer: name }, detail)
    yield* assignTones(defaultProject ? [defaultProject] : [], name)
    return coordinator
  })

/** Its closed waves and its events stay. Gives it as it was. */
export const removeCoordinator = (name: string): Query<Coordinator> =>
  Effect.gen(function* () {
    const coordinator = yield* getCoordinator(name)
    const waves = yield* listHeaders({ coordinator: name })
    const open = waves.filter(isOpen).map(({ id }) => id)
    if (open.length > 0) {
      const recovery = `encerre antes com \`orq onda encerrar ${open[0]}\``
      return yield* problem("onda_aberta", `${name} tem onda aberta: ${open.join(", ")}`, recovery)
    }
    if (waves.length === 0) {
      yield* execute`DELETE FROM coordenador WHERE nome = ${name}`
    } else {
      yield* execute`UPDATE coordenador SET pane_id = NULL, workspace_id = NULL, projeto_padrao = NULL WHERE nome = ${name}`
      yield* execute`INSERT OR IGNORE INTO ext_coordenador_removido (nome) VALUES (${name})`
    }
    yield* record("coord.rm", { signer: name }, { pane_id: coordinator.paneId })
    return coordinator
  })
