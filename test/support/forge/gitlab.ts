import { graphql, parse } from "graphql"
import { complexityOf, limits, schema } from "./gitlab-schema.ts"
import {
  type FindProject,
  type ForgeRequest,
  isOpen,
  type MergeRequest,
  mergedAt,
  type Project,
  type Reply,
} from "./model.ts"

const PROJECT_ID = 7
const FORK_ID = 8

const pipelines = { sucesso: "success", falhou: "failed", rodando: "running", pendente: "pending", sem: null }

/** Only the first failing check is reported, and the pipeline is checked last. */
const mergeStatus = (mr: MergeRequest) => {
  if (mr.unchecked) return "unchecked"
  if (!isOpen(mr)) return "not_open"
  if (mr.draft) return "draft_status"
  if (mr.conflict) return "conflict"
  if (mr.ready) return "mergeable"
  if (mr.approval === "pendente") return "not_approved"
  if (mr.pipeline === "rodando" || mr.pipeline === "pendente") return "ci_still_running"
  return mr.pipeline === "falhou" ? "ci_must_pass" : "discussions_not_resolved"
}

const asListed = (mr: MergeRequest) => ({
  iid: mr.number,
  web_url: mr.url,
  title: mr.title,
  description: mr.body,
  state: mr.state === "open" ? "opened" : mr.state,
  draft: mr.draft,
  work_in_progress: mr.draft,
  merged_at: mergedAt(mr),
  sha: mr.head,
  source_branch: mr.sourceBranch,
  source_project_id: mr.fork ? FORK_ID : PROJECT_ID,
  target_branch: mr.targetBranch,
  target_project_id: PROJECT_ID,
  detailed_merge_status: mergeStatus(mr),
  has_conflicts: mr.conflict && !mr.unchecked,
})

const asDetailed = (mr: MergeRequest) => ({
  ...asListed(mr),
  head_pipeline: pipelines[mr.pipeline] && { status: pipelines[mr.pipeline] },
})

const asNode = (mr: MergeRequest) => {
  const rest = asDetailed(mr)
  return {
    iid: String(rest.iid),
    webUrl: rest.web_url,
    title: rest.title,
    state: rest.state,
    draft: rest.draft,
    mergedAt: rest.merged_at,
    diffHeadSha: rest.sha,
    sourceBranch: rest.source_branch,
    sourceProjectId: rest.source_project_id,
    targetBranch: rest.target_branch,
    targetProjectId: rest.target_project_id,
    detailedMergeStatus: rest.detailed_merge_status.toUpperCase(),
    conflicts: rest.has_conflicts,
    approved: mr.approval !== "pendente",
    approvedBy: { nodes: mr.approval === "aprovada" ? [{ username: "reviewer" }] : [] },
    headPipeline: rest.head_pipeline && { status: rest.head_pipeline.status?.toUpperCase() },
  }
}

/** Without the header GitLab reads the body as a form, and finds none of the fields. */
const fieldsOf = (request: ForgeRequest) => (request.contentType?.includes("json") ? JSON.parse(request.body) : {})

const refusedQuery = (message: string): Reply => ({ status: 200, body: { errors: [{ message }] } })

const execute = async (request: ForgeRequest, findProject: FindProject): Promise<Reply> => {
  const { query, variables } = fieldsOf(request)
  if (!query) return refusedQuery("Unexpected end of document")
  if (query.length > limits.characters) return refusedQuery("Query too large")
  const complexity = complexityOf(parse(query))
  if (complexity > limits.complexity) {
    return refusedQuery(`Query has complexity of ${complexity}, which exceeds max complexity of ${limits.complexity}`)
  }
  const project = ({ fullPath }: { fullPath: string }) => {
    const found = findProject(fullPath)
    if (!found || found.forbidden) return null
    return {
      mergeRequests: ({ iids, first = limits.nodes }: { iids?: string[]; first?: number }) => ({
        nodes: found
          .newestFirst()
          .filter((mr) => !iids || iids.includes(String(mr.number)))
          .slice(0, Math.min(first, limits.nodes))
          .map(asNode),
      }),
    }
  }
  return {
    status: 200,
    body: await graphql({ schema, source: query, variableValues: variables, rootValue: { project } }),
  }
}

/** The check runs in the background, so its verdict shows only on a later request. */
const recheck = (project: Project, mr: MergeRequest) => project.put(mr.number, { unchecked: false })

const list = (project: Project, query: URLSearchParams): Reply => {
  const state = query.get("state") ?? "all"
  const iids = query.getAll("iids[]")
  const page = project
    .newestFirst()
    .filter((mr) => state === "all" || asListed(mr).state === state)
    .filter((mr) => !query.has("source_branch") || mr.sourceBranch === query.get("source_branch"))
    .filter((mr) => iids.length === 0 || iids.includes(String(mr.number)))
    .slice(0, Math.min(Number(query.get("per_page") ?? 20), limits.nodes))
  if (query.get("with_merge_status_recheck") === "true") for (const mr of page) recheck(project, mr)
  return { status: 200, body: page.map(asListed) }
}

const create = (project: Project, request: ForgeRequest): Reply => {
  const { title, description = "", source_branch: sourceBranch, target_branch: targetBranch } = fieldsOf(request)
  if (!title || !sourceBranch || !targetBranch) {
    return { status: 400, body: { error: "title is missing, source_branch is missing, target_branch is missing" } }
  }
  if (sourceBranch === targetBranch) {
    return { status: 422, body: { message: ["You can't use same project/branch for source and target"] } }
  }
  const duplicate = project.openFrom(sourceBranch, targetBranch)
  if (duplicate) {
    const message = `Another open merge request already exists for this source branch: !${duplicate.number}`
    return { status: 409, body: { message: [message] } }
  }
  const quickAction = /^\/(merge|close)\b/im.exec(description.replaceAll("\r", ""))?.[1]?.toLowerCase()
  const state = quickAction === "merge" ? "merged" : quickAction === "close" ? "closed" : "open"
  const draft = title.startsWith("Draft:")
  return {
    status: 201,
    body: asDetailed(project.open({ title, body: description, sourceBranch, targetBranch, draft, state })),
  }
}

export const answerAsGitLab = (request: ForgeRequest, findProject: FindProject): Reply | Promise<Reply> => {
  const { pathname, searchParams } = new URL(request.path, "http://forge")
  if (pathname === "/api/graphql") return execute(request, findProject)

  const [, path = "", iid] = /^\/api\/v4\/projects\/([^/]+)\/merge_requests(?:\/(\d+))?$/.exec(pathname) ?? []
  const project = findProject(decodeURIComponent(path))
  if (!project) return { status: 404, body: { message: "404 Project Not Found" } }
  if (project.forbidden) return { status: 403, body: { message: "403 Forbidden" } }
  if (!iid) return request.method === "POST" ? create(project, request) : list(project, searchParams)
  const mr = project.mergeRequests.get(Number(iid))
  if (!mr) return { status: 404, body: { message: "404 Not found" } }
  recheck(project, mr)
  return { status: 200, body: asDetailed(mr) }
}
