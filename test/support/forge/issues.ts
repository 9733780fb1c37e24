import { GraphQLError, graphql } from "graphql"
import { schema } from "./github-graphql.ts"
import type { TestForge } from "./index.ts"
import { type Reply, viewer } from "./model.ts"

interface Happening {
  kind: "label" | "title" | "text" | "comment"
  by: string
  at: string
  body?: string
}

export interface Issue {
  number: number
  title: string
  body: string | null
  closed: boolean
  labels: string[]
  assignees: string[]
  blockers: number[]
  /** GitHub lists pull requests among the issues. */
  isPull: boolean
  history: Happening[]
}

const ok = (body: unknown): Reply => ({ status: 200, body })
const notFound: Reply = { status: 404, body: { message: "Not Found" } }

/** Gives the project at `url` issues, on whichever forge it is. */
export function serveIssues(forge: TestForge, url: string) {
  const issues = new Map<number, Issue>()
  const ids = { [viewer]: forge.putUser(viewer).id, member: forge.putUser("member").id }
  ids.outsider = forge.putUser("outsider", { role: "read" }).id
  const settings = { ignoresAssignments: false, onRequest: () => {} }
  let minutes = 0

  function get(number: number) {
    const issue = issues.get(number)
    if (!issue) throw new Error(`There is no issue ${number}.`)
    return issue
  }
  const note = (issue: Issue, kind: Happening["kind"], by: string, body?: string) =>
    issue.history.push({ kind, by, body, at: new Date(++minutes * 60_000).toISOString() })
  const past = (issue: Issue, ...kinds: string[]) => issue.history.filter(({ kind }) => kinds.includes(kind))
  const offered = (label: string | null) =>
    [...issues.values()].filter((each) => !each.closed && !each.assignees.length && each.labels.includes(label ?? ""))
  const relabel = (issue: Issue, add: string[], remove: string[]) => {
    issue.labels = [...new Set([...issue.labels, ...add])].filter((label) => label && !remove.includes(label))
  }
  const assign = (issue: Issue, logins: string[]) => {
    if (!settings.ignoresAssignments) issue.assignees = logins
  }

  const onGitHub = (issue: Issue) => ({
    number: issue.number,
    title: issue.title,
    body: issue.body,
    state: issue.closed ? "closed" : "open",
    html_url: `${url}/${issue.isPull ? "pull" : "issues"}/${issue.number}`,
    labels: issue.labels.map((name) => ({ name })),
    assignees: issue.assignees.map((login) => ({ login })),
    pull_request: issue.isPull ? {} : undefined,
    issue_dependencies_summary: { blocked_by: issue.blockers.filter((other) => !get(other).closed).length },
  })

  function asNode({ number }) {
    const issue = issues.get(number)
    if (!issue || issue.isPull) throw new GraphQLError("Could not resolve", { extensions: { type: "NOT_FOUND" } })
    const nodes = past(issue, "text").map(({ at, by }) => ({ editedAt: at, editor: { __typename: "User", login: by } }))
    const { editedAt, editor } = nodes.at(-1) ?? {}
    const { title, state, html_url } = onGitHub(issue)
    const userContentEdits = { nodes: nodes.toReversed() }
    return { title, state: state.toUpperCase(), url: html_url, lastEditedAt: editedAt, editor, userContentEdits }
  }

  function askGitHub(call: string, issue: Issue, body): unknown {
    const [, label] = /^DELETE labels\/(.+)/.exec(call) ?? []
    if (call === "GET comments") return past(issue, "comment").map(({ by, body }) => ({ body, user: { login: by } }))
    if (call === "GET events") {
      return past(issue, "label", "title").map(({ kind, by, at, body }) => ({
        event: kind === "label" ? "labeled" : "renamed",
        actor: { login: by },
        created_at: at,
        label: kind === "label" ? { name: body } : undefined,
      }))
    }
    if (call === "POST comments") note(issue, "comment", viewer, body.body)
    if (call === "POST assignees") assign(issue, [...issue.assignees, ...body.assignees])
    if (call === "DELETE assignees") issue.assignees = issue.assignees.filter((each) => !body.assignees.includes(each))
    if (call === "POST labels") relabel(issue, body.labels, [])
    if (label) relabel(issue, [], [decodeURIComponent(label)])
    if (call === "PATCH ") issue.closed = body.state === "closed"
    return onGitHub(issue)
  }

  const gitlabUser = (username: string) => ({ id: ids[username], username })

  const onGitLab = (issue: Issue) => ({
    iid: issue.number,
    title: issue.title,
    description: issue.body,
    state: issue.closed ? "closed" : "opened",
    web_url: `${url}/-/issues/${issue.number}`,
    labels: issue.labels,
    assignees: issue.assignees.map(gitlabUser),
  })

  function askGitLab(call: string, issue: Issue, body): unknown {
    const words = { title: "changed title from **a** to **b**", text: "changed the description" }
    if (call === "GET links")
      return issue.blockers.map((other) => ({ ...onGitLab(get(other)), link_type: "is_blocked_by" }))
    if (call === "GET resource_label_events") {
      return past(issue, "label").map(({ by, at, body }) => ({
        action: "add",
        user: gitlabUser(by),
        created_at: at,
        label: { name: body },
      }))
    }
    if (call === "GET notes") {
      return past(issue, "comment", "title", "text")
        .map(({ kind, by, at, body }, id) => ({
          id,
          body: words[kind] ?? body,
          system: kind !== "comment",
          author: gitlabUser(by),
          created_at: at,
        }))
        .toReversed()
    }
    if (call === "POST notes") note(issue, "comment", viewer, body.body)
    if (call === "PUT ") {
      const { assignee_ids, add_labels = "", remove_labels = "", state_event } = body
      if (assignee_ids)
        assign(
          issue,
          Object.keys(ids).filter((login) => assignee_ids.includes(ids[login])),
        )
      relabel(issue, add_labels.split(","), remove_labels.split(","))
      issue.closed ||= state_event === "close"
    }
    return onGitLab(issue)
  }

  forge.route(async (tool, { method, path, body: sent }) => {
    settings.onRequest()
    const { pathname, searchParams } = new URL(path, url)
    const body = sent ? JSON.parse(sent) : {}
    if (body.query?.includes("issue(number")) {
      const query = { source: body.query, variableValues: body.variables }
      const { data, errors } = await graphql({
        ...query,
        schema: schema(),
        rootValue: { repository: { issue: asNode } },
      })
      return ok({
        data,
        errors: errors?.map(({ extensions, path, message }) => ({ type: extensions.type, path, message })),
      })
    }
    const [matched, number, rest = ""] = /\/issues(?:\/(\d+)\/?(.*))?$/.exec(pathname) ?? []
    if (!matched) return undefined
    if (number === undefined) {
      const named = searchParams.getAll("iids[]").flatMap((iid) => issues.get(Number(iid)) ?? [])
      const found = searchParams.has("labels") ? offered(searchParams.get("labels")).toReversed() : named
      return ok(tool === "gh" ? found.map(onGitHub) : found.filter(({ isPull }) => !isPull).map(onGitLab))
    }
    const issue = issues.get(Number(number))
    return issue ? ok((tool === "gh" ? askGitHub : askGitLab)(`${method} ${rest}`, issue, body)) : notFound
  })

  return {
    get,
    settings,
    put(number: number, fields: Partial<Issue> = {}) {
      const blank = { title: `Issue ${number}`, body: null, closed: false, isPull: false }
      issues.set(number, { number, ...blank, labels: [], assignees: [], blockers: [], history: [], ...fields })
    },
    /** `by` is `member`, who may push, or `outsider`. */
    label(number: number, by: string) {
      relabel(get(number), ["own:motor"], [])
      note(get(number), "label", by, "own:motor")
    },
    edit: (number: number, by: string, what: "title" | "text" = "text") => note(get(number), what, by),
    comment: (number: number, by: string, body: string) => note(get(number), "comment", by, body),
    comments: (number: number) => past(get(number), "comment").map(({ body }) => body),
  }
}
