import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { Forge } from "../../../adapters/forge/forge.ts"
import { compareSpec } from "../../../controllers/specs/compare.ts"
import { key, NullableString } from "../../../domain/schema.ts"
import { asProblem } from "../../../domain/sources/source-failure.ts"
import { Comparison, whyNotApproved } from "../../../domain/specs/spec.ts"
import { formatQuery } from "../../../domain/waves/refs.ts"
import { Database, read } from "../../../store/db/database.ts"
import { Suspensions } from "../../../store/sources/suspensions.ts"
import { requireSpec } from "../../../store/specs/registration.ts"
import { findStory } from "../../../store/waves/stories.ts"
import { command } from "../../kit/command.ts"
import { type Doc, toned } from "../../kit/doc.ts"
import { argument } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const Result = Schema.Struct({
  story: key("us", Schema.String),
  folder: key("caminho", Schema.String),
  mergeRequestUrl: key("mr_url", Schema.String),
  approved: key("aprovada", Schema.Boolean),
  canMerge: key("pode_mesclar", Schema.Boolean),
  /** Why it is not approved. */
  reason: key("motivo", NullableString),
  comparison: key("conferencia", Schema.NullOr(Comparison)),
})

const pathsView = (heading: string, paths: ReadonlyArray<string>): Doc =>
  paths.length === 0 ? [] : [heading, ...paths.map((path) => ["  ", path])]

const view = ({ story, canMerge, reason, comparison }: typeof Result.Type): Doc => [
  [
    toned("bold", story),
    ": ",
    canMerge
      ? toned("green", "pode mesclar; a spec é a que foi aprovada")
      : toned("yellow", "não pode mesclar; ", reason ?? "a spec mudou depois da aprovação"),
  ],
  comparison && toned("dim", "aprovada em ", comparison.approvedSha, "; a MR está em ", comparison.headSha),
  ...pathsView("mudou na pasta:", comparison?.changedInside ?? []),
  ...pathsView("mudou fora da pasta, o que não impede o merge:", comparison?.changedOutside ?? []),
  comparison?.outsideError && ["não foi possível ver o que mudou fora da pasta: ", comparison.outsideError],
]

export const check = command({
  summary: "Diz se a MR da spec ainda traz o que foi aprovado.",
  details:
    "Compara a pasta no commit aprovado e no head da MR; só o decisoes.md pode mudar. Sai com 0 mesmo quando não pode mesclar: leia `pode_mesclar`.",
  example: "orq spec conferir TG-215",
  input: { ref: argument("ref", Value.storyRef, "a US") },
  services: Layer.mergeAll(Database.Default, Forge.Default, Suspensions.Default),
  run: ({ ref }, { print }) =>
    Effect.gen(function* () {
      const spec = yield* read(Effect.flatMap(findStory(ref), requireSpec))
      const comparison = spec.approvedSha === null ? null : yield* compareSpec(spec, spec.approvedSha, { force: true })
      const verdict = {
        approved: comparison !== null,
        canMerge: comparison?.canMerge === true,
        reason: comparison ? null : whyNotApproved(spec),
      }
      yield* print(Result, { ...spec, ...verdict, story: formatQuery(ref), comparison }, view)
    }).pipe(Effect.catchTag("SourceFailure", asProblem("forja_indisponivel"))),
})
