import { once } from "node:events"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { buildSchema, GraphQLError, graphql } from "graphql"

/** The part of Linear's API that orq uses. Queries are validated against it and really executed. */
const schema = buildSchema(`
  type Query {
    viewer: User!
    issue(id: String!): Issue!
    issues(first: Int, after: String, includeArchived: Boolean, filter: IssueFilter): IssueConnection!
    workflowStates(first: Int, filter: WorkflowStateFilter): WorkflowStateConnection!
  }
  type Mutation {
    issueUpdate(id: String!, input: IssueUpdateInput!): Payload!
    commentCreate(input: CommentCreateInput!): Payload!
  }
  type Payload { success: Boolean! }
  type User { id: ID! }
  type PageInfo { hasNextPage: Boolean!, endCursor: String }
  type WorkflowState { id: ID!, name: String!, type: String!, position: Float! }
  type Comment { body: String!, createdAt: String! }
  type Issue {
    id: ID!, number: Float!, title: String!, description: String, url: String!, priority: Float!
    state: WorkflowState!, assignee: User, comments(first: Int, after: String): CommentConnection!
    inverseRelations(first: Int): IssueRelationConnection!
  }
  type IssueRelation { type: String!, issue: Issue! }
  type IssueRelationConnection { nodes: [IssueRelation!]! }
  type IssueConnection { nodes: [Issue!]!, pageInfo: PageInfo! }
  type CommentConnection { nodes: [Comment!]!, pageInfo: PageInfo! }
  type WorkflowStateConnection { nodes: [WorkflowState!]! }
  input StringComparator { eq: String, in: [String!] }
  input NumberComparator { in: [Float!] }
  input TeamFilter { key: StringComparator }
  input LabelFilter { name: StringComparator, parent: LabelFilter, or: [LabelFilter!] }
  input LabelCollectionFilter { some: LabelFilter }
  input NullableUserFilter { null: Boolean }
  input WorkflowStateFilter { team: TeamFilter, type: StringComparator }
  input IssueFilter {
    team: TeamFilter, number: NumberComparator, labels: LabelCollectionFilter
    assignee: NullableUserFilter, state: WorkflowStateFilter
  }
  input IssueUpdateInput { assigneeId: String, stateId: String }
  input CommentCreateInput { issueId: String, body: String }
`)

const states = [
  ["Todo", "unstarted"],
  ["In Progress", "started"],
  ["In Review", "started"],
  ["Done", "completed"],
].map(([name, type], position) => ({ id: `state-${position}`, name, type, position }))

export interface Issue {
  title: string
  description: string | null
  state: string
  /** `me` is the key's own user. */
  assignee: string | null
  /** A label in a group is written `group/label`. */
  labels: string[]
  /** By the other issue: what it is to this one, such as `blocks`. */
  relations: Record<string, string>
  priority: number
  /** Oldest first. */
  comments: string[]
}

/** Small, so that every list in the tests takes several pages. */
const pageSize = 2

function page<T>(all: T[], after?: string) {
  const end = Number(after ?? 0) + pageSize
  return { nodes: all.slice(end - pageSize, end), pageInfo: { hasNextPage: end < all.length, endCursor: String(end) } }
}

const matches = ({ name, parent, or }, path: string[]): boolean =>
  (!name || name.eq === path.at(-1)) &&
  (!parent || matches(parent, path.slice(0, -1))) &&
  (!or || or.some((filter) => matches(filter, path)))

const error = (message: string, code: string, type: string) => ({ errors: [{ message, extensions: { code, type } }] })

export async function startLinear(key: string) {
  const issues = new Map<string, Issue>()
  const requests: string[] = []
  let fault: { resetAt: number } | "down" | undefined
  let afterMutation = () => {}

  function find(id: string) {
    const issue = issues.get(id)
    if (issue) return issue
    throw new GraphQLError("Entity not found: Issue", { extensions: { code: "INPUT_ERROR", type: "invalid input" } })
  }

  function view(id: string) {
    const issue = find(id)
    const comments = issue.comments.map((body, index) => ({ body, createdAt: new Date(index * 1000).toISOString() }))
    return {
      ...issue,
      id,
      number: Number(id.split("-")[1]),
      url: `https://linear.test/issue/${id}`,
      state: states.find(({ name }) => name === issue.state),
      assignee: issue.assignee && { id: issue.assignee },
      inverseRelations: () => ({
        nodes: Object.entries(issue.relations).map(([other, type]) => ({ type, issue: view(other) })),
      }),
      comments: ({ after }) => page(comments.toReversed(), after),
    }
  }

  const rootValue = {
    viewer: { id: "me" },
    issue: ({ id }) => view(id),
    /** A team exists once it has an issue. */
    workflowStates: ({ filter: { team } }) => ({
      nodes: [...issues.keys()].some((id) => id.startsWith(`${team.key.eq}-`)) ? states : [],
    }),
    issues({ filter: { team, number, labels, assignee, state }, after }) {
      const found = [...issues.keys()]
        .filter((id) => id.startsWith(`${team.key.eq}-`))
        .map(view)
        .filter((issue) => !number || number.in.includes(issue.number))
        .filter((issue) => !labels || issue.labels.some((label) => matches(labels.some, label.split("/"))))
        .filter((issue) => !assignee?.null || !issue.assignee)
        .filter((issue) => !state || state.type.in.includes(issue.state?.type))
      return number ? { nodes: found } : page(found, after)
    },
    issueUpdate({ id, input }) {
      if ("assigneeId" in input) find(id).assignee = input.assigneeId
      if (input.stateId) find(id).state = states.find((state) => state.id === input.stateId)?.name ?? ""
      afterMutation()
      return { success: true }
    },
    commentCreate({ input }) {
      find(input.issueId).comments.push(input.body)
      afterMutation()
      return { success: true }
    },
  }

  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray().catch(() => [])).toString()
    if (body === "") return
    const { query, variables } = JSON.parse(body)
    requests.push(query)
    const reply = (status: number, answer: unknown, headers = {}) =>
      response.writeHead(status, headers).end(JSON.stringify(answer))
    if (fault === "down") return reply(502, "Bad Gateway")
    if (fault) {
      return reply(400, error("Rate limit exceeded", "RATELIMITED", "ratelimited"), {
        "x-ratelimit-requests-reset": fault.resetAt,
      })
    }
    if (request.headers.authorization !== key) {
      return reply(
        401,
        error("Authentication required, not authenticated", "AUTHENTICATION_ERROR", "authentication error"),
      )
    }
    reply(200, await graphql({ schema, source: query, variableValues: variables, rootValue }))
  })
  await once(server.listen(0, "127.0.0.1"), "listening")

  return {
    env: { ORQ_LINEAR_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/graphql` },
    requests,
    get: find,
    put(id: string, fields: Partial<Issue> = {}) {
      const blank = {
        title: `Issue ${id}`,
        description: null,
        state: "Todo",
        assignee: null,
        labels: [],
        relations: {},
        priority: 0,
        comments: [],
      }
      issues.set(id, { ...blank, ...issues.get(id), ...fields })
    },
    fail(next: typeof fault) {
      fault = next
    },
    /** Runs after each write has taken effect, and before it is answered. */
    onMutation(hook: () => void) {
      afterMutation = hook
    },
    async stop() {
      server.closeAllConnections()
      await once(server.close(), "close")
    },
  }
}
