import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { MergeState } from "../../domain/deliveries/merge-request.ts"
import { questionId } from "../../domain/questions/question.ts"
import { Flag, maybe, NullableInt, NullableString, orNull, Strings } from "../../domain/schema.ts"
import { type Comparison, deriveSpec, type Spec } from "../../domain/specs/spec.ts"
import { storyKey } from "../../domain/waves/refs.ts"
import { type Fragment, fragment, type Query, select } from "../db/query.ts"
import { errorColumns, errorFields, storedError } from "./errors.ts"

/** True for a row of `mr` that is, or ever was, its story's spec's. Only the diary remembers a replaced one. */
export const isOfSpec: Fragment = fragment`EXISTS (
  SELECT 1 FROM spec WHERE spec.projeto = mr.projeto AND spec.ref = mr.ref AND (
    spec.mr_url = mr.url COLLATE NOCASE OR EXISTS (
      SELECT 1 FROM evento WHERE evento.projeto = mr.projeto AND evento.ref = mr.ref AND tipo = 'spec.registrar'
        AND mr.url COLLATE NOCASE IN (detalhe ->> 'mr_url', detalhe ->> '$.anterior.mr_url'))))`

/**
 * True for a row of `pendencia`, aliased `validation`, that asks about the row of `spec` as it is now registered.
 * Times are in whole seconds, so the diary tells what came first within one.
 */
export const isItsValidation: Fragment = fragment`
  validation.projeto = spec.projeto AND validation.ref = spec.ref AND validation.tipo = 'validacao'
  AND validation.aberta_em >= spec.atualizada_em AND NOT EXISTS (
    SELECT 1 FROM evento WHERE evento.projeto = spec.projeto AND evento.ref = spec.ref AND evento.tipo = 'pend.add'
      AND evento.detalhe ->> 'id' = 'TG-' || spec.ref || '#P' || validation.numero
      AND evento.id < (
        SELECT max(id) FROM evento WHERE projeto = spec.projeto AND ref = spec.ref AND tipo = 'spec.registrar'))`

/** The Go orq leaves out, or writes as null, what is empty. */
const StoredComparison = Schema.parseJson(
  Schema.Struct({
    sha_aprovado: Schema.String,
    sha_cabeca: Schema.String,
    pode_mesclar: Schema.Boolean,
    mudou_na_pasta: maybe(Strings),
    fora_da_pasta: maybe(Strings),
    fora_da_pasta_erro: maybe(Schema.String),
  }),
)

const comparisonIn = (json: string | null): Comparison | undefined => {
  const stored = Option.getOrUndefined(Schema.decodeUnknownOption(StoredComparison)(json))
  return (
    stored && {
      approvedSha: stored.sha_aprovado,
      headSha: stored.sha_cabeca,
      canMerge: stored.pode_mesclar,
      changedInside: stored.mudou_na_pasta ?? [],
      changedOutside: stored.fora_da_pasta ?? [],
      outsideError: stored.fora_da_pasta_erro || null,
    }
  )
}

const Row = Schema.Struct({
  project: Schema.String,
  ref: Schema.Number,
  folder: Schema.String,
  mergeRequestUrl: Schema.String,
  registeredAt: Schema.String,
  updatedAt: Schema.String,
  version: Schema.Number,
  mergeState: orNull(MergeState),
  number: NullableInt,
  sha: NullableString,
  unanswered: Flag,
  optionId: NullableInt,
  json: NullableString,
  comparedAt: NullableString,
  ...errorFields,
})

/** By story key, the specs of the stories that match a condition on `us`. */
export const specsWhere = (condition: Fragment): Query<ReadonlyMap<string, Spec>> =>
  Effect.map(
    select(Row)`
      SELECT us.projeto AS project, us.ref, caminho AS folder, mr_url AS mergeRequestUrl, registrada_em AS registeredAt,
        atualizada_em AS updatedAt, versao AS version,
        (SELECT estado FROM mr WHERE projeto = us.projeto AND ref = us.ref AND url = mr_url COLLATE NOCASE) AS mergeState,
        numero AS number, sha_validacao AS sha, aberta IS 1 AND respondida_em IS NULL AS unanswered,
        resposta_opcao AS optionId, valor AS json, valor_em AS comparedAt, ${errorColumns}
      FROM us CROSS JOIN spec USING (projeto, ref) LEFT JOIN spec_conferencia USING (projeto, ref)
        LEFT JOIN pendencia ON pendencia.id = (
          SELECT id FROM pendencia validation WHERE ${isItsValidation} ORDER BY numero DESC LIMIT 1)
      WHERE ${condition}`,
    (rows) =>
      new Map(
        rows.map((row) => {
          const { folder, mergeRequestUrl, registeredAt, updatedAt, version, number, sha, unanswered, optionId } = row
          const spec = deriveSpec(
            { folder, mergeRequestUrl, registeredAt, updatedAt, version },
            {
              mergeState: row.mergeState,
              validation: number === null ? undefined : { id: questionId(row, number), sha, unanswered, optionId },
              comparison: comparisonIn(row.json),
              comparedAt: row.comparedAt,
              comparisonError: storedError(row),
            },
          )
          return [storyKey(row), spec]
        }),
      ),
  )
