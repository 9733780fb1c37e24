import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Dispatch } from "../../../controllers/dispatch/dispatch.ts"
import { Resumption } from "../../../controllers/dispatch/resume.ts"
import { problem } from "../../../domain/errors.ts"
import { Role } from "../../../domain/waves/story.ts"
import { dispatchStory, resumeStories } from "../../../operations/dispatch-story.ts"
import { command } from "../../kit/command.ts"
import { type Doc, table, toned } from "../../kit/doc.ts"
import { flag, optionalArgument, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { warnIfNobodyDelivers } from "./undelivered.ts"

const headline = ({ started, story, agent, agentStatus, paneId, queued }: Dispatch): Doc => [
  [toned("bold", story.key), started ? " despachada para " : " está com ", agent, " em ", paneId],
  agentStatus === "blocked" && `O agente espera uma resposta antes de começar: orq focar ${paneId}`,
  queued && ["A instrução está na fila; ", queued],
]

const view = (dispatched: Dispatch): Doc => {
  const { worktree, branch, tmpdir, brief } = dispatched
  return [...headline(dispatched), table(undefined, Object.entries({ worktree, branch, TMPDIR: tmpdir, brief }), "  ")]
}

const resumptionView = ({ dispatched, skipped, failures }: Resumption): Doc => [
  dispatched.length + skipped.length + failures.length === 0 && toned("dim", "nenhuma US perdeu o agente"),
  ...dispatched.flatMap(headline),
  ...skipped.map((story) => [toned("bold", story), " não foi despachada pelo orq: reabra o agente dela à mão"]),
  ...failures.map(({ story, cause }) => [toned("bold", story), toned("red", " falhou: "), cause]),
]

export const dispatch = command({
  summary: "Prepara o worktree de uma US e abre uma aba do Herdr com um agente trabalhando nela, ou revisando-a.",
  details: "Pode ser repetido: continua de onde parou, e não abre um segundo agente para o mesmo papel.",
  example: "orq us despachar --proxima",
  input: {
    ref: optionalArgument("ref", Value.storyRef, "a US"),
    next: toggle("proxima", "a próxima US liberada"),
    resume: toggle("retomar", "todas as US cujo agente morreu, como depois de reiniciar o Herdr"),
    wave: flag("onda", Value.positive, "a onda de --proxima ou de --retomar (padrão: as do coordenador)"),
    kind: flag("agente", Value.oneOf(["claude", "codex"]), "o agente (padrão: o do projeto, ou claude)"),
    role: flag("papel", Value.oneOf(Role.literals), "revisao abre um revisor; o outro papel devolve a US a quem a fez"),
    instructions: flag("instrucoes", Value.nonBlankText, "o que mais o agente deve saber; até 64 KiB"),
  },
  services: Layer.empty,
  run: ({ ref, next, resume, wave, ...options }, output) =>
    Effect.gen(function* () {
      if ([ref !== undefined, next, resume].filter(Boolean).length !== 1)
        return yield* problem("uso", "informe uma US, --proxima ou --retomar, e só um dos três")
      if (ref && wave) return yield* problem("uso", "--onda só vale com --proxima ou --retomar")
      if (!ref && options.role === "revisao") return yield* problem("uso", "--papel revisao precisa de uma US")
      if (resume && options.role) return yield* problem("uso", "--retomar mantém o papel de cada agente")

      if (resume) {
        const resumption = yield* resumeStories(wave, options)
        yield* output.print(Resumption, resumption, resumptionView)
        const failed = resumption.failures.map(({ story }) => story)
        if (failed.length > 0) yield* problem("despacho_falhou", `não foi possível retomar ${failed.join(", ")}`)
        return
      }
      const dispatched = yield* dispatchStory(ref ? { story: ref } : { nextIn: wave }, options)
      yield* output.print(Dispatch, dispatched, view)
      if (dispatched.queued) yield* warnIfNobodyDelivers(output)
    }),
})
