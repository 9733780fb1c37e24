import * as Schema from "effect/Schema"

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

/** What a forge says about an MR. A null means that this call could not tell. */
export interface ObservedMergeRequest {
  readonly state: MergeState
  readonly webUrl: string
  readonly title: string
  readonly head: string | null
  readonly sourceBranch: string
  readonly targetBranch: string
  readonly pipeline: Pipeline | null
  readonly approval: Approval | null
  readonly conflict: boolean | null
}

export const isInfrastructure = (projectPath: string): boolean => projectPath.toLowerCase().startsWith("basis/iac/")

/** `!32` on GitLab, `skills#29` on GitHub. */
export const mergeRequestLabel = (mr: Pick<MergeRequestRef, "url" | "path" | "number">): string =>
  mr.url.includes("/-/merge_requests/") ? `!${mr.number}` : `${mr.path.split("/").at(-1)}#${mr.number}`
