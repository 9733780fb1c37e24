import type { Story } from "../waves/story.ts"
import { paragraphs } from "./markdown.ts"

/** What a story asks for, from its wave file or its tracker. */
export interface StoryText {
  readonly title: string
  readonly description: string
  readonly url: string | undefined
}

const history = ({ questions }: Story): string | undefined => {
  const entries = questions
    .filter(({ open, answer }) => open || answer)
    .map(({ id, text, answer }) => `### ${id}\n\n${text}${answer ? `\n\nResposta: ${answer}` : ""}`)
  return entries.length === 0 ? undefined : ["## Pendências e respostas", ...entries].join("\n\n")
}

/** All that an agent is told. */
export const briefOf = (story: Story, { title, description, url }: StoryText, rules: ReadonlyArray<string>): string =>
  paragraphs(
    `# ${story.key}: ${title}`,
    url,
    description.trim(),
    history(story),
    "## Como trabalhar",
    rules.map((rule) => `- ${rule}`).join("\n"),
  )

export const motorRules = (branch: string, check: string | undefined): ReadonlyArray<string> => [
  `Implemente a US neste diretório, na branch ${branch}. Ele pode trazer o trabalho de uma tentativa anterior.`,
  "Não troque de branch, não faça push nem merge: o orq faz o commit e a entrega.",
  ...(check ? [`A entrega só acontece se \`${check}\` passar.`] : []),
  "Ninguém responde a perguntas agora.",
]
