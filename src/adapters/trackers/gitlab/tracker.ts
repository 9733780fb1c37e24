import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { maybe } from "../../../domain/schema.ts"
import { failure } from "../../../domain/sources/source-failure.ts"
import { motorLabel, type TrackedStory } from "../../../domain/sources/tracker.ts"
import type { IssueEvent, Person } from "../../../domain/trackers/vetting.ts"
import { type Api, type Reading, whenRefused } from "../../forge/api.ts"
import { withoutQuickActions } from "../../forge/gitlab/merge-requests.ts"
import { currentUser, mayPush, projectPath } from "../../forge/gitlab/project.ts"
import { type Issues, repositoryIssues } from "../repository-issues.ts"
import type { Call, MakeTracker } from "../tracker.ts"

const User = Schema.Struct({ id: Schema.Int, username: Schema.String })

const Issue = Schema.Struct({
  iid: Schema.Int,
  title: Schema.String,
  description: maybe(Schema.String),
  state: Schema.String,
  web_url: Schema.String,
  labels: maybe(Schema.Array(Schema.String)),
  assignees: maybe(Schema.Array(User)),
})
type Issue = typeof Issue.Type

const Links = Schema.Array(Schema.Struct({ link_type: Schema.String, state: Schema.String }))

const Note = Schema.Struct({
  id: Schema.Int,
  body: Schema.String,
  system: maybe(Schema.Boolean),
  author: maybe(User),
  created_at: Schema.String,
})

const LabelEvent = Schema.Struct({
  action: Schema.String,
  user: maybe(User),
  created_at: Schema.String,
  label: maybe(Schema.Struct({ name: Schema.String })),
})

/** System notes are the only record of edits. One that also ticks a box is recorded as the tick alone. */
const recordsEdit = /changed (the )?(description|title)|marked the (task|checklist item)/

const batchSize = 50

const personOf = ({ id, username }: typeof User.Type): Person => ({ id: String(id), login: username })

const eventOf = (user: typeof User.Type | undefined, time: string): IssueEvent => ({
  by: user && personOf(user),
  at: Date.parse(time),
})

const issuesOf = (api: Api, path: string): Issues => {
  const all = `${projectPath(path)}/issues`
  const issueAt = (ref: number): Call<Issue> => api.get(`${all}/${ref}`, Issue)
  const update = (ref: number, changes: object): Call<Issue> => api.send("PUT", `${all}/${ref}`, changes, Issue)

  const notesOf = (ref: number): Call<ReadonlyArray<typeof Note.Type>> =>
    Effect.map(api.list(`${all}/${ref}/notes`, Note), (notes) => notes.toSorted((a, b) => a.id - b.id))

  /** The links come in one piece, whatever page is asked for. */
  const isBlocked = (ref: number): Call<boolean> =>
    api.get(`${all}/${ref}/links`, Links).pipe(
      Effect.map((links) => links.some(({ link_type, state }) => link_type === "is_blocked_by" && state !== "closed")),
      whenRefused(false),
    )

  const readingOf = (ref: number, issue: Issue | undefined): Reading<TrackedStory> =>
    issue
      ? Either.right({
          title: issue.title,
          status: issue.state === "closed" ? "fechada" : "aberta",
          url: issue.web_url,
        })
      : Either.left(failure("nao_encontrado", `glab: #${ref} não é uma issue de ${path}`))

  return {
    stories: (refs) =>
      Effect.gen(function* () {
        const batches = yield* Effect.forEach(Arr.chunksOf(refs, batchSize), (batch) =>
          api.list(`${all}?${batch.map((ref) => `iids%5B%5D=${ref}`).join("&")}`, Issue),
        )
        const found = new Map(batches.flat().map((issue) => [issue.iid, issue]))
        return new Map(refs.map((ref) => [ref, readingOf(ref, found.get(ref))]))
      }),

    offered: Effect.gen(function* () {
      const filter = `labels=${encodeURIComponent(motorLabel)}&state=opened&assignee_id=None&issue_type=issue`
      const refs = (yield* api.list(`${all}?${filter}`, Issue)).map(({ iid }) => iid).sort((a, b) => a - b)
      return yield* Effect.filter(refs, isBlocked, { negate: true })
    }),

    me: Effect.map(currentUser(api), personOf),

    mayPush: ({ id }) => mayPush(api, path, id),

    get: (ref) =>
      Effect.map(issueAt(ref), ({ title, description = "", web_url, state, assignees = [] }) => ({
        title,
        description,
        url: web_url,
        closed: state === "closed",
        assignees: assignees.map(personOf),
      })),

    comments: (ref) =>
      Effect.map(notesOf(ref), (notes) =>
        notes.filter(({ system }) => !system).map(({ author, body }) => ({ authorId: author?.id.toString(), body })),
      ),

    history: (ref) =>
      Effect.gen(function* () {
        const { labels = [] } = yield* issueAt(ref)
        const events = yield* api.list(`${all}/${ref}/resource_label_events`, LabelEvent)
        return {
          hasLabel: labels.includes(motorLabel),
          labellings: events
            .filter(({ action, label }) => action === "add" && label?.name === motorLabel)
            .map(({ user, created_at }) => eventOf(user, created_at))
            .sort((a, b) => a.at - b.at),
          edits: (yield* notesOf(ref))
            .filter(({ system, body }) => system && recordsEdit.test(body))
            .map(({ author, created_at }) => eventOf(author, created_at)),
        }
      }),

    assign: (ref, { id }) =>
      Effect.map(update(ref, { assignee_ids: [Number(id)] }), ({ assignees = [] }) => assignees.map(personOf)),

    unassign: (ref, person) =>
      Effect.flatMap(issueAt(ref), ({ assignees = [] }) => {
        const others = assignees.map(({ id }) => id).filter((id) => String(id) !== person.id)
        return update(ref, { assignee_ids: others.length > 0 ? others : [0] })
      }),

    relabel: (ref, add, remove) => update(ref, { add_labels: add.join(","), remove_labels: remove.join(",") }),

    comment: (ref, text) =>
      api.send("POST", `${all}/${ref}/notes`, { body: withoutQuickActions(text) }, Schema.Unknown),

    close: (ref) => update(ref, { state_event: "close" }),
  }
}

export const gitlabTracker: MakeTracker = repositoryIssues("glab", issuesOf)
