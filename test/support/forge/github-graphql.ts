import { readFileSync } from "node:fs"
import { buildSchema, GraphQLError, type GraphQLSchema, graphql } from "graphql"
import {
  type ForgeRequest,
  type Host,
  isOpen,
  type Job,
  latestReviews,
  type MergeRequest,
  mergedAt,
  type Note,
  nextId,
  notesOf,
  type Reply,
  type Review,
  type Thread,
  timeOf,
  type User,
  updatedAt,
  viewer,
} from "./model.ts"

// The package exports no path to its SDL, and importing it would parse 6 MB of JSON.
const schemaFile = new URL("../../../node_modules/@octokit/graphql-schema/schema.graphql", import.meta.url)
let publishedSchema: GraphQLSchema | undefined

export const schema = () => {
  publishedSchema ??= buildSchema(readFileSync(schemaFile, "utf8"), { assumeValid: true, noLocation: true })
  return publishedSchema
}

const rollups = { sucesso: "SUCCESS", falhou: "FAILURE", rodando: "PENDING", pendente: "EXPECTED", sem: null }
const reviewDecisions = { aprovada: "APPROVED", pendente: "REVIEW_REQUIRED", nao_exigida: null }
export const samlMessage = "Resource protected by organization SAML enforcement."
export const noDraftsMessage = "Draft pull requests are not supported in this repository."

export const mergeState = (pr: MergeRequest) => {
  if (!isOpen(pr) || pr.unchecked) return "UNKNOWN"
  if (pr.conflict) return "DIRTY"
  if (!pr.ready) return "BLOCKED"
  return pr.pipeline === "falhou" ? "UNSTABLE" : "CLEAN"
}

export const mergeable = (pr: MergeRequest) => (mergeState(pr) === "UNKNOWN" ? null : !pr.conflict)

const refuse = (type: string, message: string) => {
  throw new GraphQLError(message, { extensions: { type } })
}

const connection =
  <A>(all: A[]) =>
  ({ first, last, after }: { first?: number; last?: number; after?: string }) => {
    const start = last ? Math.max(0, all.length - last) : Number(after ?? 0)
    const end = start + (first ?? last ?? 0)
    const pageInfo = { hasNextPage: end < all.length, endCursor: String(end) }
    return { totalCount: all.length, nodes: all.slice(start, end), pageInfo }
  }

const asCheckRuns = (job: Job) => {
  const workflowRun = { databaseId: job.run, event: "pull_request", workflow: { name: "CI" } }
  const run = {
    __typename: "CheckRun",
    databaseId: job.id,
    name: job.name,
    status: "COMPLETED",
    conclusion: job.cause === "cancelled" ? "CANCELLED" : "FAILURE",
    startedAt: timeOf(job.id),
    summary: job.elsewhere ? job.log : null,
    checkSuite: {
      conclusion: job.cause === "allowed" ? "SUCCESS" : "FAILURE",
      ...(job.elsewhere ? { app: { slug: "other-ci" } } : { app: { slug: "github-actions" }, workflowRun }),
    },
  }
  const retry = { ...run, databaseId: job.id + 1e6, conclusion: "SUCCESS", startedAt: timeOf(job.id + 0.5) }
  return job.cause === "superseded" ? [retry, run] : [run]
}

const asActor = (user: User | undefined) => user && { __typename: user.bot ? "Bot" : "User", login: user.login }

const asComment = (note: Note) => ({
  id: `C_${note.id}`,
  body: note.body,
  state: note.pending ? "PENDING" : "SUBMITTED",
  diffHunk: "@@ -1,2 +1,2 @@\n-before\n+after",
  viewerDidAuthor: note.by.login === viewer,
  author: asActor(note.by),
  editor: asActor(note.editedBy),
})

const asReview = (review: Review) => ({
  ...asComment(review),
  state: review.verdict === "approve" ? "APPROVED" : "CHANGES_REQUESTED",
  commit: { oid: review.head },
})

const asThread = ({ id, resolved, path, line, notes }: Thread) => ({
  id,
  path,
  line,
  isResolved: resolved,
  isOutdated: false,
  comments: connection(notes.map(asComment)),
})

const asNode = (pr: MergeRequest) => {
  const statusCheckRollup = () => {
    if (pr.checksHidden) return refuse("FORBIDDEN", "Resource not accessible by personal access token")
    const contexts = connection(pr.jobs.filter(({ head }) => head === pr.head).flatMap(asCheckRuns))
    return rollups[pr.pipeline] && { state: rollups[pr.pipeline], contexts }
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
    mergeCommit: pr.merge && { oid: pr.merge.commit },
    updatedAt: updatedAt(pr),
    totalCommentsCount: notesOf(pr).filter(({ pending }) => !pending).length,
    reviews: connection(pr.reviews.map(asReview)),
    latestOpinionatedReviews: (page: { first?: number; writersOnly?: boolean }) =>
      connection(
        latestReviews(pr)
          .filter(({ by }) => !page.writersOnly || by.role === "write")
          .map(asReview),
      )(page),
    reviewThreads: connection(pr.threads.map(asThread)),
    comments: connection(pr.comments.map(asComment)),
    commits: { nodes: [{ commit: { statusCheckRollup } }] },
  }
}

const mutations = (host: Host) => {
  const pulls = host.projects.flatMap((project) => project.newestFirst().map((pr) => ({ project, pr })))
  const missing = () => refuse("NOT_FOUND", "Could not resolve to a node with that global id.")
  const setDraft =
    (draft: boolean) =>
    ({ input }) => {
      const { project, pr } = pulls.find((each) => each.pr.url === input.pullRequestId) ?? missing()
      if (draft && !project.drafts) refuse("UNPROCESSABLE", noDraftsMessage)
      return { pullRequest: asNode(project.put(pr.number, { draft })) }
    }
  return {
    convertPullRequestToDraft: setDraft(true),
    markPullRequestReadyForReview: setDraft(false),
    addPullRequestReviewThreadReply: ({ input }) => {
      const thread = pulls.flatMap(({ pr }) => pr.threads).find(({ id }) => id === input.pullRequestReviewThreadId)
      const note = { id: nextId(), by: host.viewer, body: input.body }
      ;(thread ?? missing()).notes.push(note)
      return { comment: asComment(note) }
    },
  }
}

export const execute = async (request: ForgeRequest, host: Host): Promise<Reply> => {
  const { query, variables } = JSON.parse(request.body)
  const repository = ({ owner, name }: { owner: string; name: string }) => {
    const project = host.project(`${owner}/${name}`)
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
    rootValue: { repository, ...mutations(host) },
  })
  const errors = result.errors?.map(({ extensions, path, message }) => ({ type: extensions.type, path, message }))
  return { status: 200, body: { data: result.data, errors } }
}
