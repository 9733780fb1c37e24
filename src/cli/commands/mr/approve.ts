import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { askForge } from "../../../controllers/cleanup/deliveries.ts"
import { type Cleaning, cleanupServices } from "../../../controllers/cleanup/services.ts"
import { parseAs, Sha } from "../../../domain/cleanup/resources.ts"
import type { MergeRequestRef } from "../../../domain/deliveries/merge-request.ts"
import { type OrqError, problem } from "../../../domain/errors.ts"
import { key } from "../../../domain/schema.ts"
import { asProblem } from "../../../domain/sources/source-failure.ts"
import { dropCleanupCondition } from "../../../store/cleanup/cleanup.ts"
import { recordResources } from "../../../store/cleanup/resources.ts"
import { read } from "../../../store/db/database.ts"
import { linkMergeRequest } from "../../../store/deliveries/merge-requests.ts"
import { record } from "../../../store/waves/journal.ts"
import { findStory, getStory } from "../../../store/waves/stories.ts"
import { command } from "../../kit/command.ts"
import { toned } from "../../kit/doc.ts"
import { argument, flag } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const Approved = Schema.Struct({
  story: key("us", Schema.String),
  url: Schema.String,
  sha: Schema.String,
  file: key("arquivo", Schema.String),
})

const presentHead = (mr: MergeRequestRef): Cleaning<string, OrqError> =>
  askForge(mr, "command").pipe(
    Effect.catchTag("SourceFailure", asProblem("mr_nao_conferida")),
    Effect.flatMap(({ head }) =>
      head ? Effect.succeed(head) : problem("mr_nao_conferida", `a forja não deu o head de ${mr.url}`, "passe --sha"),
    ),
  )

export const approve = command({
  summary: "Grava o head aprovado de uma MR, sem o qual a limpeza não começa.",
  details: "Liga a MR à US, se preciso. Nada é enviado à forja.",
  example: "orq mr aprovar TG-215 https://gitlab.example.com/loja/api/-/merge_requests/41",
  input: {
    ref: argument("ref", Value.storyRef, "a US"),
    mr: argument("url", Value.mergeRequestUrl, "URL da MR no GitLab ou do PR no GitHub"),
    given: flag(
      "sha",
      { placeholder: "<sha>", parse: parseAs(Sha) },
      "o commit revisado; sem ele, o head atual na forja",
    ),
  },
  services: cleanupServices,
  run: ({ ref, mr, given }, { print }) =>
    Effect.gen(function* () {
      const story = yield* read(findStory(ref))
      const { url } = mr
      const sha = given ?? (yield* presentHead(mr))
      const alongside = Effect.all([
        Effect.flatMap(getStory(story), (current) => linkMergeRequest(current, mr)),
        record("mr.aprovar", story, { url, sha }),
        dropCleanupCondition(story),
      ])
      const { file } = yield* recordResources(story, { approved: { [url]: sha } }, alongside)
      yield* print(Approved, { story: story.key, url, sha, file }, () => [
        ["aprovado ", toned("bold", sha), " em ", url],
      ])
    }),
})
