import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Comment, Person, Thread } from "../../../domain/deliveries/reviews.ts"
import { maybe } from "../../../domain/schema.ts"
import type { Dialect } from "../dialect.ts"
import { connection, nodesOf, pageInfo, pagesOfPull } from "./graphql.ts"
import { repoPath } from "./repository.ts"

const commentFields = "id body viewerDidAuthor author { __typename login } editor { __typename login }"

const selection = `
  reviewThreads(first: 50, after: $after) { ${pageInfo} nodes {
    id isResolved isOutdated path line originalLine
    comments(last: 100) { nodes { ${commentFields} state diffHunk } }
  } }
  latestOpinionatedReviews(first: 50) { nodes { ${commentFields} state } }
  comments(last: 100) { nodes { ${commentFields} } }`

const Actor = Schema.Struct({ __typename: maybe(Schema.String), login: Schema.String })

const Note = Schema.Struct({
  id: Schema.String,
  body: Schema.String,
  viewerDidAuthor: maybe(Schema.Boolean),
  author: maybe(Actor),
  editor: maybe(Actor),
  state: maybe(Schema.String),
  diffHunk: maybe(Schema.String),
})

const ReviewThread = Schema.Struct({
  id: Schema.String,
  isResolved: Schema.Boolean,
  isOutdated: maybe(Schema.Boolean),
  path: maybe(Schema.String),
  line: maybe(Schema.Int),
  originalLine: maybe(Schema.Int),
  comments: connection(Note),
})

const Pull = Schema.Struct({
  reviewThreads: connection(ReviewThread),
  latestOpinionatedReviews: connection(Note),
  comments: connection(Note),
})

const toPerson = ({ __typename: kind, login }: typeof Actor.Type): Person => ({ id: login, login, bot: kind === "Bot" })

const toComment = ({ id, body, author, editor, state, viewerDidAuthor }: typeof Note.Type): Comment => ({
  id,
  body,
  author: author && toPerson(author),
  editor: editor && toPerson(editor),
  pending: state === "PENDING",
  byOurAccount: viewerDidAuthor ?? true,
})

const toThread = (thread: typeof ReviewThread.Type): Thread => ({
  id: thread.id,
  resolved: thread.isResolved,
  outdated: thread.isOutdated,
  path: thread.path,
  line: thread.line ?? thread.originalLine,
  hunk: nodesOf(thread.comments)[0]?.diffHunk,
  comments: nodesOf(thread.comments).map(toComment),
})

export const discussion: Dialect["discussion"] = (api, ref) =>
  Effect.map(
    pagesOfPull(api, ref, selection, Pull, ({ reviewThreads }) => reviewThreads),
    (pages) => ({
      threads: pages.flatMap(({ reviewThreads }) => nodesOf(reviewThreads)).map(toThread),
      changeRequests: nodesOf(pages[0].latestOpinionatedReviews)
        .filter(({ state }) => state === "CHANGES_REQUESTED")
        .map(toComment),
      comments: nodesOf(pages[0].comments).map(toComment),
    }),
  )

const replyMutation = `mutation($thread: ID!, $body: String!) {
  addPullRequestReviewThreadReply(input: { pullRequestReviewThreadId: $thread, body: $body }) { comment { id } }
}`

export const comment: Dialect["comment"] = (api, { path, number }, thread, body) =>
  thread === null
    ? api.send("POST", `${repoPath(path)}/issues/${number}/comments`, { body }, Schema.Unknown)
    : api.graphql(replyMutation, { thread, body }, Schema.Unknown)
