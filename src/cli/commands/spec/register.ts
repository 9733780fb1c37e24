import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { key } from "../../../domain/schema.ts"
import { parseFolder } from "../../../domain/specs/folder.ts"
import { Spec, underived } from "../../../domain/specs/spec.ts"
import { plural } from "../../../domain/text.ts"
import { Database, write } from "../../../store/db/database.ts"
import { registerSpec } from "../../../store/specs/registration.ts"
import { findStory } from "../../../store/waves/stories.ts"
import { command } from "../../kit/command.ts"
import { type Doc, toned } from "../../kit/doc.ts"
import { argument, requiredFlag, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

/** A spec that was replaced has no state any more. */
const Replaced = Schema.Struct({ ...Spec.fields, state: key("estado", Schema.Literal("")) })

const Result = Schema.Struct({
  spec: Spec,
  linked: key("mr_ligada", Schema.Boolean),
  replaced: key("substituiu", Schema.Boolean),
  previous: key("anterior", Schema.NullOr(Replaced)),
  activeLinks: key("links_ativos", Schema.Int),
})

const view = ({ spec, linked, previous, activeLinks }: typeof Result.Type): Doc => [
  [previous ? `spec substituída (versão ${spec.version}): ` : "spec registrada: ", toned("bold", spec.folder)],
  [linked ? "MR ligada: " : "MR: ", spec.mergeRequestUrl],
  previous && toned("dim", "as validações de ", previous.folder, " deixam de valer"),
  activeLinks > 0 && toned("yellow", `a spec nova aparece em ${plural(activeLinks, "link público", "links públicos")}`),
]

export const register = command({
  summary: "Registra a pasta e a MR da spec de uma US.",
  details:
    "A MR é ligada à US e conta para encerrar a onda, mas nunca como a entrega dela. Peça a aprovação com `orq pend add <ref> --tipo validacao`.",
  example:
    "orq spec registrar TG-215 --caminho docs/specs/frete/TG-215 --mr https://gitlab.example.com/loja/api/-/merge_requests/40",
  input: {
    ref: argument("ref", Value.storyRef, "a US"),
    folder: requiredFlag(
      "caminho",
      { placeholder: "<pasta>", parse: parseFolder },
      "a pasta, a partir da raiz do repositório",
    ),
    mergeRequest: requiredFlag("mr", Value.mergeRequestUrl, "a MR que entrega a spec"),
    replace: toggle("substituir", "troca a spec já registrada, e anula as validações dela"),
  },
  services: Database.Default,
  run: ({ ref, ...request }, { print }) =>
    Effect.gen(function* () {
      const { previous, ...result } = yield* write(
        Effect.flatMap(findStory(ref), (story) => registerSpec(story, request)),
      )
      const replaced = previous && { ...previous, ...underived, state: "" as const }
      yield* print(Result, { ...result, replaced: previous !== null, previous: replaced }, view)
    }),
})
