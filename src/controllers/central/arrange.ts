import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { Herdr } from "../../adapters/herdr/herdr.ts"
import { listPanes, parkPane, placePane, readTab, resize, unzoom } from "../../adapters/herdr/layout.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import { coordinatorOfLabel, creationOrder } from "../../domain/herdr/central.ts"
import { planMoves, planResizes } from "../../domain/herdr/grid.ts"
import { asProblem, type SourceFailure } from "../../domain/sources/source-failure.ts"

export interface Arrangement {
  /** The grid's tab; undefined if the workspace has no pane of ours. */
  readonly tabId: string | undefined
  /** Herdr moves nothing in a zoomed tab, and undoing a zoom takes the focus. */
  readonly heldByZoom: boolean
}

const interruptedBy = (cause: SourceFailure, parked: ReadonlyArray<string>): OrqError => {
  const { message } = asProblem("herdr_falhou")(cause)
  return problem(
    "herdr_falhou",
    parked.length > 0 ? `${message}; em aba temporária: ${parked.join(", ")}` : message,
    "`orq central abrir` termina a grade e traz os panes de volta",
  )
}

/** Brings our panes of a workspace into the grid, wherever in it they are. */
export const arrange = (
  workspaceId: string,
  { mayFocus }: { readonly mayFocus: boolean },
): Effect.Effect<Arrangement, SourceFailure | OrqError, Herdr> =>
  Effect.gen(function* () {
    const all = yield* listPanes(workspaceId)
    const ours = all.filter(({ label }) => coordinatorOfLabel(label) !== undefined)
    const panes = Arr.sortWith(ours, ({ id }) => id, creationOrder)
    const ids = panes.map(({ id }) => id)
    if (panes[0] === undefined) return { tabId: undefined, heldByZoom: false }

    const tab = yield* readTab(panes[0].tabId)
    const moves = planMoves(ids, tab.layout)
    const outside = panes.filter(({ tabId }) => tabId !== tab.id)
    const others = yield* Effect.forEach(new Set(outside.map(({ tabId }) => tabId)), readTab)
    const zoomed = moves.length === 0 ? [] : [tab, ...others].flatMap(({ zoomedPane }) => zoomedPane ?? [])
    if (zoomed.length > 0 && !mayFocus) return { tabId: tab.id, heldByZoom: true }
    yield* Effect.forEach(zoomed, unzoom)

    const parked = new Set(outside.map(({ id }) => id))
    for (const move of moves) {
      yield* Effect.mapError(
        move._tag === "Park"
          ? parkPane(move.pane, workspaceId)
          : placePane(move.pane, tab.id, move.beside, move.direction),
        (cause) => interruptedBy(cause, [...parked]),
      )
      if (move._tag === "Park") parked.add(move.pane)
      else parked.delete(move.pane)
    }
    const { layout } = moves.length === 0 ? tab : yield* readTab(tab.id)
    yield* Effect.forEach(planResizes(ids, layout), (divider) => resize(tab.id, divider))

    // Someone who was looking at a pane that moved is left looking at it, unless they have since gone elsewhere.
    const watched = panes.find(({ id, focused }) => focused && moves.some(({ pane }) => pane === id))
    if (watched && (yield* listPanes(workspaceId)).some(({ focused }) => focused))
      yield* (yield* Herdr).focus(watched.id)
    return { tabId: tab.id, heldByZoom: false }
  })
