import type { Message } from "../messages/message.ts"
import type { Question } from "../questions/question.ts"
import { shortId, storyOfKey } from "../waves/refs.ts"

// These are typed at an agent, so they hold ids and commands, and nothing that a person or another agent wrote.

const about = ({ story, number }: Question): string => {
  const ref = storyOfKey(story)
  return `[orq] ${ref.project} ${shortId(ref)} pendência P${number}`
}

/** Unquoted, since programs match it. A `#` inside a word starts no comment. */
const readCommand = ({ key }: Question): string => `orq pend ver ${key}`

export const openedLine = (question: Question, url: string): string =>
  `${about(question)} aberta: espera a pessoa em ${url} . Leia com: ${readCommand(question)}`

export const answeredLine = (question: Question): string => {
  const choice = question.optionId === null ? "sem opção" : `opção ${question.optionId}`
  return `${about(question)} respondida: ${choice}. Leia, aja e resolva-a: ${readCommand(question)}`
}

export const messageLine = ({ id, waveId }: Message): string =>
  `[orq] onda #${waveId} mensagem #${id}. Leia com: orq msg ver ${id} . Responda com: orq msg responder ${id} "<texto>"`
