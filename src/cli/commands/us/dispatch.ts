import * as Effect from "effect/Effect"
import { Dispatch, dispatch } from "../../../controllers/dispatch/dispatch.ts"
import { motorServices } from "../../../controllers/motor/services.ts"
import { problem } from "../../../domain/errors.ts"
import { command } from "../../kit/command.ts"
import { type Doc, table, toned } from "../../kit/doc.ts"
import { flag, optionalArgument, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const view = ({ started, story, agent, agentStatus, paneId, worktree, branch, tmpdir, brief }: Dispatch): Doc => [
  [toned("bold", story.key), started ? " despachada para " : " já estava com ", agent, " em ", paneId],
  table(undefined, Object.entries({ worktree, branch, TMPDIR: tmpdir, brief }), "  "),
  ...(agentStatus === "blocked" ? [[`O agente espera uma resposta antes de começar: orq focar ${paneId}`]] : []),
]

export const dispatchStory = command({
  summary: "Prepara o worktree de uma US e abre uma aba do Herdr com um agente trabalhando nela.",
  details: "Pode ser repetido: continua de onde parou, e não abre um segundo agente.",
  example: "orq us despachar --proxima",
  input: {
    ref: optionalArgument("ref", Value.storyRef, "a US"),
    next: toggle("proxima", "a próxima US liberada"),
    wave: flag("onda", Value.positive, "a onda de --proxima (padrão: a única aberta do coordenador)"),
    kind: flag("agente", Value.oneOf(["claude", "codex"]), "o agente (padrão: o do projeto, ou claude)"),
  },
  services: motorServices,
  run: ({ ref, next, wave, kind }, { print }) =>
    Effect.gen(function* () {
      if (next === (ref !== undefined)) return yield* problem("uso", "informe uma US ou --proxima, e só um dos dois")
      if (ref && wave) return yield* problem("uso", "--onda só vale com --proxima")
      yield* print(Dispatch, yield* dispatch(ref ? { story: ref } : { nextIn: wave }, kind), view)
    }),
})
