import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { MergeRequestRef } from "../../../domain/deliveries/merge-request.ts"
import { type Comment, isReply, type Thread } from "../../../domain/deliveries/reviews.ts"
import { maybe } from "../../../domain/schema.ts"
import type { Api, Request } from "../api.ts"
import type { Dialect } from "../dialect.ts"
import { get, mergeRequestPath, withoutQuickActions } from "./merge-requests.ts"
import { currentUser } from "./project.ts"

const Text = maybe(Schema.String)
const Flag = maybe(Schema.Boolean)
const Line = maybe(Schema.Int)

const Note = Schema.Struct({
  id: Schema.Int,
  body: Text,
  created_at: Text,
  system: Flag,
  resolvable: Flag,
  resolved: Flag,
  author: maybe(Schema.Struct({ id: Schema.Int, username: Schema.String, bot: Flag })),
  position: maybe(Schema.Struct({ new_path: Text, old_path: Text, new_line: Line, old_line: Line })),
})
type Note = typeof Note.Type

const Listed = Schema.Struct({ id: Schema.String, notes: Schema.Array(Note) })
const Version = Schema.Struct({ head_commit_sha: Text, created_at: Schema.String })
const Approvals = Schema.Struct({
  approved_by: maybe(Schema.Array(Schema.Struct({ user: Schema.Struct({ id: Schema.Int }) }))),
})

const listDiscussions = (api: Api, ref: MergeRequestRef): Request<ReadonlyArray<typeof Listed.Type>> =>
  api.list(`${mergeRequestPath(ref)}/discussions`, Listed)

const timeOf = ({ created_at: time = "" }: Pick<Note, "created_at">): number => Date.parse(time)

/** GitLab records a review's verdict only as a system note. This is each reviewer's latest. */
const latestVerdicts = (notes: ReadonlyArray<Note>): ReadonlyArray<Note> => {
  const verdicts = notes.filter(
    ({ system, body = "" }) => system && /^(requested changes|(un)?approved this merge request)/.test(body),
  )
  return [...new Map(verdicts.toSorted((a, b) => a.id - b.id).map((note) => [note.author?.id, note])).values()]
}

const requestsChanges = ({ body = "" }: Note): boolean => body.startsWith("requested changes")

/** A review's summary is an ordinary note, saved together with the verdict. */
const isSummaryOf = (verdict: Note, note: Note): boolean =>
  note.author?.id === verdict.author?.id && Math.abs(timeOf(note) - timeOf(verdict)) < 60_000

/** The bots behind project and group access tokens are named like this. */
const tokenBot = /^(project|group)_\d+_bot/

/** Drafts are not listed, and nobody but its author or a maintainer can edit a note. */
const toComment = ({ id, body = "", author }: Note, ourId: number | undefined): Comment => ({
  id: String(id),
  body,
  author: author && {
    id: String(author.id),
    login: author.username,
    bot: author.bot ?? tokenBot.test(author.username),
  },
  byOurAccount: author !== undefined && author.id === ourId,
})

export const discussion: Dialect["discussion"] = (api, ref) =>
  Effect.gen(function* () {
    const listed = yield* listDiscussions(api, ref)
    const all = listed.flatMap(({ notes }) => notes)
    const ourId = all.some(({ body = "" }) => isReply(body)) ? (yield* currentUser(api)).id : undefined
    const comments = (notes: ReadonlyArray<Note>): ReadonlyArray<Comment> =>
      notes.filter(({ system }) => !system).map((note) => toComment(note, ourId))
    const toThread = ({ id, notes }: typeof Listed.Type): Thread => {
      const position = notes[0]?.position
      return {
        id,
        resolved: !notes.some(({ resolvable, resolved }) => resolvable && !resolved),
        path: position?.new_path ?? position?.old_path,
        line: position?.new_line ?? position?.old_line,
        comments: comments(notes),
      }
    }
    const [single, threads] = Arr.partition(listed, ({ notes }) => notes.some(({ resolvable }) => resolvable))
    const loose = single.flatMap(({ notes }) => notes)
    const requests = latestVerdicts(all).filter(requestsChanges)
    return {
      threads: threads.map(toThread),
      changeRequests: comments(loose.filter((note) => requests.some((verdict) => isSummaryOf(verdict, note)))),
      comments: comments(loose),
    }
  })

export const comment: Dialect["comment"] = (api, ref, thread, body) => {
  const place = thread === null ? "notes" : `discussions/${encodeURIComponent(thread)}/notes`
  return api.send("POST", `${mergeRequestPath(ref)}/${place}`, { body: withoutQuickActions(body) }, Schema.Unknown)
}

/** An approval names no commit and may outlive a push, so it counts only if it was given after the head arrived. */
export const approvedHead: Dialect["approvedHead"] = (api, ref) =>
  Effect.gen(function* () {
    const { approved_by: approvers = [] } = yield* api.get(`${mergeRequestPath(ref)}/approvals`, Approvals)
    if (approvers.length === 0) return null
    const verdicts = latestVerdicts((yield* listDiscussions(api, ref)).flatMap(({ notes }) => notes))
    const { head } = yield* get(api, ref)
    const versions = yield* api.list(`${mergeRequestPath(ref)}/versions`, Version)
    const newestFirst = versions.toSorted((a, b) => timeOf(b) - timeOf(a))
    const arrival = Arr.takeWhile(newestFirst, (version) => version.head_commit_sha === head).at(-1)
    if (arrival === undefined || verdicts.some(requestsChanges)) return null
    const approvesHead = (verdict: Note): boolean =>
      approvers.some(({ user }) => user.id === verdict.author?.id) && timeOf(verdict) > timeOf(arrival)
    return verdicts.some(approvesHead) ? head : null
  })
