import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import type {
  Approval,
  MergeRequestRef,
  ObservedMergeRequest,
  Pipeline,
} from "../../../domain/deliveries/merge-request.ts"
import { maybe } from "../../../domain/schema.ts"
import { failure, unreadable } from "../../../domain/sources/source-failure.ts"
import { type Api, decode, type GraphqlAnswer, graphqlFailure, type Reading, type Request } from "../api.ts"
import { type Dialect, fingerprint } from "../dialect.ts"
import type { GraphqlError } from "../reply.ts"
import { blamesCode, checksOf, HeadChecks, headChecks, isRunning, pipelineOf, withoutSuperseded } from "./checks.ts"
import { connection, nodesOf } from "./graphql.ts"
import { stateOf } from "./pulls.ts"

/** `Activity` has an alias of its own: GitHub nulls a whole object for one field that fails, and the facts must survive. */
const fragments = `fragment Facts on PullRequest {
  url title state isDraft headRefOid headRefName baseRefName mergeable mergeStateStatus reviewDecision
  mergeCommit { oid }
  commits(last: 1) { nodes { commit { statusCheckRollup { state } } } }
  latestOpinionatedReviews(first: 50, writersOnly: true) { nodes { state commit { oid } } }
}
fragment Activity on PullRequest {
  updatedAt totalCommentsCount
  reviews(states: [COMMENTED, APPROVED, CHANGES_REQUESTED], last: 1) { nodes { id } }
  ${headChecks("first: 100")}
}`

const Oid = maybe(Schema.Struct({ oid: Schema.String }))
const Commit = Schema.Struct({ statusCheckRollup: maybe(Schema.Struct({ state: Schema.String })) })

const PullRequestFields = Schema.Struct({
  url: Schema.String,
  title: Schema.String,
  state: Schema.NonEmptyString,
  isDraft: Schema.Boolean,
  headRefOid: Schema.String,
  headRefName: Schema.String,
  baseRefName: Schema.String,
  mergeable: Schema.String,
  mergeStateStatus: Schema.String,
  reviewDecision: maybe(Schema.String),
  mergeCommit: Oid,
  commits: connection(Schema.Struct({ commit: Commit })),
  latestOpinionatedReviews: connection(Schema.Struct({ state: Schema.String, commit: Oid })),
})

const Activity = Schema.Struct({
  updatedAt: maybe(Schema.String),
  totalCommentsCount: maybe(Schema.Number),
  reviews: connection(Schema.Struct({ id: Schema.String })),
  commits: HeadChecks,
})

const Node = Schema.Struct({ pullRequest: PullRequestFields, activity: maybe(Activity) })
const hasPullRequest = Schema.is(Schema.Struct({ pullRequest: Schema.Object }))

const pipelines: Readonly<Record<string, Pipeline>> = {
  SUCCESS: "sucesso",
  FAILURE: "falhou",
  ERROR: "falhou",
  PENDING: "rodando",
  EXPECTED: "pendente",
}
const conflicts: Readonly<Record<string, boolean>> = { CONFLICTING: true, MERGEABLE: false }

const fromNode = (
  { pullRequest: pull, activity }: typeof Node.Type,
  errors: ReadonlyArray<GraphqlError>,
): ObservedMergeRequest => {
  // A field that the token may not read is null, just like one with nothing to report.
  const isHidden = (field: string): boolean =>
    errors.some(({ path }) => path?.[1] === "pullRequest" && path[2] === field)

  const rollup = nodesOf(pull.commits)[0]?.commit.statusCheckRollup
  const reported: Pipeline = rollup ? (pipelines[rollup.state] ?? "pendente") : "sem"
  const listed = activity && checksOf(activity)
  const checks = withoutSuperseded(nodesOf(listed))
  const seesAll = checks.length > 0 && !listed?.pageInfo?.hasNextPage && !listed?.nodes?.includes(null)
  // GitHub's own summaries stay red for a run that was replaced.
  const pipeline = reported === "falhou" && seesAll ? pipelineOf(checks) : reported
  const onlyStaleRed = pull.mergeStateStatus === "UNSTABLE" && reported === "falhou" && pipeline === "sucesso"

  const reviews = nodesOf(pull.latestOpinionatedReviews)
  const changesRequested = [pull.reviewDecision, ...reviews.map(({ state }) => state)].includes("CHANGES_REQUESTED")
  const approvesHead = reviews.some(({ state, commit }) => state === "APPROVED" && commit?.oid === pull.headRefOid)
  const approval: Approval = pull.reviewDecision === "APPROVED" ? "aprovada" : "pendente"

  const hasWords = activity?.totalCommentsCount !== 0 || nodesOf(activity.reviews).length > 0
  const failed = checks.some(isRunning) ? [] : checks.filter(blamesCode)
  return {
    state: stateOf(pull.state, pull.isDraft, onlyStaleRed ? "clean" : pull.mergeStateStatus),
    webUrl: pull.url,
    title: pull.title,
    head: pull.headRefOid,
    sourceBranch: pull.headRefName,
    targetBranch: pull.baseRefName,
    pipeline: isHidden("commits") ? null : pipeline,
    approval: isHidden("reviewDecision") ? null : pull.reviewDecision ? approval : "nao_exigida",
    changesRequested,
    headApproved: isHidden("latestOpinionatedReviews") ? null : approvesHead && !changesRequested,
    conflict: conflicts[pull.mergeable] ?? null,
    mergeCommit: pull.mergeCommit?.oid ?? null,
    activity: fingerprint(pipeline !== "falhou" && !hasWords, [
      pull.headRefOid,
      pipeline === "falhou" && failed.map(({ databaseId, context }) => databaseId ?? context),
      reviews,
      activity?.updatedAt,
      activity?.totalCommentsCount,
      activity?.reviews,
    ]),
  }
}

const readAlias = ({ data, errors }: GraphqlAnswer, alias: string): Reading<ObservedMergeRequest> => {
  const own = errors.filter(({ path }) => path?.[0] === alias)
  if (hasPullRequest(data[alias])) return Either.map(decode(Node, data[alias]), (node) => fromNode(node, own))
  const causes =
    own.length > 0 ? own.filter(({ path }) => path?.[1] !== "activity") : errors.filter(({ path }) => !path)
  return Either.left(
    causes.length > 0 ? graphqlFailure("gh", causes) : unreadable("gh: a resposta não trouxe o PR nem um erro"),
  )
}

/** GitHub's `Int` has 32 bits, and one larger number would have the whole query refused. */
const canExist = ({ number }: MergeRequestRef): boolean => number < 2 ** 31

const ask = (api: Api, refs: ReadonlyArray<MergeRequestRef>): Request<GraphqlAnswer> => {
  const asked = [...refs.entries()].filter(([, ref]) => canExist(ref))
  if (asked.length === 0) return Effect.succeed({ data: {}, errors: [] })
  const parameters = asked.map(([i]) => `$owner${i}: String!, $name${i}: String!`).join(", ")
  const selections = asked.map(
    ([i, { number }]) => `p${i}: repository(owner: $owner${i}, name: $name${i}) {
      pullRequest(number: ${number}) { ...Facts } activity: pullRequest(number: ${number}) { ...Activity }
    }`,
  )
  const variables = asked.flatMap(([i, { path }]) => {
    const [owner, name] = path.split("/")
    return Object.entries({ [`owner${i}`]: owner, [`name${i}`]: name })
  })
  return api.partialGraphql(
    `query(${parameters}) { ${selections.join(" ")} } ${fragments}`,
    Object.fromEntries(variables),
  )
}

const readRef = (answer: GraphqlAnswer, ref: MergeRequestRef, i: number): Reading<ObservedMergeRequest> =>
  canExist(ref)
    ? readAlias(answer, `p${i}`)
    : Either.left(failure("nao_encontrado", "o GitHub não tem PR com um número tão alto"))

export const observe: Dialect["observe"] = (api, { refs }) =>
  Effect.map(ask(api, refs), (answer) => new Map(refs.map((ref, i) => [ref.url, readRef(answer, ref, i)])))

export const approvedHead: Dialect["approvedHead"] = (api, ref) =>
  ask(api, [ref]).pipe(
    Effect.flatMap((answer) => readRef(answer, ref, 0)),
    Effect.map(({ head, headApproved }) => (headApproved ? head : null)),
  )
