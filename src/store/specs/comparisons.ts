import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Comparison, type SpecError } from "../../domain/specs/spec.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import { execute, now, type Query } from "../db/query.ts"
import { storedMessage } from "../sources/cache.ts"

export const storeComparison = ({ project, ref }: StoryRef, comparison: Comparison): Query<void> => {
  const encoded = Schema.encodeSync(Comparison)(comparison)
  const json = JSON.stringify({ ...encoded, fora_da_pasta_erro: encoded.fora_da_pasta_erro ?? undefined })
  return Effect.flatMap(
    now,
    (at) => execute`
      INSERT OR REPLACE INTO spec_conferencia (projeto, ref, valor, valor_em, consultado_em)
      VALUES (${project}, ${ref}, ${json}, ${at}, ${at})`,
  )
}

/** The last good comparison stays, beside the failure. */
export const storeComparisonFailure = (
  { project, ref }: StoryRef,
  { code, message }: Pick<SpecError, "code" | "message">,
): Query<void> =>
  Effect.flatMap(
    now,
    (at) => execute`
      INSERT INTO spec_conferencia (projeto, ref, consultado_em, erro_codigo, erro_mensagem, erro_em)
      VALUES (${project}, ${ref}, ${at}, ${code}, ${storedMessage(message)}, ${at})
      ON CONFLICT (projeto, ref) DO UPDATE SET consultado_em = excluded.consultado_em,
        erro_codigo = excluded.erro_codigo, erro_mensagem = excluded.erro_mensagem, erro_em = excluded.erro_em`,
  )
