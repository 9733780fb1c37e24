import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { problem } from "../../domain/errors.ts"
import { quoted } from "../../domain/text.ts"
import { Coordinator } from "../../domain/waves/coordinator.ts"
import { type Fragment, fragment, listOf, type Query, select } from "../db/query.ts"
import { knownIdsOf } from "../herdr/session-cache.ts"

export interface CallerIdentity {
  /** From `--coord` or `ORQ_COORD`. */
  readonly name?: string | undefined
  readonly paneId?: string | undefined
}

/** On whose behalf a command runs. Controllers act for nobody, and their events are signed by the wave's owner. */
export class Caller extends Context.Reference<Caller>()("Caller", { defaultValue: (): CallerIdentity => ({}) }) {}

/** Removed ones included. */
export const storedCoordinatorsWhere = (condition: Fragment): Query<ReadonlyArray<Coordinator>> =>
  select(Coordinator)`
    SELECT nome, pane_id, workspace_id, projeto_padrao, registrado_em FROM coordenador WHERE ${condition} ORDER BY nome`

/** The Go orq knows of no removal, so one that it has given an open wave since is back. */
const isRegistered = fragment`(nome NOT IN (SELECT nome FROM ext_coordenador_removido)
  OR nome IN (SELECT coordenador FROM onda WHERE encerrada_em IS NULL))`

export const coordinatorsWhere = (condition: Fragment): Query<ReadonlyArray<Coordinator>> =>
  storedCoordinatorsWhere(fragment`${condition} AND ${isRegistered}`)

export const findCoordinator = (name: string): Query<Coordinator | undefined> =>
  Effect.map(coordinatorsWhere(fragment`nome = ${name}`), ([found]) => found)

export const getCoordinator = (name: string): Query<Coordinator> =>
  Effect.flatMap(findCoordinator(name), (found) =>
    found
      ? Effect.succeed(found)
      : problem("nao_encontrado", `coordenador ${quoted(name)} não registrado`, "veja `orq coord list`"),
  )

/** Under any id that the pane has had. The exact one goes first, which spares most commands the Herdr cache. */
export const coordinatorAt = (paneId: string): Query<Coordinator | undefined> =>
  Effect.gen(function* () {
    const [exact] = yield* coordinatorsWhere(fragment`pane_id = ${paneId}`)
    return exact ?? (yield* coordinatorsWhere(fragment`pane_id IN ${listOf(yield* knownIdsOf(paneId))}`))[0]
  })

/** A name that is not registered is an error; a pane that is not registered just means nobody. */
export const currentCoordinator: Query<Coordinator | undefined> = Effect.gen(function* () {
  const { name, paneId } = yield* Caller
  if (name === undefined) return paneId ? yield* coordinatorAt(paneId) : undefined
  return yield* getCoordinator(name)
})

export const requireCoordinator: Query<Coordinator> = Effect.flatMap(currentCoordinator, (coordinator) =>
  coordinator ? Effect.succeed(coordinator) : problem("coord_nao_resolvido", "não há um coordenador corrente"),
)
