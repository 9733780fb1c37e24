import * as Effect from "effect/Effect"
import { type OrqError, problem } from "../domain/errors.ts"
import { deliveryOf, hasEnded, isDelivered } from "../domain/motor/work.ts"
import type { StoryQuery } from "../domain/waves/refs.ts"
import { cancelledProblem, type Story } from "../domain/waves/story.ts"
import { type Database, write } from "../store/db/database.ts"
import { now } from "../store/db/query.ts"
import { clearAttempts } from "../store/motor/attempts.ts"
import { findClaim } from "../store/motor/claims.ts"
import { addCause } from "../store/motor/turns.ts"
import { amendWork, findWork } from "../store/motor/work.ts"
import { record } from "../store/waves/journal.ts"
import { findStory, getStory } from "../store/waves/stories.ts"
import { changeStatus } from "../store/waves/story-status.ts"
import { getOpenWave } from "../store/waves/waves.ts"
import { storableText } from "./storable-text.ts"

/** Asks the motor for one more turn on the story's branch. It also answers the motor's open question, if there is one. */
export const redoStory = (ref: StoryQuery, typed: string): Effect.Effect<Story, OrqError, Database> =>
  Effect.flatMap(storableText(typed), (text) =>
    write(
      Effect.gen(function* () {
        const story = yield* findStory(ref)
        const work = yield* findWork(story)
        const { key, status, paneId } = story
        const refuse = (why: string, recovery: string): OrqError =>
          problem("transicao_invalida", `${key} ${why}`, recovery)
        if (!text?.trim()) return yield* problem("uso", "diga o que o agente deve fazer")
        if (story.cancelled) return yield* cancelledProblem(story)
        if (work && status !== "wait" && hasEnded(story, work)) {
          const state = deliveryOf(story, work)?.state
          return yield* refuse(
            `já teve a entrega ${state}`,
            `\`orq us status ${key} wait --forcar\` a recomeça em outra branch`,
          )
        }
        yield* getOpenWave(story.waveId)
        if (work === undefined)
          return yield* refuse("ainda não passou pelo motor", `rode \`orq motor run --issues ${key}\``)
        if (paneId && story.role !== "revisao" && status !== "wait" && !work.takenOver)
          return yield* refuse(`está com o agente em ${paneId}`, `fale com ele: \`orq focar ${paneId}\``)

        // A claimed story gets the turn before its delivery, and a delivered one keeps its status.
        const isClaimed = !work.takenOver && (yield* findClaim(story))?.owner === "motor"
        const next = isClaimed || isDelivered(story, work) ? status : "wait"
        yield* changeStatus(story, { status: next, paneId: "", force: true })
        yield* amendWork(story, { takenOver: false })
        yield* clearAttempts(story, text)
        yield* addCause(story, {
          kind: "pedido",
          evidence: `pedido ${yield* now} ${text}`,
          summary: "uma pessoa pediu outra rodada",
          text,
        })
        yield* record("us.refazer", story, { texto: text })
        return yield* getStory(story)
      }),
    ),
  )
