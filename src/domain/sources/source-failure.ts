import * as Data from "effect/Data"
import * as Schema from "effect/Schema"
import { type ErrorCode, type OrqError, problem } from "../errors.ts"

/** What a failure means for whoever called, and so what happens next. */
export const FailureClass = Schema.Literal(
  "autenticacao",
  "limite_de_taxa",
  "indisponivel",
  "ferramenta_ausente",
  "nao_encontrado",
  "proibido",
)
export type FailureClass = typeof FailureClass.Type

/** The six values of the snapshot's `Erro.codigo`, which predate the classes. */
export const FailureCode = Schema.Literal(
  "binario_ausente",
  "autenticacao",
  "nao_encontrado",
  "tempo_esgotado",
  "falha_comando",
  "resposta_invalida",
)
export type FailureCode = typeof FailureCode.Type

/** An outside system did not give what was asked. Adapters classify it once; `message` keeps the tool's own words. */
export class SourceFailure extends Data.TaggedError("SourceFailure")<{
  readonly class: FailureClass
  readonly code: FailureCode
  readonly message: string
  /** When calls may resume, in epoch milliseconds, if that is known. */
  readonly retryAt?: number | undefined
  /** The source's own error code, such as Herdr's `pane_not_found`. */
  readonly reason?: string | undefined
}> {}

const codeOfClass: Record<FailureClass, FailureCode> = {
  autenticacao: "autenticacao",
  limite_de_taxa: "falha_comando",
  indisponivel: "falha_comando",
  ferramenta_ausente: "binario_ausente",
  nao_encontrado: "nao_encontrado",
  proibido: "falha_comando",
}

/** The class of a failure that was stored with only its code. */
export const classOfCode: Record<FailureCode, FailureClass> = {
  binario_ausente: "ferramenta_ausente",
  autenticacao: "autenticacao",
  nao_encontrado: "nao_encontrado",
  tempo_esgotado: "indisponivel",
  falha_comando: "indisponivel",
  resposta_invalida: "indisponivel",
}

export const failure = (
  kind: FailureClass,
  message: string,
  details: Partial<Pick<SourceFailure, "code" | "retryAt" | "reason">> = {},
): SourceFailure => new SourceFailure({ class: kind, code: codeOfClass[kind], message, ...details })

export const timedOut = (message: string): SourceFailure => failure("indisponivel", message, { code: "tempo_esgotado" })

export const unreadable = (message: string): SourceFailure =>
  failure("indisponivel", message, { code: "resposta_invalida" })

/** A systemic failure would strike any key; the others concern only the one that was asked for. */
export const isSystemic = (kind: FailureClass): boolean => kind !== "nao_encontrado" && kind !== "proibido"

/** Ends a command with `code` because a source failed. */
export const asProblem =
  (code: ErrorCode) =>
  (cause: SourceFailure): OrqError =>
    problem(code, `${cause.code}: ${cause.message}`)
