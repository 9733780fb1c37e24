import { firstCharacters, shellWord } from "../text.ts"
import type { Story } from "../waves/story.ts"
import type { StoryText } from "./brief.ts"
import type { ChangeNotice } from "./change-notices.ts"
import { disarm } from "./disarm.ts"
import { languageOf } from "./language.ts"
import { code, contained, fenced, paragraphs } from "./markdown.ts"
import { inTemplate } from "./summary.ts"

export interface MergeRequestParts {
  readonly story: Pick<Story, "key">
  readonly text: StoryText
  /** The agent's `resumo`, which may be the template filled in. */
  readonly summary?: string | undefined
  readonly template?: string | undefined
  /** The command that passed on the delivered files. */
  readonly verified?: ReadonlyArray<string> | undefined
  readonly notices?: ReadonlyArray<ChangeNotice> | undefined
  /** The URLs or keys of the unmerged deliveries that this one starts from. */
  readonly stackedOn?: ReadonlyArray<string> | undefined
}

const wording = {
  pt: {
    testsDeleted: "**Atenção:** esta mudança apaga testes em",
    ciEdited: "**Atenção:** esta mudança altera a CI em",
    verifyEdited: "**Atenção:** esta mudança altera o comando de verificação em",
    stacked: "**Depende de** (faça o merge antes):",
    verified: (command: string) => `**Verificação:** ${command} passou.`,
    unverified: "**Verificação:** o orq não rodou nenhum comando.",
    delivered: (key: string) => `Entrega de ${key} pelo motor do orq.`,
    story: "Texto da US",
  },
  en: {
    testsDeleted: "**Warning:** this change deletes tests in",
    ciEdited: "**Warning:** this change edits the CI in",
    verifyEdited: "**Warning:** this change edits the verifying command in",
    stacked: "**Depends on** (merge first):",
    verified: (command: string) => `**Verified:** ${command} passed.`,
    unverified: "**Not verified:** orq ran no command.",
    delivered: (key: string) => `Delivery of ${key} by orq.`,
    story: "The story",
  },
}

const wordsFor = ({ title, description }: StoryText): typeof wording.pt =>
  wording[languageOf(`${title}\n${description}`)]

/** Together they stay below GitHub's 65,536 characters. */
const limits = { summary: 25_000, template: 10_000, story: 15_000, paths: 15 }

const listed = (paths: ReadonlyArray<string>): string =>
  [...paths.slice(0, limits.paths).map(code), ...(paths.length > limits.paths ? ["…"] : [])].join(", ")

const noticeLines = (text: StoryText, notices: ReadonlyArray<ChangeNotice>): ReadonlyArray<string> =>
  notices.map(({ kind, paths }) => `> ${wordsFor(text)[kind]} ${listed(paths)}.`)

/** A comment with the notices that a later turn has added; undefined if it added none. */
export const newNoticesComment = (
  text: StoryText,
  before: ReadonlyArray<ChangeNotice>,
  after: ReadonlyArray<ChangeNotice>,
): string | undefined => {
  const known = noticeLines(text, before)
  const added = noticeLines(text, after).filter((line) => !known.includes(line))
  return added.length === 0 ? undefined : disarm(paragraphs(...added))
}

/** The notices come first, where nothing that the agent wrote can hide them. */
export const mergeRequestBody = (parts: MergeRequestParts): string => {
  const { story, text, summary, template = "", verified, notices = [], stackedOn = [] } = parts
  const words = wordsFor(text)
  const quoted = paragraphs(text.title, text.description.trim()).trim()
  return disarm(
    paragraphs(
      ...noticeLines(text, notices),
      stackedOn.length > 0 && `${words.stacked} ${stackedOn.join(", ")}`,
      inTemplate(contained(summary?.trim() ?? "", limits.summary), contained(template.trim(), limits.template)),
      verified ? words.verified(code(verified.map(shellWord).join(" "))) : words.unverified,
      `<details>\n<summary>${words.story}</summary>`,
      fenced(firstCharacters(quoted, limits.story)),
      "</details>",
      words.delivered(code(story.key)),
      text.url,
    ),
  )
}
