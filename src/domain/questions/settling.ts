/** What the file system tells of how a file was written. Times are in epoch milliseconds. */
export interface Writing {
  readonly createdAt: number
  readonly modifiedAt: number
  readonly isEmpty: boolean
}

const atOnceMillis = 50
const inPiecesMillis = 2000
const recheckMillis = 250

/** Past this, a descriptor that is still open has been forgotten. */
const heldOpenMillis = 60_000

/**
 * How long to leave a question file alone; zero or less when it can be read. Half a file may be a valid question, and a
 * question never changes once imported. So it waits for a writer that has it open, and one that grew over time must be
 * still for longer, as its writer may open it anew for each piece. `isOpen` is costly, and is asked last.
 */
export const millisToSettle = (
  { createdAt, modifiedAt, isEmpty }: Writing,
  now: number,
  isOpen: () => boolean,
): number => {
  const still = Math.abs(now - modifiedAt)
  const isInPieces = isEmpty || modifiedAt - createdAt >= atOnceMillis
  const remaining = Math.ceil((isInPieces ? inPiecesMillis : atOnceMillis) - still)
  return remaining <= 0 && still < heldOpenMillis && isOpen() ? recheckMillis : remaining
}
