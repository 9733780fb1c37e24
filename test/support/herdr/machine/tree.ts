export type Direction = "right" | "down"

export interface Split<Leaf> {
  direction: Direction
  /** The first child's share. */
  ratio: number
  first: Tree<Leaf>
  second: Tree<Leaf>
}

export type Tree<Leaf> = { leaf: Leaf } | Split<Leaf>

export interface Rect {
  x: number
  y: number
  width: number
  height: number
}

/** Herdr keeps ratios as 32-bit floats, so the one read back is seldom exactly the one sent. */
export const clampRatio = (ratio: number) => Math.fround(Math.min(0.9, Math.max(0.1, ratio)))

/** The shortest decimal that names the same 32-bit float. */
export function printedRatio(ratio: number): number {
  for (let digits = 1; ; digits++) {
    const printed = Number(ratio.toPrecision(digits))
    if (Math.fround(printed) === ratio) return printed
  }
}

export const leaves = <Leaf>(tree: Tree<Leaf>): Leaf[] =>
  "leaf" in tree ? [tree.leaf] : [...leaves(tree.first), ...leaves(tree.second)]

export function replaceLeaf<Leaf>(tree: Tree<Leaf>, leaf: Leaf, replacement: Tree<Leaf>): Tree<Leaf> {
  if ("leaf" in tree) return tree.leaf === leaf ? replacement : tree
  return {
    ...tree,
    first: replaceLeaf(tree.first, leaf, replacement),
    second: replaceLeaf(tree.second, leaf, replacement),
  }
}

/** The leaf's sibling takes their parent's place. Nothing is left of a tree that was only that leaf. */
export function removeLeaf<Leaf>(tree: Tree<Leaf>, leaf: Leaf): Tree<Leaf> | undefined {
  if ("leaf" in tree) return tree.leaf === leaf ? undefined : tree
  const first = removeLeaf(tree.first, leaf)
  const second = removeLeaf(tree.second, leaf)
  return first && second ? { ...tree, first, second } : (first ?? second)
}

export function splitAt<Leaf>(tree: Tree<Leaf>, path: boolean[]): Split<Leaf> | undefined {
  if ("leaf" in tree) return undefined
  return path.length === 0 ? tree : splitAt(path[0] ? tree.second : tree.first, path.slice(1))
}

/** Every node in pre-order, with its cells and its path from the root (`0` first child, `1` second). */
export function tile<Leaf>(node: Tree<Leaf>, rect: Rect, path = ""): { node: Tree<Leaf>; rect: Rect; path: string }[] {
  if ("leaf" in node) return [{ node, rect, path }]
  const [start, size] = node.direction === "right" ? (["x", "width"] as const) : (["y", "height"] as const)
  const cells = Math.round(Math.fround(rect[size] * node.ratio))
  return [
    { node, rect, path },
    ...tile(node.first, { ...rect, [size]: cells }, `${path}0`),
    ...tile(node.second, { ...rect, [start]: rect[start] + cells, [size]: rect[size] - cells }, `${path}1`),
  ]
}
