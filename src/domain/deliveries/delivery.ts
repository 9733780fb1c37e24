import * as Schema from "effect/Schema"
import { memoized } from "../memoized.ts"
import { key, NullableString } from "../schema.ts"
import { freshness, SourceError } from "../sources/observation.ts"
import { NullableTimestamp, Timestamp } from "../time.ts"
import { MergeRequestFacts, MergeState, unknownFacts } from "./merge-request.ts"
import { type MergeRequestNamer, mergeRequestNamer } from "./merge-request-names.ts"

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
  /** When the pipeline and the approval were read, and why they last could not be. */
  healthAt: key("situacao_em", NullableTimestamp),
  healthError: key("situacao_erro", Schema.NullOr(SourceError)),
  /** What must happen before the draft can be merged. */
  precondition: key("precondicao", NullableString),
  /** It delivers, or once delivered, the story's spec instead of its work. */
  ofSpec: key("de_spec", Schema.Boolean),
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
  /** Null unless it is a draft. */
  readonly precondition: string | null
  readonly ofSpec: boolean
}

// A spread followed by more fields takes several times as long, and screens do this for every MR.
const ofMergeRequest = (mr: MergeRequest, label: string): Delivery =>
  Object.assign({}, mr, {
    kind: "MR" as const,
    id: mr.url,
    label,
    precondition: mr.state === "draft" ? mr.precondition : null,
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
  precondition: null,
  ofSpec: false,
})

interface Linked {
  readonly mergeRequests: ReadonlyArray<MergeRequest>
  readonly branches: ReadonlyArray<BranchDelivery>
}

const labelled = ({ mergeRequests, branches }: Linked, labelOf: MergeRequestNamer): ReadonlyArray<Delivery> => [
  ...mergeRequests.map((mr) => ofMergeRequest(mr, labelOf(mr))),
  ...branches.map(ofBranch),
]

/** Many rules ask about each story of one snapshot. */
const labelledAlone = memoized((story: Linked) => labelled(story, mergeRequestNamer(story.mergeRequests)))

/** Every MR and branch of a story, its spec's MRs included: what screens show, and what a wave waits for to close. */
export const linkedTo = (story: Linked, labelOf?: MergeRequestNamer): ReadonlyArray<Delivery> =>
  labelOf ? labelled(story, labelOf) : labelledAlone(story)

/** The story's work. A spec's MR is none: its merge releases no dependent, ends no wait and starts no cleanup. */
export const deliveriesOf = (story: Linked): ReadonlyArray<Delivery> => linkedTo(story).filter(({ ofSpec }) => !ofSpec)

/** Nothing more will happen to it. An unknown state never counts. */
export const isFinished = ({ state }: Pick<Delivery, "state">): boolean => state === "mesclada" || state === "fechada"

/** Something was merged, and nothing else is still open. */
export const areMerged = (deliveries: ReadonlyArray<Pick<Delivery, "state">>): boolean =>
  deliveries.some(({ state }) => state === "mesclada") && deliveries.every(isFinished)

/** There were deliveries, and each was closed without a merge. */
export const areClosed = (deliveries: ReadonlyArray<Pick<Delivery, "state">>): boolean =>
  deliveries.length > 0 && deliveries.every(({ state }) => state === "fechada")
