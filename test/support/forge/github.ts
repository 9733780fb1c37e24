import { readFileSync } from "node:fs"
import { buildSchema, GraphQLError, type GraphQLSchema, graphql } from "graphql"
import {
  type FindProject,
  type ForgeRequest,
  isOpen,
  type MergeRequest,
  mergedAt,
  type Project,
  type Reply,
} from "./model.ts"

// The package exports no path to its SDL, and importing it would parse 6 MB of JSON.
const schemaFile = new URL("../../../node_modules/@octokit/graphql-schema/schema.graphql", import.meta.url)
let publishedSchema: GraphQLSchema | undefined

const schema = () => {
  publishedSchema ??= buildSchema(readFileSync(schemaFile, "utf8"), { assumeValid: true, noLocation: true })
  return publishedSchema
}

const rollups = { sucesso: "SUCCESS", falhou: "FAILURE", rodando: "PENDING", pendente: "EXPECTED", sem: null }
const reviewDecisions = { aprovada: "APPROVED", pendente: "REVIEW_REQUIRED", nao_exigida: null }
const samlMessage = "Resource protected by organization SAML enforcement."
const notFound: Reply = { status: 404, body: { message: "Not Found" } }

const mergeState = (pr: MergeRequest) => {
  if (!isOpen(pr) || pr.unchecked) return "UNKNOWN"
  if (pr.conflict) return "DIRTY"
  return pr.ready ? "CLEAN" : "BLOCKED"
}

const mergeable = (pr: MergeRequest) => (mergeState(pr) === "UNKNOWN" ? null : !pr.conflict)

const refuse = (type: string, message: string) => {
  throw new GraphQLError(message, { extensions: { type } })
}

const asNode = (pr: MergeRequest) => {
  const statusCheckRollup = () => {
    if (pr.checksHidden) return refuse("FORBIDDEN", "Resource not accessible by personal access token")
    return rollups[pr.pipeline] && { state: rollups[pr.pipeline] }
  }
  return {
    number: pr.number,
    url: pr.url,
    title: pr.title,
    state: isOpen(pr) ? "OPEN" : pr.state.toUpperCase(),
    isDraft: pr.draft,
    headRefOid: pr.head,
    headRefName: pr.sourceBranch,
    baseRefName: pr.targetBranch,
    isCrossRepository: pr.fork,
    mergedAt: mergedAt(pr),
    mergeable: mergeable(pr) === null ? "UNKNOWN" : pr.conflict ? "CONFLICTING" : "MERGEABLE",
    mergeStateStatus: mergeState(pr),
    reviewDecision: reviewDecisions[pr.approval],
    commits: { nodes: [{ commit: { statusCheckRollup } }] },
  }
}

const execute = async (request: ForgeRequest, findProject: FindProject): Promise<Reply> => {
  const { query, variables } = JSON.parse(request.body)
  const repository = ({ owner, name }: { owner: string; name: string }) => {
    const project = findProject(`${owner}/${name}`)
    if (!project) return refuse("NOT_FOUND", `Could not resolve to a Repository with the name '${owner}/${name}'.`)
    if (project.forbidden) return refuse("FORBIDDEN", samlMessage)
    return {
      pullRequest: ({ number }: { number: number }) => {
        const pr = project.mergeRequests.get(number)
        return pr ? asNode(pr) : refuse("NOT_FOUND", `Could not resolve to a PullRequest with the number of ${number}.`)
      },
    }
  }
  const result = await graphql({
    schema: schema(),
    source: query,
    variableValues: variables,
    rootValue: { repository },
  })
  const errors = result.errors?.map(({ extensions, path, message }) => ({ type: extensions.type, path, message }))
  return { status: 200, body: { data: result.data, errors } }
}

const headOwner = (project: Project, pr: MergeRequest) => (pr.fork ? "stranger" : project.path.split("/")[0])

const asListed = (project: Project, pr: MergeRequest) => ({
  number: pr.number,
  html_url: pr.url,
  title: pr.title,
  body: pr.body,
  state: isOpen(pr) ? "open" : "closed",
  draft: pr.draft,
  merged_at: mergedAt(pr),
  head: { sha: pr.head, ref: pr.sourceBranch, label: `${headOwner(project, pr)}:${pr.sourceBranch}` },
  base: { ref: pr.targetBranch },
})

const asDetailed = (project: Project, pr: MergeRequest) => ({
  ...asListed(project, pr),
  merged: pr.state === "merged",
  mergeable: mergeable(pr),
  mergeable_state: mergeState(pr).toLowerCase(),
})

const list = (project: Project, query: URLSearchParams): Reply => {
  const head = query.get("head") ?? ""
  const state = query.get("state") ?? "open"
  const body = project
    .newestFirst()
    .map((pr) => asListed(project, pr))
    .filter((pr) => state === "all" || pr.state === state)
    // GitHub ignores a head filter that lacks the owner.
    .filter((pr) => !head.includes(":") || pr.head.label === head)
  return { status: 200, body: body.slice(0, Number(query.get("per_page") ?? 30)) }
}

const invalid = (message: string): Reply => ({
  status: 422,
  body: { message: "Validation Failed", errors: [{ resource: "PullRequest", code: "custom", message }] },
})

const create = (project: Project, request: ForgeRequest): Reply => {
  const { title, body = "", head, base, draft = false } = JSON.parse(request.body)
  if (!title || !head || !base) return invalid("title, head and base are required")
  if (head === base) return invalid(`No commits between ${base} and ${head}`)
  if (project.openFrom(head, base))
    return invalid(`A pull request already exists for ${project.path.split("/")[0]}:${head}.`)
  return {
    status: 201,
    body: asDetailed(project, project.open({ title, body, draft, sourceBranch: head, targetBranch: base })),
  }
}

export const answerAsGitHub = (request: ForgeRequest, findProject: FindProject): Reply | Promise<Reply> => {
  const { pathname, searchParams } = new URL(request.path, "http://forge")
  const [graphqlPath, restPrefix] = request.host === "github.com" ? ["/graphql", ""] : ["/api/graphql", "/api/v3"]
  if (pathname === graphqlPath) return execute(request, findProject)

  const [, path = "", number] = new RegExp(`^${restPrefix}/repos/([^/]+/[^/]+)/pulls(?:/(\\d+))?$`).exec(pathname) ?? []
  const project = findProject(decodeURIComponent(path))
  if (!project) return notFound
  if (project.forbidden) return { status: 403, body: { message: samlMessage } }
  if (!number) return request.method === "POST" ? create(project, request) : list(project, searchParams)
  const pr = project.mergeRequests.get(Number(number))
  return pr ? { status: 200, body: asDetailed(project, pr) } : notFound
}
