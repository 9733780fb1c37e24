import * as Effect from "effect/Effect"
import { parseMergeRequestUrl } from "../../../domain/deliveries/merge-request-url.ts"
import type { OrqError } from "../../../domain/errors.ts"
import { willTake } from "../../../domain/motor/state.ts"
import { localPerson } from "../../../domain/questions/answer.ts"
import { type Question, questionRef } from "../../../domain/questions/question.ts"
import { storyOfKey } from "../../../domain/waves/refs.ts"
import { answerQuestion, resolve } from "../../../operations/answer-question.ts"
import { cancel, undoCancel } from "../../../operations/cancel-story.ts"
import { sendMessage } from "../../../operations/messages.ts"
import { redoStory } from "../../../operations/redo-story.ts"
import { type Database, read } from "../../../store/db/database.ts"
import { readMotorView } from "../../../store/motor/view.ts"
import type { Request } from "../../../tui/request.ts"

/** Whoever asked with `orq pend add` waits for the question to be resolved; a file's coordinator resolves it later. */
const isResolvedByAnswering = ({ options, slug, state }: Question): boolean =>
  options.length === 0 && slug === null && state === "aberta"

/** Runs a request's operation, and says what came of it. Those that reach git, a forge or Herdr are loaded on first use. */
export const send = (request: Request, text: string): Effect.Effect<string, OrqError, Database> =>
  Effect.gen(function* () {
    if (request._tag === "Answer") {
      const { question, optionId } = request
      const ref = questionRef(question)
      yield* isResolvedByAnswering(question)
        ? resolve(ref, text)
        : answerQuestion(ref, { optionId, text, by: localPerson })
      return `${question.id} respondida`
    }
    if (request._tag === "Message") {
      const { id, coordinator } = yield* sendMessage(request.wave.id, text, localPerson)
      return `mensagem #${id} na fila para ${coordinator}`
    }
    const { key } = request.story
    const ref = storyOfKey(key)
    switch (request._tag) {
      case "Cancel": {
        const { story } = yield* cancel(ref, undefined)
        return `${key} cancelada${story.paneId ? `; o pane ${story.paneId} segue aberto` : ""}`
      }
      case "Restore":
        return yield* Effect.as(undoCancel(ref), `${key} voltou para a onda`)
      case "Redo": {
        const story = yield* redoStory(ref, text)
        const isTaken = willTake(yield* read(readMotorView([])), story)
        return `${key} terá outra rodada${isTaken ? "" : ` quando o motor rodar: orq motor run --issues ${key}`}`
      }
      case "Dispatch": {
        const { dispatchStory } = yield* Effect.promise(() => import("../../../operations/dispatch-story.ts"))
        const { started, agent, agentStatus, paneId } = yield* dispatchStory({ story: ref }, { role: request.role })
        const waiting = agentStatus === "blocked" ? "; ele espera uma resposta sua" : ""
        return `${key} ${started ? "despachada para" : "já estava com"} ${agent} em ${paneId}${waiting}`
      }
      case "Approve": {
        const { id, label, head } = request.mergeRequest
        const { approve } = yield* Effect.promise(() => import("../../../operations/approve.ts"))
        const { sha } = yield* approve(ref, { mr: yield* parseMergeRequestUrl(id), sha: head ?? undefined })
        return `${label} aprovada em ${sha.slice(0, 8)}`
      }
    }
  })
