import * as Arr from "effect/Array"
import type { ForgeTool, MergeRequestRef } from "../../domain/deliveries/merge-request.ts"

/** MRs of one host that fit in one call. */
export interface Batch {
  readonly tool: ForgeTool
  readonly host: string
  readonly refs: ReadonlyArray<MergeRequestRef>
  /** How many more calls it may spend on asking GitLab to check whether its MRs can merge. */
  readonly rechecks: number
}

type Refs = Arr.NonEmptyReadonlyArray<MergeRequestRef>

/** GitHub gives up on a query after 10 s, and GitLab's pages end at 100. */
const maxRefs = 50

const callsPerPass = 10

export const projectsOf = (refs: ReadonlyArray<MergeRequestRef>): ReadonlyArray<string> => [
  ...new Set(refs.map(({ path }) => path)),
]

/** GitLab refuses a query that costs more than this. */
const maxComplexity = 250

/** What our selection costs on GitLab: about 32, and versions differ a little. */
const selectionComplexity = 36

/** GitLab charges the selection once for each project, and 5% of it again for each MR. */
const complexityOf = (refs: Refs): number =>
  projectsOf(refs).length * (1 + selectionComplexity) + refs.length * 0.05 * selectionComplexity

const fitInOneCall = (refs: Refs): boolean =>
  refs.length <= maxRefs && (refs[0].tool === "gh" || complexityOf(refs) <= maxComplexity)

const split = (ofHost: Refs): ReadonlyArray<Refs> => {
  const groups: Array<Refs> = []
  for (const ref of Object.values(Arr.groupBy(ofHost, ({ path }) => `/${path}`)).flat()) {
    const last = groups.at(-1)
    if (last && fitInOneCall([...last, ref])) groups[groups.length - 1] = [...last, ref]
    else groups.push([ref])
  }
  return groups
}

/**
 * Puts each MR in exactly one batch, however often it is listed, and keeps the first `limit` batches. They share the
 * calls that a pass has left for rechecks, and `pass` rotates the shares so that none goes without for long.
 */
export const batchesOf = (
  refs: ReadonlyArray<MergeRequestRef>,
  pass = 0,
  limit = callsPerPass - 1,
): ReadonlyArray<Batch> => {
  const unique = new Map(refs.map((ref) => [ref.url, ref])).values()
  const groups = Object.values(Arr.groupBy(unique, ({ tool, host }) => `${tool} ${host}`))
    .flatMap(split)
    .slice(0, limit)
  const spare = Math.max(1, callsPerPass - groups.length)
  return groups.map((group, i) => ({
    tool: group[0].tool,
    host: group[0].host,
    refs: group,
    rechecks: Math.floor((spare + ((i + pass) % groups.length)) / groups.length),
  }))
}
