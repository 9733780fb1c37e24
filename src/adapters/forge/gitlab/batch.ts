import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Random from "effect/Random"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import type { Approval, MergeRequestRef, ObservedMergeRequest } from "../../../domain/deliveries/merge-request.ts"
import { maybe } from "../../../domain/schema.ts"
import { failure, type SourceFailure } from "../../../domain/sources/source-failure.ts"
import { type Api, decode, type GraphqlAnswer, graphqlFailure, type Reading, type Request } from "../api.ts"
import { projectsOf } from "../batches.ts"
import { type Dialect, fingerprint } from "../dialect.ts"
import { conflictOf, lacksApproval, mergeRequestsPath, pipelineOf, stateOf } from "./merge-requests.ts"

// A field added to either list raises `selectionComplexity` in batches.ts.
const requiredFields = `iid webUrl title state draft diffHeadSha sourceBranch targetBranch detailedMergeStatus conflicts
  approved approvedBy(first: 1) { nodes { username } } headPipeline { status }`

/** A server refuses the whole query for one field that it lacks, so each of these is dropped if a refusal names it. */
const optionalFields: ReadonlyArray<string> = [
  "mergeCommitSha",
  "updatedAt",
  "userNotesCount",
  "resolvedDiscussionsCount",
  "headPipeline { id }",
  "headPipeline { finishedAt }",
  "reviewers(first: 20) { nodes { mergeRequestInteraction { reviewState } } }",
]

const Reviewer = Schema.Struct({ mergeRequestInteraction: maybe(Schema.Struct({ reviewState: maybe(Schema.String) })) })

const Node = Schema.Struct({
  webUrl: maybe(Schema.String),
  title: Schema.String,
  state: Schema.NonEmptyString,
  draft: Schema.Boolean,
  diffHeadSha: maybe(Schema.String),
  sourceBranch: Schema.String,
  targetBranch: Schema.String,
  detailedMergeStatus: maybe(Schema.String),
  conflicts: maybe(Schema.Boolean),
  approved: maybe(Schema.Boolean),
  approvedBy: maybe(Schema.Struct({ nodes: Schema.Array(Schema.Unknown) })),
  headPipeline: Schema.optional(
    Schema.NullOr(Schema.Struct({ status: Schema.String, id: maybe(Schema.String), finishedAt: maybe(Schema.String) })),
  ),
  mergeCommitSha: maybe(Schema.String),
  updatedAt: maybe(Schema.String),
  userNotesCount: maybe(Schema.Int),
  resolvedDiscussionsCount: maybe(Schema.Int),
  reviewers: maybe(Schema.Struct({ nodes: maybe(Schema.Array(Schema.NullOr(Reviewer))) })),
})
type Node = typeof Node.Type

const hasNodes = Schema.is(Schema.Struct({ mergeRequests: Schema.Struct({ nodes: Schema.Array(Schema.Unknown) }) }))
const hasIid = Schema.is(Schema.Struct({ iid: Schema.String }))
const awaitsCheck = Schema.is(
  Schema.Struct({
    iid: Schema.String,
    state: Schema.Literal("opened"),
    detailedMergeStatus: Schema.Literal("UNCHECKED"),
  }),
)

/** `approved` only says that no approval is missing, which also holds when none is required. */
const approvalOf = ({ approved, approvedBy }: Node, readiness: string): Approval | null => {
  if (lacksApproval(readiness)) return "pendente"
  if (typeof approved !== "boolean") return null
  if (!approved) return "pendente"
  return approvedBy?.nodes.length ? "aprovada" : "nao_exigida"
}

const fromNode = (node: Node, url: string): ObservedMergeRequest => {
  const readiness = node.detailedMergeStatus?.toLowerCase() ?? ""
  const pipeline = pipelineOf(node.headPipeline)
  // The merge status names only the first obstacle, and on the free plan a request for changes is none.
  const changesRequested =
    readiness === "requested_changes" ||
    (node.reviewers?.nodes ?? []).some((each) => each?.mergeRequestInteraction?.reviewState === "REQUESTED_CHANGES")
  return {
    state: stateOf(node.state, node.draft, readiness),
    webUrl: node.webUrl ?? url,
    title: node.title,
    head: node.diffHeadSha ?? null,
    sourceBranch: node.sourceBranch,
    targetBranch: node.targetBranch,
    pipeline,
    approval: approvalOf(node, readiness),
    changesRequested,
    // An approval may outlive a push, and this query cannot tell which commit it was for.
    headApproved: changesRequested || node.approvedBy?.nodes.length === 0 ? false : null,
    conflict: conflictOf(node.conflicts, readiness),
    mergeCommit: node.mergeCommitSha ?? null,
    activity: fingerprint(pipeline !== "falhou" && !changesRequested && node.userNotesCount === 0, [
      node.diffHeadSha,
      pipeline === "falhou" && node.headPipeline,
      changesRequested,
      node.updatedAt,
      node.userNotesCount,
      node.resolvedDiscussionsCount,
    ]),
  }
}

/** GitLab leaves out, with no error, both what does not exist and what the token may not see. */
const whyAbsent = ({ errors }: GraphqlAnswer, alias: string, ref: MergeRequestRef): SourceFailure => {
  const own = errors.filter(({ path }) => !path || path[0] === alias)
  return own.length > 0
    ? graphqlFailure("glab", own)
    : failure("nao_encontrado", `glab: ${ref.path}!${ref.number} não existe em ${ref.host}, ou o token não a enxerga`)
}

const nodesOf = ({ data }: GraphqlAnswer, alias: string): ReadonlyArray<unknown> => {
  const project = data[alias]
  return hasNodes(project) ? project.mergeRequests.nodes : []
}

const readRef = (answer: GraphqlAnswer, alias: string, ref: MergeRequestRef): Reading<ObservedMergeRequest> => {
  const found = nodesOf(answer, alias).find((node) => hasIid(node) && node.iid === String(ref.number))
  return found === undefined
    ? Either.left(whyAbsent(answer, alias, ref))
    : Either.map(decode(Node, found), (node) => fromNode(node, ref.url))
}

const ask = (
  api: Api,
  refs: ReadonlyArray<MergeRequestRef>,
  optional: ReadonlyArray<string>,
): Request<GraphqlAnswer> => {
  const projects = projectsOf(refs).map((path) => ({
    path,
    iids: refs.filter((ref) => ref.path === path).map(({ number }) => String(number)),
  }))
  const parameters = projects.map((_, i) => `$path${i}: ID!, $iids${i}: [String!]`).join(", ")
  const selections = projects.map(
    ({ iids }, i) =>
      `p${i}: project(fullPath: $path${i}) { mergeRequests(iids: $iids${i}, first: ${iids.length}) { nodes { ...Facts } } }`,
  )
  const fragment = `fragment Facts on MergeRequest { ${requiredFields} ${optional.join(" ")} }`
  const variables = projects.flatMap(({ path, iids }, i) =>
    Record.toEntries({ [`path${i}`]: path, [`iids${i}`]: iids }),
  )
  const query = `query(${parameters}) { ${selections.join(" ")} } ${fragment}`
  return Effect.catchAll(api.partialGraphql(query, Object.fromEntries(variables)), (cause) => {
    const unknown = Array.from(cause.message.matchAll(/field ['"](\w+)/gi), ([, name]) => name)
    const known = optional.filter((field) => !field.split(/\W+/).some((name) => unknown.includes(name)))
    return known.length < optional.length ? ask(api, refs, known) : cause
  })
}

/** A push to either branch voids an MR's merge check, and reading it through GraphQL never starts another. */
const recheckEndpoints = (path: string, nodes: ReadonlyArray<unknown>): ReadonlyArray<string> => {
  const iids = nodes.filter(awaitsCheck).map(({ iid }) => `iids[]=${encodeURIComponent(iid)}`)
  const endpoint = `${mergeRequestsPath(path)}?with_merge_status_recheck=true&per_page=100&${iids.join("&")}`
  return iids.length === 0 ? [] : [endpoint]
}

export const observe: Dialect["observe"] = (api, { refs, rechecks }) =>
  Effect.gen(function* () {
    const projects = projectsOf(refs)
    const answer = yield* ask(api, refs, optionalFields)
    // Shuffled, so that a project whose checks never run cannot take the others' turn on every pass.
    const due = yield* Random.shuffle(projects.flatMap((path, i) => recheckEndpoints(path, nodesOf(answer, `p${i}`))))
    // A recheck that fails spoils no reading, and the next batch repeats it.
    yield* Effect.ignore(Effect.forEach(Chunk.take(due, rechecks), (endpoint) => api.get(endpoint, Schema.Unknown)))
    return new Map(refs.map((ref) => [ref.url, readRef(answer, `p${projects.indexOf(ref.path)}`, ref)]))
  })
