import * as Effect from "effect/Effect"
import { type Controller, settled, waiting } from "../../reconcile/controller.ts"
import { findPrompt } from "../../store/attention/notices.ts"
import { Changes } from "../../store/db/changes.ts"
import { Database } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import type { MakeController } from "../services.ts"
import { dueAnswers } from "./answers.ts"
import { makeOutbox, type Prompt } from "./outbox.ts"

/** Each kind of prompt says what is due from the stored state alone, oldest first. No two may share a key. */
const duePrompts: Query<ReadonlyArray<Prompt>> = dueAnswers

/** These end by themselves within moments, with no write to wake us. */
const briefWaits = ["pane_em_foco", "aviso_sem_confirmacao"]

/** A prompt for the same agents that comes before this one and has not had its turn. */
const promptAhead = (prompt: Prompt, due: ReadonlyArray<Prompt>): Query<Prompt | undefined> =>
  Effect.gen(function* () {
    for (const other of due.slice(0, due.indexOf(prompt))) {
      const sameRecipients = other.recipients.join() === prompt.recipients.join()
      if (sameRecipients && (yield* findPrompt(other)) === undefined) return other
    }
    return undefined
  })

/** Per prompt that is due: an agent gets it, once that is safe. */
export const prompts: MakeController = (pace) =>
  Effect.gen(function* () {
    const database = yield* Database
    const deliver = yield* makeOutbox

    const reconcile: Controller["reconcile"] = (key) =>
      Effect.gen(function* () {
        const due = yield* database.read(duePrompts)
        const prompt = due.find((each) => each.key === key)
        if (prompt === undefined) return settled
        const ahead = yield* database.read(promptAhead(prompt, due))
        if (ahead)
          return waiting({ reason: "aviso_na_fila", message: `o aviso de ${key} vem depois do de ${ahead.key}` })
        const condition = yield* deliver(prompt)
        if (condition === undefined) return settled
        return waiting({ ...condition, after: briefWaits.includes(condition.reason) ? "1 second" : undefined })
      })

    return {
      name: "avisos",
      every: pace.tick,
      wakeups: (yield* Changes).any,
      maxBackoff: "30 seconds",
      targets: Effect.map(database.read(duePrompts), (due) => due.map(({ key }) => ({ key }))),
      reconcile,
    }
  })
