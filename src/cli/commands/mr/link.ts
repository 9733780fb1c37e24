import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { MergeRequest } from "../../../domain/deliveries/delivery.ts"
import { problem } from "../../../domain/errors.ts"
import { key } from "../../../domain/schema.ts"
import { parseLine } from "../../../domain/text.ts"
import { Database, write } from "../../../store/db/database.ts"
import { linkMergeRequest, setPrecondition, unlinkMergeRequest } from "../../../store/deliveries/merge-requests.ts"
import { findStory } from "../../../store/waves/stories.ts"
import { command } from "../../kit/command.ts"
import { argument, flag, optionalArgument, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const input = {
  ref: argument("ref", Value.storyRef, "a US"),
  mr: argument("url", Value.mergeRequestUrl, "URL da MR no GitLab ou do PR no GitHub"),
}

const Linked = Schema.Struct({ created: key("criada", Schema.Boolean), mergeRequest: key("mr", MergeRequest) })

const preconditionText: Value.Value<string> = {
  ...Value.text,
  parse: (typed) => parseLine(typed.replace(/\s+/g, " "), 300),
}
const preconditionHelp = "o que precisa acontecer antes do merge, enquanto ela for draft"

export const add = command({
  summary: "Liga uma MR a uma US.",
  example: "orq mr add TG-215 https://gitlab.example.com/loja/api/-/merge_requests/41",
  input: { ...input, precondition: flag("precondicao", preconditionText, preconditionHelp) },
  services: Database.Default,
  run: ({ ref, mr, precondition }, { print }) =>
    Effect.gen(function* () {
      const story = yield* findStory(ref)
      const linked = yield* linkMergeRequest(story, mr)
      if (precondition === undefined) return linked
      return { ...linked, mergeRequest: yield* setPrecondition(story, linked.mergeRequest.url, precondition) }
    }).pipe(
      write,
      Effect.flatMap((linked) =>
        print(Linked, linked, ({ created }) => [[created ? "MR ligada: " : "a MR já estava ligada: ", mr.url]]),
      ),
    ),
})

export const setOrClearPrecondition = command({
  summary: "Anota o que falta para uma MR em draft poder ser mesclada.",
  details: "A anotação só aparece enquanto a MR é draft, e é apagada quando ela deixa de ser.",
  example: 'orq mr precondicao TG-215 https://gitlab.example.com/loja/api/-/merge_requests/41 "migração aplicada"',
  input: {
    ...input,
    precondition: optionalArgument("texto", preconditionText, preconditionHelp),
    clear: toggle("limpar", "apaga a precondição"),
  },
  services: Database.Default,
  run: ({ ref, mr, precondition = null, clear }, { print }) =>
    Effect.gen(function* () {
      if (clear === (precondition !== null)) return yield* problem("uso", "informe o texto ou --limpar, e só um deles")
      const link = yield* write(Effect.flatMap(findStory(ref), (story) => setPrecondition(story, mr.url, precondition)))
      yield* print(MergeRequest, link, () => [[link.url, ": ", precondition ?? "sem precondição"]])
    }),
})

export const remove = command({
  summary: "Desliga uma MR de uma US.",
  example: "orq mr rm TG-215 https://gitlab.example.com/loja/api/-/merge_requests/41",
  input,
  services: Database.Default,
  run: ({ ref, mr }, { print }) =>
    Effect.flatMap(write(Effect.flatMap(findStory(ref), (story) => unlinkMergeRequest(story, mr.url))), (removed) =>
      print(MergeRequest, removed, () => [["MR desligada: ", mr.url]]),
    ),
})
