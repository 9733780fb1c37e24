import { firstCharacters, printable } from "../text.ts"

export const paragraphs = (...parts: ReadonlyArray<string | false | undefined>): string =>
  `${parts.filter(Boolean).join("\n\n")}\n`

const backticksAround = (text: string, least: number): string =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), least))

/** In a fence longer than any that it holds, Markdown shows text as it is: no image, link or HTML. */
export const fenced = (text: string): string => {
  const fence = backticksAround(text, 3)
  return `${fence}text\n${text}\n${fence}`
}

/** A name or a command, as code on one line. */
export const code = (text: string): string => {
  const quote = backticksAround(text, 1)
  const padding = quote.length > 1 ? " " : ""
  return [quote, printable(text), quote].join(padding)
}

/** Markdown of at most about `length` characters, with no fence or comment left open to swallow what follows. */
export const contained = (markdown: string, length: number): string => {
  const text = firstCharacters(markdown, length)
  let closer: string | undefined
  for (const line of text.split("\n")) {
    if (closer === undefined)
      closer = /^ {0,3}<!--(?!.*-->)/.test(line) ? "-->" : /^ {0,3}(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1]
    else if (closer === "-->" ? line.includes(closer) : line.trim().startsWith(closer) && /^[`~\s]+$/.test(line))
      closer = undefined
  }
  return closer === undefined ? text : `${text}\n${closer}`
}

const codeOrBold = /`[^`\n]*`|(?<![\w*/])\*\*([^\s*/][^*\n]*)(?<!\s)\*\*(?![\w*])/g

/** For a terminal. Asterisks in code, in a glob or in a power stay. */
export const withoutBold = (markdown: string): string =>
  markdown.replace(codeOrBold, (whole, bold: string | undefined) => bold ?? whole)
