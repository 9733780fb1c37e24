import * as Effect from "effect/Effect"
import type { OrqError } from "../domain/errors.ts"
import { type Message, maxMessageBytes, maxReplyBytes } from "../domain/messages/message.ts"
import { type Database, write } from "../store/db/database.ts"
import { addMessage, addReply } from "../store/messages/messages.ts"
import { getOpenWave } from "../store/waves/waves.ts"
import { storableNonEmptyText } from "./storable-text.ts"

type Outcome = Effect.Effect<Message, OrqError, Database>

/** From a person to an open wave's coordinator. `by` is a web user's name, or `localPerson`. */
export const sendMessage = (waveId: number, typed: string, by: string): Outcome =>
  Effect.flatMap(storableNonEmptyText(typed, maxMessageBytes), (text) =>
    write(Effect.flatMap(getOpenWave(waveId), (wave) => addMessage(wave, text, by))),
  )

/** A message takes one reply, even after its wave has closed. */
export const replyToMessage = (id: number, typed: string): Outcome =>
  Effect.flatMap(storableNonEmptyText(typed, maxReplyBytes), (reply) => write(addReply(id, reply)))
