import type { StoryText } from "./brief.ts"
import { disarm } from "./disarm.ts"
import { languageOf } from "./language.ts"
import { contained, paragraphs } from "./markdown.ts"

export interface ReplyParts {
  readonly text: StoryText
  /** The agent's account of the turn. */
  readonly summary?: string | undefined
  /** The commit that was pushed in answer; undefined if the turn changed nothing. */
  readonly head?: string | undefined
}

const wording = {
  pt: {
    changed: "Resposta do agente, pelo orq. A mudança está em",
    unchanged: "Resposta do agente, pelo orq. Nada mudou no código.",
  },
  en: {
    changed: "The agent's reply, through orq. The change is in",
    unchanged: "The agent's reply, through orq. The code did not change.",
  },
}

const maxSummaryLength = 10_000

/** orq posts as its owner, so a reply says who is speaking. */
export const reviewReplyBody = ({ text, summary = "", head }: ReplyParts): string => {
  const words = wording[languageOf(`${text.title}\n${text.description}`)]
  const outcome = head ? `${words.changed} ${head}.` : words.unchanged
  return disarm(paragraphs(outcome, contained(summary.trim(), maxSummaryLength)))
}
