import type { Delivery } from "../domain/deliveries/delivery.ts"
import type { Question } from "../domain/questions/question.ts"
import type { Story } from "../domain/waves/story.ts"
import type { Wave } from "../domain/waves/wave.ts"

/** A write that the person asks for. Each is one of the operations that the CLI calls. */
export type Request =
  | { readonly _tag: "Answer"; readonly question: Question; readonly optionId?: number }
  | { readonly _tag: "Message"; readonly wave: Wave }
  | { readonly _tag: "Approve"; readonly story: Story; readonly mergeRequest: Delivery }
  | { readonly _tag: "Dispatch"; readonly story: Story; readonly role?: "revisao" }
  | { readonly _tag: "Redo" | "Cancel" | "Restore"; readonly story: Story }

export const takesText = ({ _tag }: Request): boolean => _tag === "Answer" || _tag === "Message" || _tag === "Redo"

/** What it is about. Only one request about the same thing is on its way at a time. */
export const subjectOf = (request: Request): string => {
  if (request._tag === "Answer") return request.question.key
  return request._tag === "Message" ? `onda ${request.wave.id}` : request.story.key
}

export interface Wording {
  /** What Enter, or the confirmation, does. */
  readonly verb: string
  /** What the person is told before sending it. */
  readonly explanation: string
  readonly doing: string
  readonly failure: string
}

export const wordingOf = (request: Request): Wording => {
  const subject = subjectOf(request)
  switch (request._tag) {
    case "Answer":
      return {
        verb: "responde",
        explanation: request.question.text,
        doing: `respondendo ${subject}`,
        failure: "a resposta não foi gravada",
      }
    case "Message":
      return {
        verb: "envia",
        explanation: `Mensagem para ${request.wave.coordinator}, que coordena a onda.`,
        doing: `enviando a mensagem da ${subject}`,
        failure: "a mensagem não foi enviada",
      }
    case "Redo":
      return {
        verb: "refaz",
        explanation: "O que o agente deve fazer em mais um turno, na mesma branch?",
        doing: `pedindo outra rodada de ${subject}`,
        failure: `a rodada de ${subject} não foi pedida`,
      }
    case "Approve": {
      const { label, head } = request.mergeRequest
      return {
        verb: "aprova",
        explanation: `Aprovar ${label} no ${head ? `commit ${head.slice(0, 8)}` : "head atual"}? Nada é enviado à forja.`,
        doing: `aprovando ${label}`,
        failure: `${label} não foi aprovada`,
      }
    }
    case "Dispatch":
      return {
        verb: "despacha",
        explanation: `Despachar? Um agente começa a ${request.role ? "revisá-la" : "trabalhar nela"}, numa aba do Herdr.`,
        doing: `despachando ${subject}`,
        failure: `${subject} não foi despachada`,
      }
    case "Cancel":
      return {
        verb: "cancela a US",
        explanation: "Cancelar? Ela sai da conta da onda, e o agente do motor, se houver, é interrompido.",
        doing: `cancelando ${subject}`,
        failure: `${subject} não foi cancelada`,
      }
    case "Restore":
      return {
        verb: "retoma",
        explanation: "Desfazer o cancelamento? Ela volta para a onda.",
        doing: `retomando ${subject}`,
        failure: `${subject} não foi retomada`,
      }
  }
}
