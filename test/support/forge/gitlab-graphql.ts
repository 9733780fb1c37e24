import { graphql, parse } from "graphql"
import { asDetailed } from "./gitlab-resources.ts"
import { complexityOf, limits, schema } from "./gitlab-schema.ts"
import { type Host, latestReviews, type MergeRequest, notesOf, type Project, type Reply, updatedAt } from "./model.ts"

const asNode = (host: Host, project: Project, mr: MergeRequest) => {
  const rest = asDetailed(host, project, mr)
  const reviews = latestReviews(mr)
  const approvers = reviews.filter(({ verdict }) => verdict === "approve").map(({ by }) => by.login)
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
    approvedBy: {
      nodes: [...approvers, ...(mr.approval === "aprovada" ? ["reviewer"] : [])].map((username) => ({ username })),
    },
    reviewers: {
      nodes: reviews.map(({ verdict }) => ({
        mergeRequestInteraction: { reviewState: verdict === "approve" ? "APPROVED" : "REQUESTED_CHANGES" },
      })),
    },
    headPipeline: rest.head_pipeline && {
      id: `gid://gitlab/Ci::Pipeline/${rest.head_pipeline.id}`,
      status: rest.head_pipeline.status.toUpperCase(),
      finishedAt: rest.head_pipeline.finished_at,
    },
    mergeCommitSha: rest.merge_commit_sha,
    updatedAt: updatedAt(mr),
    userNotesCount: notesOf(mr).filter(({ pending }) => !pending).length,
    resolvedDiscussionsCount: mr.threads.filter(({ resolved }) => resolved).length,
  }
}

const refusedQuery = (message: string): Reply => ({ status: 200, body: { errors: [{ message }] } })

export const execute = async ({ query, variables }, host: Host): Promise<Reply> => {
  if (!query) return refusedQuery("Unexpected end of document")
  if (query.length > limits.characters) return refusedQuery("Query too large")
  const complexity = complexityOf(parse(query))
  if (complexity > limits.complexity) {
    return refusedQuery(`Query has complexity of ${complexity}, which exceeds max complexity of ${limits.complexity}`)
  }
  const project = ({ fullPath }: { fullPath: string }) => {
    const found = host.project(fullPath)
    if (!found || found.forbidden) return null
    return {
      mergeRequests: ({ iids, first = limits.nodes }: { iids?: string[]; first?: number }) => ({
        nodes: found
          .newestFirst()
          .filter((mr) => !iids || iids.includes(String(mr.number)))
          .slice(0, Math.min(first, limits.nodes))
          .map((mr) => asNode(host, found, mr)),
      }),
    }
  }
  return {
    status: 200,
    body: await graphql({ schema, source: query, variableValues: variables, rootValue: { project } }),
  }
}
