import type { Message } from "../messages/message.ts"
import { answerCommand, choiceLabel } from "../questions/answer.ts"
import { type Question, waitsForPerson } from "../questions/question.ts"
import { excerpt, shellWord } from "../text.ts"
import { waveKey } from "../waves/refs.ts"
import type { ShownCondition } from "./shown-condition.ts"

const unanswered = (question: Question): ShownCondition => ({
  reason: "pendencia",
  subject: question.key,
  message: `${question.id} (${question.kind}): ${excerpt(question.text, 200)}`,
  since: question.openedAt,
  command: answerCommand(question),
  options: question.options,
})

const answered = (question: Question, since: string): ShownCondition => {
  const { key, id, answer, coordinator, noCoordinator } = question
  const next = noCoordinator ? `não há agente de ${coordinator} para avisar` : "falta resolvê-la"
  return {
    reason: waitsForPerson(question) ? "pendencia" : "pendencia_respondida",
    subject: key,
    message: `${id} foi respondida, e ${next}: ${excerpt(choiceLabel(question) ?? answer ?? "", 200)}`,
    since,
    command: `orq pend resolver ${shellWord(key)}`,
  }
}

export const openQuestion = (question: Question): ShownCondition =>
  question.answeredAt === null ? unanswered(question) : answered(question, question.answeredAt)

/** A person's message that nobody will read until its coordinator's agent is back. */
export const strandedMessage = ({
  id,
  waveId,
  coordinator,
  sentAt,
  noCoordinator,
}: Message): ReadonlyArray<ShownCondition> => {
  if (!noCoordinator) return []
  return [
    {
      reason: "mensagem_sem_coordenador",
      subject: `#${id}`,
      message: `a mensagem #${id} da ${waveKey(waveId)} espera um agente no pane de ${coordinator}`,
      since: sentAt,
      command: `orq coord registrar ${shellWord(coordinator)} --pane <id>`,
    },
  ]
}
