import * as Arr from "effect/Array"
import type { ForgeTool, MergeRequestRef } from "../../domain/deliveries/merge-request.ts"

/** MRs of one host that fit in one call. */
export interface Batch {
  readonly tool: ForgeTool
  readonly host: string
  readonly refs: ReadonlyArray<MergeRequestRef>
}

/** GitHub gives up on a query after 10 s, and GitLab's pages end at 100. */
const maxRefs = 50

/** GitLab charges the whole selection again for each project, against a fixed budget per query. */
const maxProjects: Record<ForgeTool, number> = { gh: maxRefs, glab: 3 }

export const projectsOf = (refs: ReadonlyArray<MergeRequestRef>): ReadonlyArray<string> => [
  ...new Set(refs.map(({ path }) => path)),
]

const fits = (batch: Batch, ref: MergeRequestRef): boolean =>
  batch.tool === ref.tool &&
  batch.host === ref.host &&
  batch.refs.length < maxRefs &&
  projectsOf([...batch.refs, ref]).length <= maxProjects[ref.tool]

/** Puts each MR in exactly one batch, however often it is listed. */
export const batchesOf = (refs: ReadonlyArray<MergeRequestRef>): ReadonlyArray<Batch> => {
  const unique = new Map(refs.map((ref) => [ref.url, ref])).values()
  const hosts = Object.values(Arr.groupBy(unique, ({ tool, host }) => `${tool} ${host}`))
  const ordered = hosts.flatMap((ofHost) => Object.values(Arr.groupBy(ofHost, ({ path }) => `/${path}`)).flat())
  const batches: Array<Batch> = []
  for (const ref of ordered) {
    const last = batches.at(-1)
    if (last && fits(last, ref)) batches[batches.length - 1] = { ...last, refs: [...last.refs, ref] }
    else batches.push({ tool: ref.tool, host: ref.host, refs: [ref] })
  }
  return batches
}
