import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { key, NullableString, orNull } from "../schema.ts"

export const MergeState = Schema.Literal("draft", "aberta", "pronta", "mesclada", "fechada")
export type MergeState = typeof MergeState.Type

export const Pipeline = Schema.Literal("sucesso", "falhou", "rodando", "pendente", "sem")
export type Pipeline = typeof Pipeline.Type

export const Approval = Schema.Literal("aprovada", "pendente", "nao_exigida")
export type Approval = typeof Approval.Type

export type ForgeTool = "glab" | "gh"

export interface ForgeProject {
  readonly tool: ForgeTool
  /** With its port, if it has one. */
  readonly host: string
  readonly path: string
}

export interface MergeRequestRef extends ForgeProject {
  /** Normalised: the MR's identity everywhere in orq. */
  readonly url: string
  readonly number: number
}

/** What a forge tells about an MR, besides its state. The cache, the snapshot and `Delivery` all derive from this. */
export const MergeRequestFacts = Schema.Struct({
  title: key("titulo", NullableString),
  pipeline: orNull(Pipeline),
  approval: key("aprovacao", orNull(Approval)),
  changesRequested: key("mudancas_pedidas", Schema.NullOr(Schema.Boolean)),
  /** The forge holds an approval of this very head. */
  headApproved: key("head_aprovado", Schema.NullOr(Schema.Boolean)),
  conflict: key("conflito", Schema.NullOr(Schema.Boolean)),
  head: NullableString,
  sourceBranch: key("branch_origem", NullableString),
  targetBranch: key("branch_destino", NullableString),
  /** What the merge left at the tip of the target: a merge commit, or a squash. */
  mergeCommit: key("commit_de_merge", NullableString),
  /** A fingerprint that changes when a pipeline fails anew, or a comment or a review arrives. */
  activity: key("atividade", NullableString),
})
export type MergeRequestFacts = typeof MergeRequestFacts.Type

/** The `activity` of an MR with no failed pipeline, comment or review, which is therefore not worth a closer look. */
export const noActivity = ""

export const unknownFacts: MergeRequestFacts = Record.map(MergeRequestFacts.fields, () => null)

/** One answer of a forge. A null means that this call could not tell. */
export interface ObservedMergeRequest extends MergeRequestFacts {
  readonly state: MergeState
  readonly webUrl: string
  readonly title: string
  readonly sourceBranch: string
  readonly targetBranch: string
}

export const isInfrastructure = (projectPath: string): boolean => projectPath.toLowerCase().startsWith("basis/iac/")
