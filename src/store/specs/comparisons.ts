import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Comparison } from "../../domain/specs/spec.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import { execute, now, type Query } from "../db/query.ts"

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
