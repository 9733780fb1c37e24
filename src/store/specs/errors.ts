import * as Effect from "effect/Effect"
import type * as Schema from "effect/Schema"
import { NullableString } from "../../domain/schema.ts"
import { sourceErrorOf } from "../../domain/sources/observation.ts"
import type { SpecError } from "../../domain/specs/spec.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import { execute, type Fragment, fragment, now, type Query } from "../db/query.ts"
import { storedMessage } from "../sources/cache.ts"

export const errorColumns = fragment`erro_codigo AS errorCode, erro_mensagem AS errorMessage, erro_em AS errorAt`

export const errorFields = { errorCode: NullableString, errorMessage: NullableString, errorAt: NullableString }

export const storedError = (row: Schema.Struct.Type<typeof errorFields> | undefined): SpecError | null => {
  if (!row?.errorCode) return null
  const { errorCode: code } = row
  const error = sourceErrorOf({ code, message: row.errorMessage ?? "", at: row.errorAt ?? "" })
  return code === "pasta_da_spec_ausente" ? { ...error, code, class: "nao_encontrado" } : error
}

export type SpecFailure = Pick<SpecError, "code" | "message">

/** The last good result stays, beside the failure. */
export type StoreFailure = (story: StoryRef, failure: SpecFailure) => Query<void>

const storeFailureIn =
  (table: Fragment): StoreFailure =>
  ({ project, ref }, { code, message }) =>
    Effect.flatMap(
      now,
      (at) => execute`
        INSERT INTO ${table} (projeto, ref, consultado_em, erro_codigo, erro_mensagem, erro_em)
        VALUES (${project}, ${ref}, ${at}, ${code}, ${storedMessage(message)}, ${at})
        ON CONFLICT (projeto, ref) DO UPDATE SET consultado_em = excluded.consultado_em,
          erro_codigo = excluded.erro_codigo, erro_mensagem = excluded.erro_mensagem, erro_em = excluded.erro_em`,
    )

export const storeComparisonFailure = storeFailureIn(fragment`spec_conferencia`)

export const storeReadingFailure = storeFailureIn(fragment`spec_leitura`)
