import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import type { DeclaredProject } from "../../../domain/projects/projects.ts"
import { NullableString } from "../../../domain/schema.ts"
import { failure } from "../../../domain/sources/source-failure.ts"
import { motorLabel, type Phase, stateFor, type Ticket } from "../../../domain/sources/tracker.ts"
import { quoted } from "../../../domain/text.ts"
import { Settings } from "../../../system/settings.ts"
import type { Call, MakeTracker, Tracker } from "../tracker.ts"
import { linearClient, type Request } from "./client.ts"

const pageSize = 100
const pageFields = "pageInfo { hasNextPage endCursor }"

const documents = {
  viewer: "query { viewer { id } }",
  issue: `query($id: String!) { viewer { id }
    issue(id: $id) { id title description url state { id type } assignee { id } } }`,
  comments: `query($id: String!, $after: String) { issue(id: $id) {
    comments(first: ${pageSize}, after: $after) { nodes { body createdAt } ${pageFields} } } }`,
  // One missing issue would null a whole batch of aliases; a filter just leaves it out.
  byNumber: `query($team: String!, $numbers: [Float!]) { issues(first: ${pageSize}, includeArchived: true,
    filter: { team: { key: { eq: $team } }, number: { in: $numbers } }) { nodes { number title url state { name } } } }`,
  // Nested lists multiply a query's cost, so these pages are short.
  offered: `query($team: String!, $label: String!, $group: String!, $inGroup: String!, $after: String) { issues(first: 25, after: $after,
    filter: { team: { key: { eq: $team } }, assignee: { null: true },
      labels: { some: { or: [{ name: { eq: $label } }, { name: { eq: $inGroup }, parent: { name: { eq: $group } } }] } },
      state: { type: { in: ["backlog", "unstarted"] } } }) {
    nodes { number priority inverseRelations(first: 50) { nodes { type issue { state { type } } } } } ${pageFields} } }`,
  states: `query($team: String!) { workflowStates(first: ${pageSize}, filter: { team: { key: { eq: $team } } }) {
    nodes { id name type position } } }`,
  update: "mutation($id: String!, $input: IssueUpdateInput!) { done: issueUpdate(id: $id, input: $input) { success } }",
  comment:
    "mutation($id: String!, $body: String!) { done: commentCreate(input: { issueId: $id, body: $body }) { success } }",
}

const Id = Schema.Struct({ id: Schema.String })
const PageInfo = Schema.Struct({ hasNextPage: Schema.Boolean, endCursor: NullableString })
const nodesOf = <Fields extends Schema.Struct.Fields>(fields: Fields) => ({
  nodes: Schema.Array(Schema.Struct(fields)),
})
const pageOf = <Fields extends Schema.Struct.Fields>(fields: Fields) =>
  Schema.Struct({ ...nodesOf(fields), pageInfo: PageInfo })

const Issue = Schema.Struct({
  viewer: Id,
  issue: Schema.Struct({
    id: Schema.String,
    title: Schema.String,
    description: NullableString,
    url: Schema.String,
    state: Schema.Struct({ id: Schema.String, type: Schema.String }),
    assignee: Schema.NullOr(Id),
  }),
})
const Comments = Schema.Struct({
  issue: Schema.Struct({ comments: pageOf({ body: Schema.String, createdAt: Schema.String }) }),
})
const ByNumber = Schema.Struct({
  issues: Schema.Struct(
    nodesOf({
      number: Schema.Int,
      title: Schema.String,
      url: Schema.String,
      state: Schema.Struct({ name: Schema.String }),
    }),
  ),
})
const StateType = Schema.Struct({ type: Schema.String })
const Offer = Schema.Struct({
  number: Schema.Int,
  priority: Schema.Number,
  inverseRelations: Schema.Struct(nodesOf({ type: Schema.String, issue: Schema.Struct({ state: StateType }) })),
})
const Offered = Schema.Struct({ issues: pageOf(Offer.fields) })
const States = Schema.Struct({
  workflowStates: Schema.Struct(
    nodesOf({ id: Schema.String, name: Schema.String, type: Schema.String, position: Schema.Number }),
  ),
})
const Done = Schema.Struct({ done: Schema.Struct({ success: Schema.Boolean }) })

const allPages = <A>(
  page: (after: string | null) => Call<{ readonly nodes: ReadonlyArray<A>; readonly pageInfo: typeof PageInfo.Type }>,
  after: string | null = null,
): Call<ReadonlyArray<A>> =>
  Effect.flatMap(page(after), ({ nodes, pageInfo: { hasNextPage, endCursor } }) =>
    hasNextPage && endCursor !== after
      ? Effect.map(allPages(page, endCursor), (rest) => [...nodes, ...rest])
      : Effect.succeed(nodes),
  )

const [group, inGroup] = motorLabel.split(":")

/** Linear's screens turn a label typed as `own:motor` into the label `motor` of the group `own`. */
const labelNames = { label: motorLabel, group, inGroup }

const isClosed = ({ type }: typeof StateType.Type): boolean => ["completed", "canceled", "duplicate"].includes(type)

/** In an inverse relation, `issue` is the other one. */
const isBlocked = ({ inverseRelations }: typeof Offer.Type): boolean =>
  inverseRelations.nodes.some(({ type, issue }) => type === "blocks" && !isClosed(issue.state))

/** 1 is urgent and 4 is low, but 0 is none. */
const urgency = (priority: number): number => priority || 5

/** The project's slug is the team's key: `dev/477` is DEV-477. */
const trackerOver = (request: Request, { slug, states }: DeclaredProject): Tracker => {
  const team = slug.toUpperCase()

  const mutate = (document: string, variables: object): Call<void> =>
    Effect.flatMap(request(document, variables, Done), ({ done }) =>
      done.success ? Effect.void : failure("proibido", "linear: a alteração foi recusada"),
    )
  const update = ({ id }: Ticket, input: object): Call<void> => mutate(documents.update, { id, input })

  const workflowStates = Effect.map(request(documents.states, { team }, States), (data) => data.workflowStates.nodes)

  const stateId = (phase: Phase): Call<string | undefined> =>
    Effect.flatMap(workflowStates, (nodes) => {
      const wanted = states[phase]
      const started = nodes.filter(({ type }) => type === "started").sort((a, b) => a.position - b.position)
      const state = stateFor(phase, wanted === undefined ? started : nodes, wanted)
      return state === undefined && wanted !== undefined
        ? failure("indisponivel", `linear: o time ${team} não tem o estado ${quoted(wanted)}`)
        : Effect.succeed((state ?? (phase === "working" ? started[0] : undefined))?.id)
    })

  return {
    scope: { tool: "linear" },

    stories: (refs) =>
      Effect.gen(function* () {
        const pages = yield* Effect.forEach(Arr.chunksOf(refs, pageSize), (numbers) =>
          request(documents.byNumber, { team, numbers }, ByNumber),
        )
        const found = new Map(pages.flatMap(({ issues }) => issues.nodes).map((issue) => [issue.number, issue]))
        return new Map(
          refs.map((ref) => {
            const issue = found.get(ref)
            return [
              ref,
              issue
                ? Either.right({ title: issue.title, status: issue.state.name, url: issue.url })
                : Either.left(failure("nao_encontrado", `linear: ${team}-${ref} não existe`)),
            ]
          }),
        )
      }),

    offered: Effect.map(
      allPages((after) =>
        Effect.map(request(documents.offered, { team, ...labelNames, after }, Offered), ({ issues }) => issues),
      ),
      (issues) =>
        issues
          .filter((issue) => !isBlocked(issue))
          .toSorted((a, b) => urgency(a.priority) - urgency(b.priority) || a.number - b.number)
          .map(({ number }) => number),
    ),

    hasProject: Effect.map(workflowStates, (all) => all.length > 0),

    ticket: (ref) =>
      Effect.gen(function* () {
        const id = `${team}-${ref}`
        // Comments first: a claim assigns before it signs, so no signature is seen without its assignment.
        const comments = yield* allPages((after) =>
          Effect.map(request(documents.comments, { id, after }, Comments), ({ issue }) => issue.comments),
        )
        const { viewer, issue } = yield* request(documents.issue, { id }, Issue)
        return {
          id: issue.id,
          ref,
          title: issue.title,
          description: issue.description ?? "",
          url: issue.url,
          stateId: issue.state.id,
          closed: isClosed(issue.state),
          assignee: issue.assignee === null ? "nobody" : issue.assignee.id === viewer.id ? "us" : "other",
          comments: comments
            .toSorted((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt))
            .map(({ body }) => body),
        }
      }),

    take: (ticket) =>
      Effect.gen(function* () {
        const { viewer } = yield* request(documents.viewer, {}, Schema.Struct({ viewer: Id }))
        yield* update(ticket, { assigneeId: viewer.id, stateId: yield* stateId("working") })
      }),

    putBack: (ticket, before) =>
      update(ticket, { stateId: before.stateId, ...(!before.assigned && { assigneeId: null }) }),

    sendToReview: (ticket) =>
      Effect.flatMap(stateId("review"), (id) => (id ? update(ticket, { stateId: id }) : Effect.void)),

    comment: ({ id }, body) => mutate(documents.comment, { id, body }),
  }
}

export const linearTracker: MakeTracker = (project) =>
  Effect.map(Settings, (settings) => trackerOver(linearClient(settings), project))
