import * as Effect from "effect/Effect"
import { type OrqError, problem } from "../domain/errors.ts"
import { type Message, maxMessageBytes, maxReplyBytes } from "../domain/messages/message.ts"
import { type Database, write } from "../store/db/database.ts"
import { addMessage, addReply } from "../store/messages/messages.ts"
import { getOpenWave } from "../store/waves/waves.ts"
import { storableFreeText } from "./storable-text.ts"

type Outcome = Effect.Effect<Message, OrqError, Database>

const nonEmpty = (typed: string, maxBytes: number): Effect.Effect<string, OrqError> =>
  Effect.filterOrFail(
    storableFreeText(typed, { maxBytes }),
    (text) => text !== "",
    () => problem("uso", "o texto não pode ficar em branco"),
  )

/** From a person to an open wave's coordinator. `by` is a web user's name, or `localPerson`. */
export const sendMessage = (waveId: number, typed: string, by: string): Outcome =>
  Effect.flatMap(nonEmpty(typed, maxMessageBytes), (text) =>
    write(Effect.flatMap(getOpenWave(waveId), (wave) => addMessage(wave, text, by))),
  )

/** A message takes one reply, even after its wave has closed. */
export const replyToMessage = (id: number, typed: string): Outcome =>
  Effect.flatMap(nonEmpty(typed, maxReplyBytes), (reply) => write(addReply(id, reply)))
