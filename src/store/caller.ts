import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { Coordinator } from "../domain/coordinator.ts"
import { problem } from "../domain/errors.ts"
import { quoted } from "../domain/text.ts"
import { type Fragment, fragment, type Query, select } from "./db/query.ts"

export interface CallerIdentity {
  /** From `--coord` or `ORQ_COORD`. */
  readonly name?: string | undefined
  readonly paneId?: string | undefined
}

/** On whose behalf a command runs. Controllers act for nobody, and their events are signed by the wave's owner. */
export class Caller extends Context.Reference<Caller>()("Caller", { defaultValue: (): CallerIdentity => ({}) }) {}

export const coordinatorsWhere = (condition: Fragment): Query<ReadonlyArray<Coordinator>> =>
  select(Coordinator)`
    SELECT nome, pane_id, workspace_id, projeto_padrao, registrado_em FROM coordenador WHERE ${condition} ORDER BY nome`

export const findCoordinator = (name: string): Query<Coordinator | undefined> =>
  Effect.map(coordinatorsWhere(fragment`nome = ${name}`), ([found]) => found)

/** A name that is not registered is an error; a pane that is not registered just means nobody. */
export const currentCoordinator: Query<Coordinator | undefined> = Effect.gen(function* () {
  const { name, paneId } = yield* Caller
  if (name === undefined) return paneId ? (yield* coordinatorsWhere(fragment`pane_id = ${paneId}`))[0] : undefined
  return (
    (yield* findCoordinator(name)) ??
    (yield* problem("nao_encontrado", `coordenador ${quoted(name)} não registrado`, "veja `orq coord list`"))
  )
})

export const requireCoordinator: Query<Coordinator> = Effect.flatMap(currentCoordinator, (coordinator) =>
  coordinator ? Effect.succeed(coordinator) : problem("coord_nao_resolvido", "não há um coordenador corrente"),
)
