/**
 * Present pane ids, by former id. A pane moved to another workspace gets a new id, while its process keeps the old one
 * in `$HERDR_PANE_ID`, so what orq stored stays as it is and is translated on use.
 */
export type PaneMoves = ReadonlyMap<string, string>

/** Each pane's terminal, by pane id. */
type Terminals = ReadonlyMap<string, { readonly terminalId?: string | undefined }>

export const presentId = (moves: PaneMoves, paneId: string | null | undefined): string =>
  moves.get(paneId ?? "") ?? paneId ?? ""

export const idsOfPane = (moves: PaneMoves, paneId: string): ReadonlyArray<string> => {
  const present = presentId(moves, paneId)
  return [present, ...[...moves.keys()].filter((former) => moves.get(former) === present)]
}

/** A pane has moved if its id is gone and its terminal is not. Like Herdr's own aliases, a move ends with the terminal. */
export const movesBetween = (before: Terminals, earlier: PaneMoves, now: Terminals): PaneMoves => {
  const byTerminal = new Map(Array.from(now, ([id, { terminalId }]) => [terminalId, id]))
  const gone = [...earlier.keys(), ...before.keys()].filter((id) => !now.has(id))
  return new Map(
    gone.flatMap((id) => {
      const terminalId = before.get(presentId(earlier, id))?.terminalId
      const present = terminalId && byTerminal.get(terminalId)
      return present ? [[id, present]] : []
    }),
  )
}
