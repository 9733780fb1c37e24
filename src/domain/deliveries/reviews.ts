import * as Arr from "effect/Array"
import { firstCharacters } from "../text.ts"
import { type Feedback, type FeedbackOptions, lastThatFit, visibleText } from "./feedback.ts"

export interface Person {
  /** What the forge's permission check takes. */
  readonly id: string
  readonly login: string
  readonly bot: boolean
}

export interface Comment {
  readonly id: string
  readonly body: string
  /** Absent for a deleted account. */
  readonly author?: Person | undefined
  readonly editor?: Person | undefined
  /** Part of a review that was not sent yet. */
  readonly pending?: boolean | undefined
  /** Written by orq, or by the person whose login it uses. */
  readonly byOurAccount: boolean
}

export interface Thread {
  readonly id: string
  readonly resolved: boolean
  readonly outdated?: boolean | undefined
  readonly path?: string | undefined
  readonly line?: number | undefined
  readonly hunk?: string | undefined
  /** Oldest first. */
  readonly comments: ReadonlyArray<Comment>
}

/** What people wrote on an MR. */
export interface Discussion {
  readonly threads: ReadonlyArray<Thread>
  /** The text of each review that asks for changes, and is its author's latest. */
  readonly changeRequests: ReadonlyArray<Comment>
  /** Comments outside threads. They ask for nothing, but our replies may be among them. */
  readonly comments: ReadonlyArray<Comment>
}

type Options = Pick<FeedbackOptions, "bots" | "handled">

const maxCommentLength = 8_000
const maxThreadLength = 16_000
const maxHunkLength = 2_000

const markStart = "<!-- orq:resposta "

/** orq posts as its owner, so only this mark tells its replies. It comes first, where a quotation cannot put it. */
export const markedReply = (evidence: string, body: string): string => `${markStart}${evidence} -->\n\n${body}`

export const isReply = (body: string): boolean => body.startsWith(markStart)

/** Anybody can copy a mark, so it counts only from our account. */
export const isAnswered = ({ threads, comments }: Discussion, evidence: string): boolean =>
  [...comments, ...threads.flatMap((thread) => thread.comments)].some(
    ({ byOurAccount, body }) => byOurAccount && body.startsWith(`${markStart}${evidence} -->`),
  )

const evidenceOf = ({ id }: Comment): string => `revisao:${id}`

/** GitHub ends a bot's login in `[bot]` in some places only. A name listed with that ending never means a user. */
const isListed = ({ login, bot }: Person, bots: ReadonlyArray<string>): boolean => {
  const name = login.toLowerCase().replace(/\[bot\]$/, "")
  return bots
    .map((listed) => listed.toLowerCase().replace(/^@/, ""))
    .some((listed) => listed === name || (bot && listed === `${name}[bot]`))
}

const saysSomething = ({ body, pending }: Comment): boolean => !pending && !isReply(body) && body.trim() !== ""

/** A review's text is treated as a thread of one comment, whose reply goes on the MR. */
type Request = Omit<Thread, "id" | "resolved"> & { readonly id: string | null }

/** The requests that may still be unanswered, whoever turns out to be obeyed. */
const openRequests = (discussion: Discussion, { handled }: Options): ReadonlyArray<Request> =>
  [
    ...discussion.changeRequests.map((review): Request => ({ id: null, comments: [review] })),
    ...discussion.threads.filter(({ resolved }) => !resolved),
  ]
    .map((request) => ({ ...request, comments: request.comments.filter(saysSomething) }))
    .filter(({ comments }) => isNew(discussion, comments.at(-1), handled))

const isNew = (
  discussion: Discussion,
  latest: Comment | undefined,
  handled: ReadonlyArray<string>,
): latest is Comment =>
  latest !== undefined && !handled.includes(evidenceOf(latest)) && !isAnswered(discussion, evidenceOf(latest))

/** Those whose right to push decides what `reviewFeedback` gives. Each costs a call. */
export const peopleToCheck = (discussion: Discussion, options: Options): ReadonlyArray<Person> => {
  const people = openRequests(discussion, options)
    .flatMap(({ comments }) => comments.flatMap(({ author, editor }) => [author, editor]))
    .filter((person) => person !== undefined)
    .filter((person) => !person.bot && !isListed(person, options.bots))
  return Arr.dedupeWith(people, (a, b) => a.id === b.id)
}

const describe = ({ id, path, line, outdated, hunk, comments }: Request): string => {
  const place = path ? ` em ${path}${line ? `:${line}` : ""}${outdated ? " (o trecho já mudou)" : ""}` : ""
  const heading = id === null ? "Revisão que pede mudanças" : `Comentário de revisão${place}`
  // The commented line is the last of its hunk.
  const code = lastThatFit(hunk?.split("\n") ?? [], maxHunkLength).join("\n")
  const said = comments.map(({ author, body }) => `${author?.login}: ${firstCharacters(body.trim(), maxCommentLength)}`)
  return visibleText([heading, code, ...lastThatFit(said, maxThreadLength)].filter(Boolean).join("\n\n"))
}

/**
 * One item for each request whose latest obeyed comment has no reply of ours. A reply answers the comment that it
 * names, so one that arrived while the agent worked is still open, although it comes before that reply.
 */
export const reviewFeedback = (
  discussion: Discussion,
  committers: ReadonlyArray<Person>,
  options: Options,
): ReadonlyArray<Feedback> => {
  const obeys = (person: Person | undefined): boolean =>
    person !== undefined &&
    (isListed(person, options.bots) || (!person.bot && committers.some(({ id }) => id === person.id)))
  return openRequests(discussion, options).flatMap((request): ReadonlyArray<Feedback> => {
    const comments = request.comments.filter(({ author, editor }) => obeys(author) && obeys(editor ?? author))
    const latest = comments.at(-1)
    if (!isNew(discussion, latest, options.handled)) return []
    const text = describe({ ...request, comments })
    return [{ kind: "revisao", evidence: evidenceOf(latest), text, thread: request.id }]
  })
}
