import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { MergeRequest } from "../../../domain/deliveries/delivery.ts"
import { key } from "../../../domain/schema.ts"
import { Database, write } from "../../../store/db/database.ts"
import { linkMergeRequest, unlinkMergeRequest } from "../../../store/deliveries/merge-requests.ts"
import { findStory } from "../../../store/waves/stories.ts"
import { command } from "../../kit/command.ts"
import { argument } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const input = {
  ref: argument("ref", Value.storyRef, "a US"),
  mr: argument("url", Value.mergeRequestUrl, "URL da MR no GitLab ou do PR no GitHub"),
}

const Linked = Schema.Struct({ created: key("criada", Schema.Boolean), mergeRequest: key("mr", MergeRequest) })

export const add = command({
  summary: "Liga uma MR a uma US.",
  example: "orq mr add TG-215 https://gitlab.example.com/loja/api/-/merge_requests/41",
  input,
  services: Database.Default,
  run: ({ ref, mr }, { print }) =>
    Effect.flatMap(write(Effect.flatMap(findStory(ref), (story) => linkMergeRequest(story, mr))), (linked) =>
      print(Linked, linked, ({ created }) => [[created ? "MR ligada: " : "a MR já estava ligada: ", mr.url]]),
    ),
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
