import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type MergeRequestRef, type MergeState, unknownFacts } from "../../../domain/deliveries/merge-request.ts"
import { maybe } from "../../../domain/schema.ts"
import type { SourceFailure } from "../../../domain/sources/source-failure.ts"
import type { Api, Request } from "../api.ts"
import type { Dialect, Numbered } from "../dialect.ts"
import { repoPath } from "./repository.ts"

const Pull = Schema.Struct({
  number: Schema.Int,
  node_id: maybe(Schema.String),
  html_url: Schema.String,
  title: Schema.String,
  state: Schema.NonEmptyString,
  draft: maybe(Schema.Boolean),
  merged: maybe(Schema.Boolean),
  merged_at: maybe(Schema.String),
  merge_commit_sha: maybe(Schema.String),
  mergeable: maybe(Schema.Boolean),
  mergeable_state: maybe(Schema.String),
  head: Schema.Struct({ sha: Schema.String, ref: Schema.String }),
  base: Schema.Struct({ ref: Schema.String }),
})
type Pull = typeof Pull.Type

/** REST and GraphQL use the same words, in different case. */
export const stateOf = (state: string, draft: boolean, readiness: string): MergeState => {
  if (state.toLowerCase() === "merged") return "mesclada"
  if (state.toLowerCase() === "closed") return "fechada"
  if (draft) return "draft"
  return ["clean", "has_hooks"].includes(readiness.toLowerCase()) ? "pronta" : "aberta"
}

const fromPull = (pull: Pull): Numbered => {
  const merged = Boolean(pull.merged || pull.merged_at)
  return {
    number: pull.number,
    observed: {
      ...unknownFacts,
      state: stateOf(merged ? "merged" : pull.state, pull.draft ?? false, pull.mergeable_state ?? ""),
      webUrl: pull.html_url,
      title: pull.title,
      head: pull.head.sha,
      sourceBranch: pull.head.ref,
      targetBranch: pull.base.ref,
      conflict: typeof pull.mergeable === "boolean" ? !pull.mergeable : null,
      // Before the merge, this field holds a trial merge.
      mergeCommit: merged ? (pull.merge_commit_sha ?? null) : null,
    },
  }
}

const pullPath = ({ path, number }: MergeRequestRef): string => `${repoPath(path)}/pulls/${number}`
const ownerOf = (path: string): string => path.replace(/\/.*/, "")

const listed = (api: Api, path: string, filter: string): Request<ReadonlyArray<Numbered>> =>
  Effect.map(api.list(`${repoPath(path)}/pulls?${filter}`, Pull), (pulls) => pulls.map(fromPull))

export const get: Dialect["get"] = (api, ref) =>
  Effect.map(api.get(pullPath(ref), Pull), (pull) => fromPull(pull).observed)

/** Without the owner, GitHub ignores the filter. */
export const fromBranch: Dialect["fromBranch"] = (api, { path, fork }, branch) =>
  listed(api, path, `state=all&head=${encodeURIComponent(`${ownerOf(fork?.path ?? path)}:${branch}`)}`)

export const openInto: Dialect["openInto"] = (api, path, branch) =>
  listed(api, path, `state=open&base=${encodeURIComponent(branch)}`)

/** Some plans have no drafts in private repositories. */
const lacksDrafts = ({ message }: SourceFailure): boolean => /draft pull requests are not supported/i.test(message)

export const create: Dialect["create"] = (api, { path, fork }, { source, target, title, body, draft }) => {
  const head = fork ? { head: `${ownerOf(fork.path)}:${source}`, head_repo: fork.path } : { head: source }
  const open = (extra: object): Request<Pull> =>
    api.send("POST", `${repoPath(path)}/pulls`, { ...head, base: target, title, body, ...extra }, Pull)
  return Effect.map(draft ? Effect.catchIf(open({ draft }), lacksDrafts, () => open({})) : open({}), fromPull)
}

export const addLabel: Dialect["addLabel"] = (api, { path, number }, label) =>
  api.send("POST", `${repoPath(path)}/issues/${number}/labels`, { labels: [label] }, Schema.Unknown)

export const addReviewer: Dialect["addReviewer"] = (api, ref, login) => {
  const [, team] = login.split("/")
  const body = team ? { team_reviewers: [team] } : { reviewers: [login] }
  return api.send("POST", `${pullPath(ref)}/requested_reviewers`, body, Schema.Unknown)
}

/** REST cannot change this. */
const setDraft = (api: Api, { node_id: id }: Pull, draft: boolean): Request<unknown> => {
  const mutation = draft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview"
  const query = `mutation($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`
  return Effect.catchIf(api.graphql(query, { id }, Schema.Unknown), lacksDrafts, () => Effect.void)
}

export const update: Dialect["update"] = (api, ref, { target, title, body, draft }) =>
  Effect.gen(function* () {
    const fields = { base: target, title, body }
    const pull = yield* Object.values(fields).some((value) => value !== undefined)
      ? api.send("PATCH", pullPath(ref), fields, Pull)
      : api.get(pullPath(ref), Pull)
    if (draft === undefined || draft === Boolean(pull.draft)) return fromPull(pull).observed
    yield* setDraft(api, pull, draft)
    return yield* get(api, ref)
  })
