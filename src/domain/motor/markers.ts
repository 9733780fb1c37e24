import { disarm } from "./disarm.ts"

/**
 * Neither tracker can assign on a condition, and motors may share an account. So each signs a comment, and the
 * earliest signature that has not been withdrawn holds the ticket. Only a comment's last line counts, which text
 * quoted from a story or an agent never is.
 */
export interface Marks {
  readonly holds?: string | undefined
  readonly frees?: ReadonlyArray<string> | undefined
  /** Identifies the comment, so that it is posted once. */
  readonly about?: string | undefined
}

export const signed = (text: string, { holds, frees = [], about }: Marks): string => {
  const words = [...frees.map((id) => `-${id}`), holds && `+${holds}`, about && `=${about}`]
  return `${disarm(text)}\n\n\`orq-motor ${words.filter(Boolean).join(" ")}\``
}

const wordsOf = (comment: string): ReadonlyArray<string> =>
  /(?:^|\n)`orq-motor ([^`\n]+)`$/.exec(comment.trimEnd())?.[1]?.split(" ") ?? []

/** The motors whose signatures stand, earliest first. */
export const holders = (comments: ReadonlyArray<string>): ReadonlyArray<string> => {
  const standing = new Set<string>()
  for (const word of comments.flatMap(wordsOf)) {
    if (word.startsWith("+")) standing.add(word.slice(1))
    if (word.startsWith("-")) standing.delete(word.slice(1))
  }
  return [...standing]
}

export const mentions = (comments: ReadonlyArray<string>, about: string): boolean =>
  comments.flatMap(wordsOf).includes(`=${about}`)
