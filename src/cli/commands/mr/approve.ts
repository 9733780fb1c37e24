import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { parseAs, Sha } from "../../../domain/cleanup/resources.ts"
import * as Operations from "../../../operations/approve.ts"
import { command } from "../../kit/command.ts"
import { toned } from "../../kit/doc.ts"
import { argument, flag, optionalArgument } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

export const approve = command({
  summary: "Grava o head aprovado de uma MR, sem o qual a limpeza não começa.",
  details: "Liga a MR à US, se preciso. Nada é enviado à forja.",
  example: "orq mr aprovar TG-215",
  input: {
    ref: argument("ref", Value.storyRef, "a US"),
    mr: optionalArgument(
      "url",
      Value.mergeRequestUrl,
      "URL da MR no GitLab ou do PR no GitHub (padrão: a única da US)",
    ),
    sha: flag(
      "sha",
      { placeholder: "<sha>", parse: parseAs(Sha) },
      "o commit revisado; sem ele, o head atual na forja",
    ),
  },
  services: Layer.empty,
  run: ({ ref, ...approval }, { print }) =>
    Effect.flatMap(Operations.approve(ref, approval), (approved) =>
      print(Operations.Approved, approved, ({ sha, url }) => [["aprovado ", toned("bold", sha), " em ", url]]),
    ),
})
