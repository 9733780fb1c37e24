import * as Effect from "effect/Effect"
import { isBriefWait } from "../../domain/attention/notice-step.ts"
import { type Controller, settled, type Target, waiting } from "../../reconcile/controller.ts"
import { findPrompt } from "../../store/attention/notices.ts"
import { Changes } from "../../store/db/changes.ts"
import { Database } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { Settings } from "../../system/settings.ts"
import type { MakeController } from "../services.ts"
import { dueAnswers } from "./answers.ts"
import { dueToCoordinators } from "./coordinator.ts"
import { dueToStoryAgents } from "./instructions.ts"
import { makeOutbox, type Prompt } from "./outbox.ts"

/** Each kind of prompt says what is due from the stored state alone, oldest first. No two may share a key. */
const duePromptsFor = ({ value, isOn }: Settings): Query<ReadonlyArray<Prompt>> => {
  const notices = isOn("ORQ_AVISOS", true) ? [dueToCoordinators(value("ORQ_WEB_URL")), dueAnswers] : []
  // Somebody asked for each instruction to be sent, so turning notices off does not stop them.
  return Effect.map(Effect.all([...notices, dueToStoryAgents]), (kinds) => kinds.flat())
}

const haveSameRecipients = (a: Prompt, b: Prompt): boolean => a.recipients.join() === b.recipients.join()

/** A prompt for the same agents that comes before this one and has not had its turn. */
const promptAhead = (prompt: Prompt, due: ReadonlyArray<Prompt>): Query<Prompt | undefined> =>
  Effect.gen(function* () {
    for (const other of due.slice(0, due.indexOf(prompt))) {
      if (haveSameRecipients(other, prompt) && (yield* findPrompt(other)) === undefined) return other
    }
    return undefined
  })

/** A prompt that is in line is looked at again when the one ahead of it changes, and not on every write. */
const targetsOf = (due: ReadonlyArray<Prompt>): Query<ReadonlyArray<Target>> =>
  Effect.forEach(due, (prompt) =>
    Effect.map(promptAhead(prompt, due), (ahead) => ({ key: prompt.key, generation: ahead?.key })),
  )

/** Per prompt that is due: an agent gets it, once that is safe. */
export const prompts: MakeController = (pace) =>
  Effect.gen(function* () {
    const database = yield* Database
    const deliver = yield* makeOutbox
    const duePrompts = duePromptsFor(yield* Settings)

    const reconcile: Controller["reconcile"] = (key) =>
      Effect.gen(function* () {
        const due = yield* database.read(duePrompts)
        const prompt = due.find((each) => each.key === key)
        if (prompt === undefined) return settled
        const ahead = yield* database.read(promptAhead(prompt, due))
        if (ahead)
          return waiting({
            reason: "aviso_na_fila",
            message: `o aviso de ${key} vem depois do de ${ahead.key}`,
            after: "1 minute",
          })
        const condition = yield* deliver(prompt)
        if (condition === undefined) return settled
        if (condition.reason === "sem_destinatario") {
          // Those in line behind it have nobody either.
          const missed = due
            .filter((each) => haveSameRecipients(each, prompt))
            .flatMap(({ onMissed }) => onMissed ?? [])
          if (missed.length > 0) yield* database.write(Effect.all(missed))
        }
        return waiting({ ...condition, after: isBriefWait(condition) ? "1 second" : undefined })
      })

    return {
      name: "avisos",
      every: pace.tick,
      wakeups: (yield* Changes).any,
      maxBackoff: "30 seconds",
      targets: database.read(Effect.flatMap(duePrompts, targetsOf)),
      reconcile,
    }
  })
