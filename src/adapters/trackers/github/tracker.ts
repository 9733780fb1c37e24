import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { maybe } from "../../../domain/schema.ts"
import { failure } from "../../../domain/sources/source-failure.ts"
import { motorLabel, type TrackedStory } from "../../../domain/sources/tracker.ts"
import type { IssueEvent, Person } from "../../../domain/trackers/vetting.ts"
import { type Api, decode, graphqlFailure, type Reading, whenRefused } from "../../forge/api.ts"
import { mayPush, repoPath } from "../../forge/github/repository.ts"
import { type Issues, repositoryIssues } from "../repository-issues.ts"
import type { Call, MakeTracker } from "../tracker.ts"

const User = Schema.Struct({ login: Schema.String })
const Label = Schema.Struct({ name: Schema.String })

const Issue = Schema.Struct({
  number: Schema.Int,
  title: Schema.String,
  body: maybe(Schema.String),
  state: Schema.String,
  html_url: Schema.String,
  labels: maybe(Schema.Array(Label)),
  assignees: maybe(Schema.Array(User)),
  pull_request: maybe(Schema.Object),
  /** `blocked_by` counts the open ones. */
  issue_dependencies_summary: maybe(Schema.Struct({ blocked_by: Schema.Int })),
})
type Issue = typeof Issue.Type

const Blocker = Schema.Struct({ state: Schema.String })
const Comment = Schema.Struct({ body: maybe(Schema.String), user: maybe(User) })
const Event = Schema.Struct({
  event: Schema.String,
  actor: maybe(User),
  created_at: Schema.String,
  label: maybe(Label),
})
const Summary = Schema.Struct({ title: Schema.String, state: Schema.String, url: Schema.String })
const Summaries = Schema.Struct({ repository: Schema.Record({ key: Schema.String, value: Schema.Unknown }) })

/** REST does not tell who edited an issue's text. */
const editsQuery = `query($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: $name) {
  issue(number: $number) { lastEditedAt editor { login }
    userContentEdits(first: 100) { nodes { editedAt editor { login } } } } } }`

const Edit = Schema.Struct({ editedAt: Schema.String, editor: maybe(User) })
const Edits = Schema.Struct({
  repository: Schema.Struct({
    issue: Schema.Struct({
      lastEditedAt: maybe(Schema.String),
      editor: maybe(User),
      userContentEdits: maybe(Schema.Struct({ nodes: Schema.Array(Edit) })),
    }),
  }),
})

const batchSize = 100

/** GitHub ignores case in logins and in labels. */
const personOf = ({ login }: typeof User.Type): Person => ({ id: login.toLowerCase(), login })
const isMotorLabel = (label: typeof Label.Type | undefined): boolean => label?.name.toLowerCase() === motorLabel

const eventOf = (user: typeof User.Type | undefined, time: string): IssueEvent => ({
  by: user && personOf(user),
  at: Date.parse(time),
})

const issuesOf = (api: Api, path: string): Issues => {
  const [owner, name] = path.split("/")
  const all = `${repoPath(path)}/issues`
  const write = (method: "POST" | "PATCH" | "DELETE", endpoint: string, body: object): Call<void> =>
    Effect.asVoid(api.send(method, `${all}/${endpoint}`, body, Schema.Unknown))

  /** Pull requests share the numbers, and a transferred issue answers from its new repository. */
  const issueAt = (ref: number): Call<Issue> =>
    Effect.filterOrFail(
      api.get(`${all}/${ref}`, Issue),
      (issue) => !issue.pull_request && issue.html_url.toLowerCase().endsWith(`/${path.toLowerCase()}/issues/${ref}`),
      () => failure("nao_encontrado", `gh: #${ref} não é uma issue de ${path}`),
    )

  const isBlocked = ({ number, issue_dependencies_summary: summary }: Issue): Call<boolean> =>
    summary
      ? Effect.succeed(summary.blocked_by > 0)
      : api.list(`${all}/${number}/dependencies/blocked_by`, Blocker).pipe(
          Effect.map((blockers) => blockers.some(({ state }) => state === "open")),
          whenRefused(false),
        )

  const summaries = (refs: ReadonlyArray<number>): Call<ReadonlyArray<readonly [number, Reading<TrackedStory>]>> =>
    Effect.gen(function* () {
      const fields = refs.map((ref) => `i${ref}: issue(number: ${ref}) { title state url }`).join(" ")
      const query = `query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { ${fields} } }`
      const { data, errors } = yield* api.partialGraphql(query, { owner, name })
      if (!data.repository) return yield* graphqlFailure("gh", errors)
      const { repository } = yield* decode(Summaries, data)
      const readingOf = (ref: number): Reading<TrackedStory> =>
        repository[`i${ref}`]
          ? Either.map(decode(Summary, repository[`i${ref}`]), ({ state, ...issue }) => ({
              ...issue,
              status: state === "OPEN" ? "aberta" : "fechada",
            }))
          : Either.left(failure("nao_encontrado", `gh: #${ref} não é uma issue de ${path}`))
      return refs.map((ref) => [ref, readingOf(ref)] as const)
    })

  return {
    stories: (refs) =>
      Effect.map(Effect.forEach(Arr.chunksOf(refs, batchSize), summaries), (batches) => new Map(batches.flat())),

    offered: Effect.gen(function* () {
      const listed = yield* api.list(`${all}?labels=${encodeURIComponent(motorLabel)}&assignee=none&state=open`, Issue)
      const issues = listed.filter(({ pull_request }) => !pull_request)
      const free = yield* Effect.filter(issues, isBlocked, { negate: true })
      return free.map(({ number }) => number).sort((a, b) => a - b)
    }),

    me: Effect.map(api.get("user", User), personOf),

    mayPush: ({ login }) => mayPush(api, path, login),

    get: (ref) =>
      Effect.map(issueAt(ref), ({ title, body = "", html_url, state, assignees = [] }) => ({
        title,
        description: body,
        url: html_url,
        closed: state !== "open",
        assignees: assignees.map(personOf),
      })),

    comments: (ref) =>
      Effect.map(api.list(`${all}/${ref}/comments`, Comment), (comments) =>
        comments.map(({ user, body = "" }) => ({ authorId: user && personOf(user).id, body })),
      ),

    history: (ref) =>
      Effect.gen(function* () {
        const { labels = [] } = yield* issueAt(ref)
        const events = yield* api.list(`${all}/${ref}/events`, Event)
        const { issue } = (yield* api.graphql(editsQuery, { owner, name, number: ref }, Edits)).repository
        const where = (test: (event: typeof Event.Type) => boolean): ReadonlyArray<IssueEvent> =>
          events.filter(test).map(({ actor, created_at }) => eventOf(actor, created_at))
        return {
          hasLabel: labels.some(isMotorLabel),
          labellings: where(({ event, label }) => event === "labeled" && isMotorLabel(label)),
          edits: [
            ...where(({ event }) => event === "renamed"),
            ...(issue.userContentEdits?.nodes ?? []).map(({ editor, editedAt }) => eventOf(editor, editedAt)),
            ...(issue.lastEditedAt ? [eventOf(issue.editor, issue.lastEditedAt)] : []),
          ],
        }
      }),

    assign: (ref, { login }) =>
      Effect.map(api.send("POST", `${all}/${ref}/assignees`, { assignees: [login] }, Issue), ({ assignees = [] }) =>
        assignees.map(personOf),
      ),

    unassign: (ref, { login }) => write("DELETE", `${ref}/assignees`, { assignees: [login] }),

    relabel: (ref, add, remove) =>
      Effect.gen(function* () {
        if (add.length > 0) yield* write("POST", `${ref}/labels`, { labels: add })
        for (const label of remove) {
          // Removing a label that is not there is a 404.
          yield* write("DELETE", `${ref}/labels/${encodeURIComponent(label)}`, {}).pipe(whenRefused(undefined))
        }
      }),

    comment: (ref, body) => write("POST", `${ref}/comments`, { body }),

    close: (ref) => write("PATCH", `${ref}`, { state: "closed", state_reason: "completed" }),
  }
}

export const githubTracker: MakeTracker = repositoryIssues("gh", issuesOf)
