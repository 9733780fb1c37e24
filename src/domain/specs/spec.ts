import * as Schema from "effect/Schema"
import type { MergeState } from "../deliveries/merge-request.ts"
import { key, NullableString, Strings } from "../schema.ts"
import { SourceError } from "../sources/observation.ts"
import { FailureCode } from "../sources/source-failure.ts"
import { NullableTimestamp, Timestamp } from "../time.ts"

export const SpecState = Schema.Literal("registrada", "em_validacao", "aprovada", "mudou", "mesclada")
export type SpecState = typeof SpecState.Type

/** The spec's folder at the approved commit, against the same folder at its MR's head. */
export const Comparison = Schema.Struct({
  approvedSha: key("sha_aprovado", Schema.String),
  headSha: key("sha_cabeca", Schema.String),
  canMerge: key("pode_mesclar", Schema.Boolean),
  /** Relative to the folder. */
  changedInside: key("mudou_na_pasta", Strings),
  /** Relative to the repository. They do not decide anything. */
  changedOutside: key("fora_da_pasta", Strings),
  outsideError: key("fora_da_pasta_erro", NullableString),
}).annotations({ identifier: "Conferencia" })
export type Comparison = typeof Comparison.Type

export const SpecError = Schema.Struct({
  ...SourceError.fields,
  code: key("codigo", Schema.Literal(...FailureCode.literals, "pasta_da_spec_ausente")),
}).annotations({ identifier: "ErroDeSpec" })
export type SpecError = typeof SpecError.Type

/** A folder of a repository that says what a story is to do, delivered by an MR of its own. */
export const Spec = Schema.Struct({
  folder: key("caminho", Schema.String),
  mergeRequestUrl: key("mr_url", Schema.String),
  state: key("estado", SpecState),
  registeredAt: key("registrada_em", Timestamp),
  /** When it was registered, or last replaced. */
  updatedAt: key("atualizada_em", Timestamp),
  version: key("versao", Schema.Int),
  /** The id of its latest `validacao`. */
  validation: key("validacao", NullableString),
  validationSha: key("sha_validacao", NullableString),
  approvedSha: key("sha_aprovado", NullableString),
  headSha: key("sha_cabeca", NullableString),
  comparison: key("conferencia", Schema.NullOr(Comparison)),
  comparedAt: key("conferida_em", NullableTimestamp),
  comparisonError: key("conferencia_erro", Schema.NullOr(SpecError)),
}).annotations({ identifier: "Spec" })
export type Spec = typeof Spec.Type

export type Registration = Pick<Spec, "folder" | "mergeRequestUrl" | "registeredAt" | "updatedAt" | "version">

export interface Validation {
  readonly id: string
  readonly sha: string | null
  readonly unanswered: boolean
  readonly optionId: number | null
}

export interface SpecFacts {
  readonly mergeState: MergeState | null
  readonly validation: Validation | undefined
  /** The last good one, which may be of an earlier approval. */
  readonly comparison: Comparison | undefined
  readonly comparedAt: string | null
  readonly comparisonError: SpecError | null
}

const approvingOption = 1

export const underived = {
  validation: null,
  validationSha: null,
  approvedSha: null,
  headSha: null,
  comparison: null,
  comparedAt: null,
  comparisonError: null,
} as const

export const deriveSpec = (registration: Registration, { mergeState, validation, ...stored }: SpecFacts): Spec => {
  const approvedSha = (validation?.optionId === approvingOption && validation.sha) || null
  const comparison = stored.comparison?.approvedSha === approvedSha ? stored.comparison : null
  const stateOf = (): SpecState => {
    if (mergeState === "mesclada") return "mesclada"
    if (validation?.unanswered) return "em_validacao"
    if (approvedSha === null) return "registrada"
    return comparison?.canMerge === false ? "mudou" : "aprovada"
  }
  return {
    ...registration,
    state: stateOf(),
    validation: validation?.id ?? null,
    validationSha: validation?.sha ?? null,
    approvedSha,
    headSha: comparison?.headSha ?? null,
    comparison,
    comparedAt: comparison && stored.comparedAt,
    comparisonError: approvedSha === null ? null : stored.comparisonError,
  }
}

/** Why a spec has no approved commit. */
export const whyNotApproved = ({ state, validation }: Spec): string => {
  if (validation === null) return "a spec ainda não foi posta em validação"
  return state === "em_validacao"
    ? `a validação ${validation} ainda não foi respondida`
    : `a validação ${validation} não aprovou a spec`
}
