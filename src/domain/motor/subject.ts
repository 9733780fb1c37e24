import * as Arr from "effect/Array"
import { excerpt, withoutUnsafe } from "../text.ts"
import type { Story } from "../waves/story.ts"
import { disarm } from "./disarm.ts"

export interface SubjectParts {
  /** The project's `titulo`, with `{titulo}`, `{us}` and `{ref}`. */
  readonly template: string | undefined
  readonly story: Pick<Story, "key" | "ref">
  readonly storyTitle: string
  readonly agentTitle: string | undefined
}

/** commitlint's limit, and that of its Angular preset and of gitlint. In UTF-16 units, as commitlint counts. */
const maxLengths = Arr.make(100, 72)

type Casing = (description: string) => string

/** commitlint's usual rule forbids a capital at the start. Other projects ask for one, or for none at all. */
const casings = Arr.make<Arr.NonEmptyArray<Casing>>(
  (description) => description.replace(/^\p{Lu}+/u, (capitals) => capitals.toLowerCase()),
  (description) => description.replace(/^\p{Ll}/u, (letter) => letter.toUpperCase()),
  (description) => description.toLowerCase(),
)

const conventional = /^(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(\([^()]+\))?(!)?: +(?=\S)/i

const oneLine = (text: string): string => withoutUnsafe(excerpt(text, 300)).trim()

/** Cuts between words where it can, and never inside a character. */
const shortened = (text: string, room: number): string => {
  if (text.length <= room) return text
  const cut = text.slice(0, Math.max(room - 1, 0)).replace(/\p{Surrogate}$/u, "")
  const lastSpace = cut.lastIndexOf(" ")
  return `${lastSpace > room / 2 ? cut.slice(0, lastSpace) : cut}…`
}

/** commitlint wants no full stop at the end of the description. */
const inConventionalStyle = (subject: string, casing: Casing): string => {
  const [prefix] = conventional.exec(subject) ?? []
  if (prefix === undefined) return subject
  const description = casing(subject.slice(prefix.length)).replace(/(?<=[^.\s])[.\s]+$/, "")
  return `${prefix.replace(/^\w+/, (type) => type.toLowerCase()).trimEnd()} ${description}`
}

/** One prefix of two. The title knows better what kind of change it is; a scope in the template is the project's rule. */
const withOnePrefix = (template: string, title: string): readonly [template: string, title: string] => {
  const [ours, , ourScope, ourMark] = conventional.exec(template) ?? []
  const [theirs, type, scope = "", mark = ""] = conventional.exec(title) ?? []
  return ours === undefined || theirs === undefined
    ? [template, title]
    : [
        `${type}${ourScope ?? disarm(scope)}${ourMark ?? mark}: ${template.slice(ours.length)}`,
        title.slice(theirs.length),
      ]
}

/**
 * The ways to write the subject of a story's commit, which is also its MR's title. The later ones are for a hook that
 * refuses the earlier ones. The template is the owner's, and is not disarmed.
 */
export const subjectsOf = (parts: SubjectParts): Arr.NonEmptyReadonlyArray<string> => {
  const { template, story, storyTitle, agentTitle } = parts
  const proposed = oneLine(agentTitle ?? "")
  const chosen = template ?? (proposed ? "{titulo}" : "{us}: {titulo}")
  const filled = oneLine(chosen.replace(/\{(us|ref)\}/g, (field) => (field === "{us}" ? story.key : String(story.ref))))
  const [frame, title] = withOnePrefix(filled, proposed || oneLine(storyTitle) || story.key)
  const [before = "", ...after] = frame.split("{titulo}")
  // The template's last word and the title's first may make a command together, as `fix: ` and `#7` do.
  const lead = /\b[a-z]+:? *$/i.exec(before)?.[0].replace(/^(draft|wip)\b.*/i, "") ?? ""
  const safe = disarm(lead + disarm(title)).slice(lead.length)
  const within = (maxLength: number): Arr.NonEmptyArray<string> => {
    const room = (maxLength - before.length - after.join("").length) / Math.max(after.length, 1)
    const subject = [before, ...after].join(shortened(safe, Math.floor(room)))
    return Arr.map(casings, (casing) => inConventionalStyle(subject, casing))
  }
  return Arr.dedupe(Arr.flatMap(maxLengths, within))
}

export const commitMessage = ({ key }: Pick<Story, "key">, subject: string): string => `${subject}\n\nOrq-US: ${key}\n`

/** Subjects for a story with a plain title. A hook that refuses them all is refusing the template. */
export const sampleSubjects = (
  template: string | undefined,
  story: SubjectParts["story"],
): Arr.NonEmptyReadonlyArray<string> =>
  subjectsOf({ template, story, storyTitle: "Calcular o frete do pedido", agentTitle: undefined })
