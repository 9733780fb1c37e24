import * as Effect from "effect/Effect"
import { isBriefWait } from "../../domain/attention/notice-step.ts"
import { type Controller, settled, waiting } from "../../reconcile/controller.ts"
import { typedPrompts } from "../../store/attention/notices.ts"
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

const recipientsOf = ({ recipients }: Prompt): string => recipients.join()

/** For each prompt that has to wait its turn, the key of the one just ahead: for the same agents, and not yet typed. */
const queueUp = (due: ReadonlyArray<Prompt>, typed: ReadonlySet<string>): ReadonlyMap<string, string> => {
  const lastInLine = new Map<string, string>()
  const ahead = new Map<string, string>()
  for (const prompt of due) {
    const last = lastInLine.get(recipientsOf(prompt))
    if (last !== undefined) ahead.set(prompt.key, last)
    if (!typed.has(prompt.key)) lastInLine.set(recipientsOf(prompt), prompt.key)
  }
  return ahead
}

/** Per prompt that is due: an agent gets it, once that is safe. */
export const prompts: MakeController = (pace) =>
  Effect.gen(function* () {
    const database = yield* Database
    const deliver = yield* makeOutbox
    const duePrompts = duePromptsFor(yield* Settings)

    /** As of the last pass. It is a prompt's generation, so one that is in line rests until the line moves up to it. */
    let aheadOf: ReadonlyMap<string, string> = new Map()

    const targets = Effect.map(database.read(Effect.all([duePrompts, typedPrompts])), ([due, typed]) => {
      aheadOf = queueUp(due, typed)
      return due.map(({ key }) => ({ key, generation: aheadOf.get(key) }))
    })

    const reconcile: Controller["reconcile"] = (key) =>
      Effect.gen(function* () {
        const ahead = aheadOf.get(key)
        if (ahead !== undefined) {
          const message = `o aviso de ${key} vem depois do de ${ahead}`
          return waiting({ reason: "aviso_na_fila", message, after: "1 hour" })
        }
        const due = yield* database.read(duePrompts)
        const prompt = due.find((each) => each.key === key)
        if (prompt === undefined) return settled
        const condition = yield* deliver(prompt)
        if (condition === undefined) return settled
        if (condition.reason === "sem_destinatario") {
          // Those in line behind it have nobody either.
          const missed = due
            .filter((each) => recipientsOf(each) === recipientsOf(prompt))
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
      targets,
      reconcile,
    }
  })
