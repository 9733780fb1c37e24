import {
  type Host,
  isOpen,
  type Job,
  type MergeRequest,
  mergedAt,
  type Note,
  type Project,
  timeOf,
  type User,
} from "./model.ts"

const strangersForkId = 8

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

export const asUser = ({ id, login }: User) => ({ id, username: login })

export const asListed = (host: Host, project: Project, mr: MergeRequest) => ({
  iid: mr.number,
  web_url: mr.url,
  title: mr.title,
  description: mr.body,
  state: mr.state === "open" ? "opened" : mr.state,
  draft: mr.draft,
  work_in_progress: mr.draft,
  merged_at: mergedAt(mr),
  merge_commit_sha: mr.merge?.method === "merge" ? mr.merge.commit : null,
  squash_commit_sha: mr.merge?.method === "squash" ? mr.merge.commit : null,
  reviewers: host.users.filter(({ login }) => mr.reviewers.includes(login)).map(asUser),
  sha: mr.head,
  source_branch: mr.sourceBranch,
  source_project_id: mr.fork ? (host.project(mr.forkPath ?? "-")?.id ?? strangersForkId) : project.id,
  target_branch: mr.targetBranch,
  target_project_id: project.id,
  detailed_merge_status: mergeStatus(mr),
  has_conflicts: mr.conflict && !mr.unchecked,
})

const asPipeline = (project: Project, mr: MergeRequest) => {
  const status = pipelines[mr.pipeline]
  if (!status) return null
  const last = status === "failed" ? mr.jobs.at(-1) : undefined
  const ended = { superseded: "success", allowed: "success", cancelled: "canceled", code: status, runner: status }
  const ofRun = mr.jobs.filter(({ run }) => run === last?.run).map(({ cause }) => ended[cause])
  return {
    id: last?.run ?? mr.versions.at(-1)?.id,
    project_id: project.id,
    sha: last?.head ?? mr.head,
    status: ofRun.includes(status) ? status : (ofRun[0] ?? status),
    finished_at: last && timeOf(last.id),
  }
}

export const asDetailed = (host: Host, project: Project, mr: MergeRequest) => ({
  ...asListed(host, project, mr),
  head_pipeline: asPipeline(project, mr),
})

/** The pipeline that a job with `elsewhere` ran in. */
export const childOf = (run: number) => run + 1e6

export const asJob = ({ id, name, cause }: Job) => ({
  id,
  name,
  allow_failure: cause === "allowed",
  failure_reason: cause === "runner" ? "runner_system_failure" : "script_failure",
})

const asNote = ({ id, by, body }: Note) => ({
  id,
  body,
  author: asUser(by),
  created_at: timeOf(id),
  system: false,
  resolvable: false,
})

export const asDiscussions = (mr: MergeRequest) => {
  const ofReviews = mr.reviews.flatMap((review) => {
    const body = review.verdict === "approve" ? "approved this merge request" : "requested changes"
    const verdict = { ...asNote(review), id: review.id + 1e6, body, system: true }
    return review.body ? [asNote(review), verdict] : [verdict]
  })
  const threads = mr.threads.map(({ id, notes, resolved, path, line }) => ({
    id,
    notes: notes
      .filter(({ pending }) => !pending)
      .map((note) => ({ ...asNote(note), resolvable: true, resolved, position: { new_path: path, new_line: line } })),
  }))
  const single = [...mr.comments.map(asNote), ...ofReviews].map((note) => ({ id: `note-${note.id}`, notes: [note] }))
  return [...threads.filter(({ notes }) => notes.length > 0), ...single]
}
