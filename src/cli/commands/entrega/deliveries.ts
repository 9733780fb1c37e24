import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { deliveryConditions, finishIfMerged, openBranches } from "../../../controllers/motor/delivery-observer.ts"
import { registerPushedBranch } from "../../../controllers/motor/pushed-branch.ts"
import { controllerServices } from "../../../controllers/services.ts"
import { problem } from "../../../domain/errors.ts"
import { key } from "../../../domain/schema.ts"
import { Story } from "../../../domain/waves/story.ts"
import { dropConditions } from "../../../store/attention/conditions.ts"
import { Database, write } from "../../../store/db/database.ts"
import { finishBranchDelivery } from "../../../store/deliveries/branch-deliveries.ts"
import { findStory, getStory } from "../../../store/waves/stories.ts"
import { type Command, command, type Description } from "../../kit/command.ts"
import { type Doc, toned } from "../../kit/doc.ts"
import { argument } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const Result = Schema.Struct({ changed: key("alterada", Schema.Boolean), story: key("us", Story) })

const view = ({ changed, story }: typeof Result.Type): Doc =>
  story.branches.map(({ branch, state }) => [
    toned("bold", story.key),
    " ",
    branch,
    ` ${state}`,
    !changed && toned("dim", " (sem mudança)"),
  ])

const finishing = (state: "mesclada" | "fechada", description: Description): Command =>
  command({
    ...description,
    input: { ref: argument("ref", Value.storyRef, "a US") },
    services: Database.Default,
    run: ({ ref }, { print }) =>
      Effect.gen(function* () {
        const story = yield* findStory(ref)
        const latest = story.branches.at(-1)
        if (latest === undefined) {
          return yield* problem(
            "nao_encontrado",
            `${story.key} não tem uma entrega em branch`,
            "o estado de uma MR vem da forja",
          )
        }
        if (latest.state === "mesclada" && state === "fechada") {
          return yield* problem(
            "transicao_invalida",
            `${latest.branch} já foi mesclada`,
            "uma entrega mesclada fica mesclada",
          )
        }
        for (const delivery of new Set([...openBranches(story), latest]))
          yield* finishBranchDelivery(story, delivery, state, "pessoa")
        yield* dropConditions(deliveryConditions, [story.key])
        yield* finishIfMerged(story)
        return { changed: latest.state !== state, story: yield* getStory(story) }
      }).pipe(
        write,
        Effect.flatMap((result) => print(Result, result, view)),
      ),
  })

export const register = command({
  summary: "Registra a branch de uma US despachada como a sua entrega, num projeto sem MRs.",
  details: "A branch precisa estar no remoto. O merge dela leva à limpeza, como o de uma MR.",
  example: "orq entrega registrar loja/215",
  input: { ref: argument("ref", Value.storyRef, "a US") },
  services: controllerServices,
  run: ({ ref }, { print }) => Effect.flatMap(registerPushedBranch(ref), (result) => print(Result, result, view)),
})

export const confirm = finishing("mesclada", {
  summary: "Confirma que a branch entregue foi mesclada, quando o git não consegue provar.",
  details: "Libera as US que dependem dela e a limpeza, e não se desfaz.",
  example: "orq entrega confirmar loja/215",
})

export const close = finishing("fechada", {
  summary: "Registra que a branch entregue foi descartada, como uma MR fechada sem merge.",
  example: "orq entrega fechar loja/215",
})
