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
import { type FailureClass, failure, type SourceFailure, unreadable } from "../../domain/sources/source-failure.ts"
import {
  type BatchAnswer,
  type BatchQuery,
  type Dialect,
  decoding,
  describeErrors,
  type Numbered,
  type Reading,
} from "./dialect.ts"
import type { GraphqlError } from "./reply.ts"

const fragment = `fragment Facts on PullRequest {
  url title state isDraft headRefOid headRefName baseRefName mergeable mergeStateStatus reviewDecision
  commits(last: 1) { nodes { commit { statusCheckRollup { state } } } }
}`

const Commit = Schema.Struct({ statusCheckRollup: maybe(Schema.Struct({ state: Schema.String })) })

const Node = Schema.Struct({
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
  commits: Schema.Struct({ nodes: maybe(Schema.Array(Schema.NullOr(Schema.Struct({ commit: Commit })))) }),
})

const Pull = Schema.Struct({
  number: Schema.Int,
  html_url: Schema.String,
  title: Schema.String,
  state: Schema.NonEmptyString,
  draft: maybe(Schema.Boolean),
  merged: maybe(Schema.Boolean),
  merged_at: maybe(Schema.String),
  mergeable: maybe(Schema.Boolean),
  mergeable_state: maybe(Schema.String),
  head: Schema.Struct({ sha: Schema.String, ref: Schema.String }),
  base: Schema.Struct({ ref: Schema.String }),
})

const hasPullRequest = Schema.is(Schema.Struct({ pullRequest: Schema.Object }))

const pipelines: Readonly<Record<string, Pipeline>> = {
  SUCCESS: "sucesso",
  FAILURE: "falhou",
  ERROR: "falhou",
  PENDING: "rodando",
  EXPECTED: "pendente",
}
const conflicts: Readonly<Record<string, boolean>> = { CONFLICTING: true, MERGEABLE: false }
const classOfError: Readonly<Record<string, FailureClass>> = {
  NOT_FOUND: "nao_encontrado",
  FORBIDDEN: "proibido",
  INSUFFICIENT_SCOPES: "proibido",
}

/** REST and GraphQL use the same words, in different case. */
const stateOf = (state: string, draft: boolean, readiness: string): MergeState => {
  if (state.toLowerCase() === "merged") return "mesclada"
  if (state.toLowerCase() === "closed") return "fechada"
  if (draft) return "draft"
  return ["clean", "has_hooks"].includes(readiness.toLowerCase()) ? "pronta" : "aberta"
}

const fromNode = (node: typeof Node.Type, errors: ReadonlyArray<GraphqlError>): ObservedMergeRequest => {
  // A field that the token may not read is null, just like one with nothing to report.
  const isHidden = (field: string): boolean => errors.some(({ path }) => path?.includes(field))
  const rollup = node.commits.nodes?.[0]?.commit.statusCheckRollup
  const pipeline: Pipeline = rollup ? (pipelines[rollup.state] ?? "pendente") : "sem"
  const approval: Approval = node.reviewDecision === "APPROVED" ? "aprovada" : "pendente"
  return {
    state: stateOf(node.state, node.isDraft, node.mergeStateStatus),
    webUrl: node.url,
    title: node.title,
    head: node.headRefOid,
    sourceBranch: node.headRefName,
    targetBranch: node.baseRefName,
    pipeline: isHidden("commits") ? null : pipeline,
    approval: isHidden("reviewDecision") ? null : node.reviewDecision ? approval : "nao_exigida",
    conflict: conflicts[node.mergeable] ?? null,
  }
}

const fromPull = (pull: typeof Pull.Type): Numbered => ({
  number: pull.number,
  observed: {
    state: stateOf(
      pull.merged || pull.merged_at ? "merged" : pull.state,
      pull.draft ?? false,
      pull.mergeable_state ?? "",
    ),
    webUrl: pull.html_url,
    title: pull.title,
    head: pull.head.sha,
    sourceBranch: pull.head.ref,
    targetBranch: pull.base.ref,
    pipeline: null,
    approval: null,
    conflict: typeof pull.mergeable === "boolean" ? !pull.mergeable : null,
  },
})

const whyAbsent = (errors: ReadonlyArray<GraphqlError>): SourceFailure => {
  const reason = errors[0]?.type
  return errors.length === 0
    ? unreadable("gh: a resposta não trouxe o PR nem um erro")
    : failure(classOfError[reason ?? ""] ?? "indisponivel", `gh: ${describeErrors(errors)}`, { reason })
}

const readAlias = ({ data, errors }: BatchAnswer, alias: string): Reading<ObservedMergeRequest> => {
  const repository = data[alias]
  const own = errors.filter(({ path }) => path?.[0] === alias)
  return hasPullRequest(repository)
    ? decoding(Node, (node) => fromNode(node, own))(repository.pullRequest)
    : Either.left(whyAbsent(own.length > 0 ? own : errors.filter(({ path }) => !path)))
}

/** GitHub's `Int` has 32 bits, and one larger number would have the whole query refused. */
const canExist = ({ number }: MergeRequestRef): boolean => number < 2 ** 31

const batch = (refs: ReadonlyArray<MergeRequestRef>): BatchQuery => {
  const asked = [...refs.entries()].filter(([, ref]) => canExist(ref))
  const parameters = asked.map(([i]) => `$owner${i}: String!, $name${i}: String!`).join(", ")
  const selections = asked.map(
    ([i, { number }]) =>
      `p${i}: repository(owner: $owner${i}, name: $name${i}) { pullRequest(number: ${number}) { ...Facts } }`,
  )
  const variables = asked.flatMap(([i, { path }]) => {
    const [owner, name] = path.split("/")
    return Object.entries({ [`owner${i}`]: owner, [`name${i}`]: name })
  })
  const impossible = Either.left(failure("nao_encontrado", "o GitHub não tem PR com um número tão alto"))
  return {
    query: asked.length === 0 ? "{ __typename }" : `query(${parameters}) { ${selections.join(" ")} } ${fragment}`,
    variables: Object.fromEntries(variables),
    read: (answer) => new Map(refs.map((ref, i) => [ref.url, canExist(ref) ? readAlias(answer, `p${i}`) : impossible])),
  }
}

const pullsOf = (path: string): string => `repos/${path.split("/").map(encodeURIComponent).join("/")}/pulls`

export const github: Dialect = {
  urlSegment: "pull",
  batch,
  get: ({ path, number }) => ({ endpoint: `${pullsOf(path)}/${number}`, read: decoding(Pull, fromPull) }),
  fromBranch: (path, branch) => ({
    // Without the owner, GitHub ignores the filter.
    endpoint: `${pullsOf(path)}?state=all&per_page=100&head=${encodeURIComponent(`${path.split("/")[0]}:${branch}`)}`,
    read: decoding(Schema.Array(Pull), (pulls) => pulls.map(fromPull)),
  }),
  create: (path, { source, target, title, body }) => ({
    endpoint: pullsOf(path),
    body: { head: source, base: target, title, body },
    read: decoding(Pull, fromPull),
  }),
}
