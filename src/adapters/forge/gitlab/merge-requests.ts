import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import {
  type MergeRequestRef,
  type MergeState,
  type Pipeline,
  unknownFacts,
} from "../../../domain/deliveries/merge-request.ts"
import { maybe } from "../../../domain/schema.ts"
import { failure } from "../../../domain/sources/source-failure.ts"
import type { Api, Request } from "../api.ts"
import type { Dialect, Numbered } from "../dialect.ts"
import { projectPath } from "./project.ts"

const Identified = Schema.Struct({ id: Schema.Int })

const Resource = Schema.Struct({
  iid: Schema.Int,
  web_url: Schema.String,
  title: Schema.String,
  state: Schema.NonEmptyString,
  draft: maybe(Schema.Boolean),
  work_in_progress: maybe(Schema.Boolean),
  merged_at: maybe(Schema.String),
  merge_commit_sha: maybe(Schema.String),
  squash_commit_sha: maybe(Schema.String),
  sha: maybe(Schema.String),
  source_branch: Schema.String,
  source_project_id: maybe(Schema.Int),
  target_branch: Schema.String,
  target_project_id: maybe(Schema.Int),
  detailed_merge_status: maybe(Schema.String),
  has_conflicts: maybe(Schema.Boolean),
  reviewers: maybe(Schema.Array(Identified)),
  /** Null is an MR without a pipeline; lists leave the field out. */
  head_pipeline: Schema.optional(Schema.NullOr(Schema.Struct({ status: Schema.String }))),
})
type Resource = typeof Resource.Type

/** Every other status is a pipeline that has yet to run. */
const pipelines: Readonly<Record<string, Pipeline>> = {
  success: "sucesso",
  failed: "falhou",
  canceling: "falhou",
  canceled: "falhou",
  running: "rodando",
  skipped: "sem",
}

export const pipelineOf = (pipeline: Resource["head_pipeline"]): Pipeline | null => {
  if (pipeline === undefined) return null
  return pipeline === null ? "sem" : (pipelines[pipeline.status.toLowerCase()] ?? "pendente")
}

export const stateOf = (state: string, draft: boolean, readiness: string): MergeState => {
  if (state === "merged") return "mesclada"
  if (state === "closed") return "fechada"
  if (draft) return "draft"
  return readiness === "mergeable" ? "pronta" : "aberta"
}

/** Until the merge check has run, GitLab reports no conflict whether or not there is one. */
export const conflictOf = (conflicts: boolean | undefined, readiness: string): boolean | null =>
  ["unchecked", "checking", "preparing"].includes(readiness) ? null : (conflicts ?? null)

export const lacksApproval = (readiness: string): boolean =>
  readiness === "not_approved" || readiness === "requested_changes"

const isDraft = (mr: Resource): boolean => Boolean(mr.draft || mr.work_in_progress)

const fromResource = (mr: Resource): Numbered => {
  const readiness = mr.detailed_merge_status ?? ""
  const state = stateOf(mr.merged_at ? "merged" : mr.state, isDraft(mr), readiness)
  return {
    number: mr.iid,
    observed: {
      ...unknownFacts,
      state,
      webUrl: mr.web_url,
      title: mr.title,
      head: mr.sha ?? null,
      sourceBranch: mr.source_branch,
      targetBranch: mr.target_branch,
      pipeline: pipelineOf(mr.head_pipeline),
      approval: lacksApproval(readiness) ? "pendente" : null,
      changesRequested: readiness === "requested_changes" || null,
      conflict: conflictOf(mr.has_conflicts, readiness),
      // A fast-forward makes no commit of its own, and leaves the target at the head.
      mergeCommit: state === "mesclada" ? (mr.merge_commit_sha ?? mr.squash_commit_sha ?? mr.sha ?? null) : null,
    },
  }
}

export const mergeRequestsPath = (path: string): string => `${projectPath(path)}/merge_requests`
export const mergeRequestPath = ({ path, number }: MergeRequestRef): string => `${mergeRequestsPath(path)}/${number}`

/** GitLab runs a line such as `/merge` as a command. Markdown shows the escaped slash as a plain one. */
export const withoutQuickActions = (text: string): string => text.replace(/^([ \t]*)\//gm, "$1\\/")

/** On GitLab, a draft is an MR whose title starts like this. */
const draftPrefix = /^(?:(?:draft:|\[draft\]|\(draft\))\s*)+/i

const titled = (title: string, draft: boolean): string => `${draft ? "Draft: " : ""}${title.replace(draftPrefix, "")}`

const put = (api: Api, ref: MergeRequestRef, fields: object): Request<Resource> =>
  api.send("PUT", mergeRequestPath(ref), fields, Resource)

export const get: Dialect["get"] = (api, ref) =>
  Effect.map(api.get(mergeRequestPath(ref), Resource), (mr) => fromResource(mr).observed)

export const fromBranch: Dialect["fromBranch"] = (api, { path, fork }, branch) =>
  Effect.map(
    api.list(`${mergeRequestsPath(path)}?state=all&source_branch=${encodeURIComponent(branch)}`, Resource),
    (listed) => listed.filter((mr) => mr.source_project_id === (fork?.id ?? mr.target_project_id)).map(fromResource),
  )

export const openInto: Dialect["openInto"] = (api, path, branch) =>
  Effect.map(
    api.list(`${mergeRequestsPath(path)}?state=opened&target_branch=${encodeURIComponent(branch)}`, Resource),
    (listed) => listed.map(fromResource),
  )

export const create: Dialect["create"] = (api, { path, fork }, { source, target, title, body, draft = false }) => {
  const fields = {
    source_branch: source,
    target_branch: target,
    target_project_id: fork?.targetId,
    title: titled(title, draft),
    description: withoutQuickActions(body),
  }
  return Effect.map(api.send("POST", mergeRequestsPath(fork?.path ?? path), fields, Resource), fromResource)
}

export const addLabel: Dialect["addLabel"] = (api, ref, label) => put(api, ref, { add_labels: label })

/** The list can only be replaced, and GitLab drops from it, with no error, whoever it does not accept. */
export const addReviewer: Dialect["addReviewer"] = (api, ref, login) =>
  Effect.gen(function* () {
    const [user] = yield* api.get(`users?username=${encodeURIComponent(login)}`, Schema.Array(Identified))
    if (!user) return yield* failure("nao_encontrado", `glab: ${ref.host} não tem esse usuário`)
    const { reviewers: before = [] } = yield* api.get(mergeRequestPath(ref), Resource)
    const ids = new Set([...before, user].map(({ id }) => id))
    const { reviewers: after } = yield* put(api, ref, { reviewer_ids: [...ids] })
    if (after?.every(({ id }) => id !== user.id)) return yield* failure("proibido", `glab: ${ref.host} não o aceitou`)
  })

export const update: Dialect["update"] = (api, ref, { target, title, body, draft }) =>
  Effect.gen(function* () {
    const mr = yield* api.get(mergeRequestPath(ref), Resource)
    const fields = {
      target_branch: target,
      title: titled(title ?? mr.title, draft ?? isDraft(mr)),
      description: body && withoutQuickActions(body),
    }
    return fromResource(yield* put(api, ref, fields)).observed
  })
