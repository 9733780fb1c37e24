import * as Effect from "effect/Effect"
import { droppedEvidence, storyBudgetSpent } from "../../../domain/motor/decide.ts"
import type { StoredFacts } from "../../../domain/motor/facts.ts"
import { amended, forPerson, Outage, storyFailure } from "../../../domain/motor/failures.ts"
import { answerInFull } from "../../../domain/motor/questions.ts"
import type { Parent } from "../../../domain/motor/stack.ts"
import { type NextTurn, nextTurn, roundsSpent } from "../../../domain/motor/turn.ts"
import { plural } from "../../../domain/text.ts"
import { write } from "../../../store/db/database.ts"
import { chargeAttempt, clearAttempts } from "../../../store/motor/attempts.ts"
import { addCause, dropOpenCauses } from "../../../store/motor/turns.ts"
import { findQuestion, withWholeText } from "../../../store/questions/questions.ts"
import type { Task } from "../services.ts"
import { failureOnBase } from "./checks.ts"
import { type Context, writeProgress } from "./context.ts"

/** Asks a person once the agent's rounds are spent. If `verificar` fails on the base too, the motor pauses instead. */
export const askAboutRounds = (context: Context, { kind, causes }: NextTurn): Task<never> =>
  Effect.gen(function* () {
    const { story, checkout, turns } = context
    const onBase = kind === "verificar" ? yield* failureOnBase(context) : undefined
    // These checks cost nothing to run again, and the person may fix the cause by hand.
    yield* writeProgress(dropOpenCauses(story, ["verificar", "hook"]))
    if (onBase) {
      const message = `${checkout.remote}/${checkout.base} já falha sem mudança nenhuma, e ${story.key} não a consertou: ${onBase}`
      return yield* new Outage({ reason: "base_vermelha", message })
    }
    const summary = causes.at(-1)?.summary
    const spent = plural(roundsSpent(turns, kind), "rodada")
    return yield* forPerson(kind === "verificar" ? "verificar_falhou" : "rodadas", `${summary} (depois de ${spent})`)
  })

export const askAboutBudget = (context: Context): Task<never> => {
  const { message, recovery } = storyBudgetSpent(context, context.project)
  return storyFailure("orcamento", `${message}; ${recovery}`)
}

/** The answer goes to the agent, with the news that the dependency's code will not reach the base. */
export const askAboutParent = ({ story }: StoredFacts, parent: Parent): Task<never> => {
  const { key, delivery } = parent
  const summary = `${key}, da qual ela depende, foi descartada sem merge (${delivery.id})`
  const text = `${summary}. O código dessa dependência não vai para a base por ela.`
  const failure = forPerson(
    "dependencia_descartada",
    `${summary}. Diga como seguir, ou cancele-a com \`orq us cancelar ${story.key}\``,
  )
  const cause = addCause(story, { kind: "pedido", evidence: droppedEvidence(parent), summary, text })
  return Effect.zipRight(
    writeProgress(Effect.zipRight(cause, chargeAttempt(story, failure))),
    amended(failure, { charged: true }),
  )
}

/** Keeps a person's answer for the next turn, and starts the count of attempts again. */
export const hearAnswer = ({ story, attempts, causes }: StoredFacts): Task<void> =>
  write(
    Effect.gen(function* () {
      if (attempts === undefined) return
      const question = yield* withWholeText(yield* findQuestion(story, attempts.question))
      const { id, text } = question
      yield* addCause(story, {
        kind: nextTurn(causes) ? "pedido" : "resposta",
        evidence: `resposta ${id}`,
        summary: `${id} foi respondida`,
        text: `${text}\n\nResposta: ${answerInFull(question) || "(nenhuma; a pessoa mandou seguir)"}`,
      })
      yield* clearAttempts(story, undefined)
    }),
  )
