import * as Schema from "effect/Schema"
import { key } from "../schema.ts"
import { freshness, type SourceError } from "../sources/observation.ts"
import { NullableTimestamp, Timestamp } from "../time.ts"
import { MergeRequestFacts, MergeState, mergeRequestLabel, unknownFacts } from "./merge-request.ts"

export const MergeRequest = Schema.Struct({
  url: Schema.String,
  path: key("projeto_path", Schema.String),
  number: key("iid", Schema.Int),
  infrastructure: key("iac", Schema.Boolean),
  state: key("estado", Schema.NullOr(MergeState)),
  addedAt: key("adicionada_em", Timestamp),
  ...freshness,
  ...MergeRequestFacts.fields,
  /** When orq first saw this combination of state, pipeline, approval and conflict. */
  since: key("desde", NullableTimestamp),
}).annotations({ identifier: "MR" })
export type MergeRequest = typeof MergeRequest.Type

/** A branch pushed for a person to merge, in a project where git itself is the forge. */
export const BranchDelivery = Schema.Struct({
  repo: Schema.String,
  remote: key("remoto", Schema.String),
  branch: Schema.String,
  base: Schema.String,
  head: Schema.String,
  state: key("estado", MergeState),
  deliveredAt: key("entregue_em", Timestamp),
  /** When it entered this state. */
  since: key("desde", Timestamp),
}).annotations({ identifier: "Entrega" })
export type BranchDelivery = typeof BranchDelivery.Type

/** Work handed over for a merge. Rules and screens use this, and so treat MRs and branches alike. */
export interface Delivery extends MergeRequestFacts {
  readonly kind: "MR" | "branch"
  /** An MR's URL, or a branch's name. */
  readonly id: string
  readonly label: string
  readonly url: string | null
  readonly state: MergeState | null
  readonly infrastructure: boolean
  readonly since: string
  readonly error: SourceError | null
}

const ofMergeRequest = (mr: MergeRequest): Delivery => ({
  ...mr,
  kind: "MR",
  id: mr.url,
  label: mergeRequestLabel(mr),
  since: mr.since ?? mr.addedAt,
})

const ofBranch = ({ branch, base, head, state, since }: BranchDelivery): Delivery => ({
  ...unknownFacts,
  kind: "branch",
  id: branch,
  label: branch,
  url: null,
  state,
  head,
  sourceBranch: branch,
  targetBranch: base,
  infrastructure: false,
  since,
  error: null,
})

export const deliveriesOf = (story: {
  readonly mergeRequests: ReadonlyArray<MergeRequest>
  readonly branches: ReadonlyArray<BranchDelivery>
}): ReadonlyArray<Delivery> => [...story.mergeRequests.map(ofMergeRequest), ...story.branches.map(ofBranch)]

/** Nothing more will happen to it. An unknown state never counts. */
export const isFinished = ({ state }: Pick<Delivery, "state">): boolean => state === "mesclada" || state === "fechada"

/** Something was merged, and nothing else is still open. */
export const areMerged = (deliveries: ReadonlyArray<Pick<Delivery, "state">>): boolean =>
  deliveries.some(({ state }) => state === "mesclada") && deliveries.every(isFinished)
