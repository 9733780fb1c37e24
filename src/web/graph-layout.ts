export interface GraphNode {
  readonly key: string
  /** Those outside the graph are ignored. */
  readonly parents: ReadonlyArray<string>
}

export interface Place {
  readonly row: number
  readonly lane: number
}

/** The given order, except that parents come before their children. A cycle is cut where it closes. */
const inOrder = <A extends GraphNode>(nodes: ReadonlyArray<A>): ReadonlyArray<A> => {
  const byKey = new Map(nodes.map((node) => [node.key, node]))
  const [entered, ordered] = [new Set<A>(), new Set<A>()]
  const pending = nodes.toReversed()
  for (let node = pending.at(-1); node !== undefined; node = pending.at(-1)) {
    entered.add(node)
    const parent = node.parents.flatMap((key) => byKey.get(key) ?? []).find((each) => !entered.has(each))
    if (parent) {
      pending.push(parent)
    } else {
      ordered.add(node)
      pending.pop()
    }
  }
  return [...ordered]
}

/**
 * One row for each node, as in `git log --graph`. A node holds its lane down to its last child, so no line passes
 * through a node that it has nothing to do with.
 */
export const layOut = <A extends GraphNode>(nodes: ReadonlyArray<A>): ReadonlyArray<A & Place> => {
  const ordered = inOrder(nodes)
  const lastChildRow = new Map(ordered.flatMap(({ parents }, row) => parents.map((key) => [key, row] as const)))
  const heldUntil: Array<number> = []
  return ordered.map((node, row) => {
    const inherited = heldUntil.indexOf(row)
    const free = heldUntil.findIndex((until) => until < row)
    const lane = inherited >= 0 ? inherited : free >= 0 ? free : heldUntil.length
    heldUntil[lane] = Math.max(row, lastChildRow.get(node.key) ?? row)
    return { ...node, row, lane }
  })
}
