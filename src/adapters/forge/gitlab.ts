import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import type {
  Approval,
  MergeRequestRef,
  MergeState,
  ObservedMergeRequest,
  Pipeline,
} from "../../domain/deliveries/merge-request.ts"
import { maybe } from "../../domain/schema.ts"
import { failure, type SourceFailure } from "../../domain/sources/source-failure.ts"
import { projectsOf } from "./batches.ts"
import {
  type BatchAnswer,
  type BatchQuery,
  type Call,
  type Dialect,
  decoding,
  describeErrors,
  type Numbered,
  type Reading,
} from "./dialect.ts"

const fragment = `fragment Facts on MergeRequest {
  iid webUrl title state draft mergedAt diffHeadSha sourceBranch targetBranch detailedMergeStatus conflicts
  approved approvedBy(first: 1) { nodes { username } } headPipeline { status }
}`

/** Null is an MR without a pipeline; lists leave the field out. */
const HeadPipeline = Schema.optional(Schema.NullOr(Schema.Struct({ status: Schema.String })))

const Node = Schema.Struct({
  webUrl: maybe(Schema.String),
  title: Schema.String,
  state: Schema.NonEmptyString,
  draft: Schema.Boolean,
  mergedAt: maybe(Schema.String),
  diffHeadSha: maybe(Schema.String),
  sourceBranch: Schema.String,
  targetBranch: Schema.String,
  detailedMergeStatus: maybe(Schema.String),
  conflicts: maybe(Schema.Boolean),
  approved: maybe(Schema.Boolean),
  approvedBy: maybe(Schema.Struct({ nodes: Schema.Array(Schema.Unknown) })),
  headPipeline: HeadPipeline,
})
type Node = typeof Node.Type

const Resource = Schema.Struct({
  iid: Schema.Int,
  web_url: Schema.String,
  title: Schema.String,
  state: Schema.NonEmptyString,
  draft: maybe(Schema.Boolean),
  work_in_progress: maybe(Schema.Boolean),
  merged_at: maybe(Schema.String),
  sha: maybe(Schema.String),
  source_branch: Schema.String,
  source_project_id: maybe(Schema.Int),
  target_branch: Schema.String,
  target_project_id: maybe(Schema.Int),
  detailed_merge_status: maybe(Schema.String),
  has_conflicts: maybe(Schema.Boolean),
  head_pipeline: HeadPipeline,
})

const hasNodes = Schema.is(Schema.Struct({ mergeRequests: Schema.Struct({ nodes: Schema.Array(Schema.Unknown) }) }))
const hasIid = Schema.is(Schema.Struct({ iid: Schema.String }))
const awaitsCheck = Schema.is(
  Schema.Struct({
    iid: Schema.String,
    state: Schema.Literal("opened"),
    detailedMergeStatus: Schema.Literal("UNCHECKED"),
  }),
)

/** Every other status is a pipeline that has yet to run. */
const pipelines: Readonly<Record<string, Pipeline>> = {
  success: "sucesso",
  failed: "falhou",
  canceling: "falhou",
  canceled: "falhou",
  running: "rodando",
  skipped: "sem",
}

/** Until the merge check has run, GitLab reports no conflict whether or not there is one. */
const beforeVerdict = ["unchecked", "checking", "preparing"]

const stateOf = (node: Node, readiness: string): MergeState => {
  if (node.state === "merged" || node.mergedAt) return "mesclada"
  if (node.state === "closed") return "fechada"
  if (node.draft) return "draft"
  return readiness === "mergeable" ? "pronta" : "aberta"
}

/** `approved` only says that no approval is missing, which also holds when none is required. */
const approvalOf = ({ approved, approvedBy }: Node, readiness: string): Approval | null => {
  if (readiness === "not_approved" || readiness === "requested_changes") return "pendente"
  if (typeof approved !== "boolean") return null
  if (!approved) return "pendente"
  return approvedBy?.nodes.length ? "aprovada" : "nao_exigida"
}

const pipelineOf = ({ headPipeline }: Node): Pipeline | null => {
  if (headPipeline === undefined) return null
  return headPipeline === null ? "sem" : (pipelines[headPipeline.status.toLowerCase()] ?? "pendente")
}

const fromNode = (node: Node, url: string): ObservedMergeRequest => {
  const readiness = node.detailedMergeStatus?.toLowerCase() ?? ""
  return {
    state: stateOf(node, readiness),
    webUrl: node.webUrl ?? url,
    title: node.title,
    head: node.diffHeadSha ?? null,
    sourceBranch: node.sourceBranch,
    targetBranch: node.targetBranch,
    pipeline: pipelineOf(node),
    approval: approvalOf(node, readiness),
    conflict: beforeVerdict.includes(readiness) ? null : (node.conflicts ?? null),
  }
}

const fromResource = (resource: typeof Resource.Type): Numbered => {
  const node: Node = {
    title: resource.title,
    state: resource.state,
    draft: Boolean(resource.draft || resource.work_in_progress),
    mergedAt: resource.merged_at,
    diffHeadSha: resource.sha,
    sourceBranch: resource.source_branch,
    targetBranch: resource.target_branch,
    detailedMergeStatus: resource.detailed_merge_status,
    conflicts: resource.has_conflicts,
    headPipeline: resource.head_pipeline,
  }
  return { number: resource.iid, observed: fromNode(node, resource.web_url) }
}

/** GitLab leaves out, with no error, both what does not exist and what the token may not see. */
const whyAbsent = ({ errors }: BatchAnswer, alias: string, ref: MergeRequestRef): SourceFailure => {
  const own = errors.filter(({ path }) => !path || path[0] === alias)
  return own.length > 0
    ? failure("indisponivel", `glab: ${describeErrors(own)}`)
    : failure("nao_encontrado", `glab: ${ref.path}!${ref.number} não existe em ${ref.host}, ou o token não a enxerga`)
}

const nodesOf = ({ data }: BatchAnswer, alias: string): ReadonlyArray<unknown> => {
  const project = data[alias]
  return hasNodes(project) ? project.mergeRequests.nodes : []
}

const readRef = (answer: BatchAnswer, alias: string, ref: MergeRequestRef): Reading<ObservedMergeRequest> => {
  const found = nodesOf(answer, alias).find((node) => hasIid(node) && node.iid === String(ref.number))
  return found === undefined
    ? Either.left(whyAbsent(answer, alias, ref))
    : decoding(Node, (node) => fromNode(node, ref.url))(found)
}

const mergeRequestsOf = (path: string): string => `projects/${encodeURIComponent(path)}/merge_requests`

/** A push to either branch voids an MR's merge check, and reading it through GraphQL never starts another. */
const recheck = (path: string, nodes: ReadonlyArray<unknown>): ReadonlyArray<Call<unknown>> => {
  const iids = nodes.filter(awaitsCheck).map(({ iid }) => `iids[]=${encodeURIComponent(iid)}`)
  const endpoint = `${mergeRequestsOf(path)}?with_merge_status_recheck=true&per_page=100&${iids.join("&")}`
  return iids.length === 0 ? [] : [{ endpoint, read: Either.right }]
}

const batch = (refs: ReadonlyArray<MergeRequestRef>): BatchQuery => {
  const projects = projectsOf(refs)
  const parameters = projects.map((_, i) => `$path${i}: ID!, $iids${i}: [String!]`).join(", ")
  const selections = projects.map(
    (_, i) =>
      `p${i}: project(fullPath: $path${i}) { mergeRequests(iids: $iids${i}, first: ${refs.length}) { nodes { ...Facts } } }`,
  )
  const variables = projects.flatMap((path, i) => {
    const iids = refs.filter((ref) => ref.path === path).map(({ number }) => String(number))
    return Object.entries({ [`path${i}`]: path, [`iids${i}`]: iids })
  })
  return {
    query: `query(${parameters}) { ${selections.join(" ")} } ${fragment}`,
    variables: Object.fromEntries(variables),
    read: (answer) => new Map(refs.map((ref) => [ref.url, readRef(answer, `p${projects.indexOf(ref.path)}`, ref)])),
    nudges: (answer) => projects.flatMap((path, i) => recheck(path, nodesOf(answer, `p${i}`))),
  }
}

/** GitLab runs a line such as `/merge` as a command. Markdown shows the escaped slash as a plain one. */
const withoutQuickActions = (text: string): string => text.replace(/^([ \t]*)\//gm, "$1\\/")

export const gitlab: Dialect = {
  urlSegment: "-/merge_requests",
  batch,
  get: ({ path, number }) => ({
    endpoint: `${mergeRequestsOf(path)}/${number}`,
    read: decoding(Resource, fromResource),
  }),
  fromBranch: (path, branch) => ({
    endpoint: `${mergeRequestsOf(path)}?state=all&per_page=100&source_branch=${encodeURIComponent(branch)}`,
    read: decoding(Schema.Array(Resource), (resources) =>
      resources.filter((mr) => mr.source_project_id === mr.target_project_id).map(fromResource),
    ),
  }),
  create: (path, { source, target, title, body }) => ({
    endpoint: mergeRequestsOf(path),
    body: { source_branch: source, target_branch: target, title, description: withoutQuickActions(body) },
    read: decoding(Resource, fromResource),
  }),
}
