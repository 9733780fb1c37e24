import { answerCommand, choiceLabel } from "../questions/answer.ts"
import { type Question, waitsForPerson } from "../questions/question.ts"
import { excerpt, shellWord } from "../text.ts"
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
