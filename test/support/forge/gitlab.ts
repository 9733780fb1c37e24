import { execute } from "./gitlab-graphql.ts"
import { asDetailed, asDiscussions, asJob, asListed, asUser, childOf } from "./gitlab-resources.ts"
import {
  dispatch,
  type ForgeRequest,
  type Host,
  latestReviews,
  type MergeRequest,
  type Note,
  nextId,
  ok,
  type Project,
  pageOf,
  type Reply,
  timeOf,
} from "./model.ts"
import { openMergeRequest } from "./repository.ts"

const notFound: Reply = { status: 404, body: { message: "404 Not found" } }
const accessLevels = { write: 30, read: 20 }

/** A request that reached a project. */
interface Call {
  readonly host: Host
  readonly project: Project
  readonly method: string
  readonly query: URLSearchParams
  readonly fields: ReturnType<typeof fieldsOf>
}

/** Without the header GitLab reads the body as a form, and finds none of the fields. */
const fieldsOf = (request: ForgeRequest) => (request.contentType?.includes("json") ? JSON.parse(request.body) : {})

/** The check runs in the background, so its verdict shows only on a later request. */
const recheck = (project: Project, mr: MergeRequest) => project.put(mr.number, { unchecked: false })

const quickActionsIn = (text: string): Partial<MergeRequest> => {
  const action = /^\/(merge|close)\b/im.exec(text.replaceAll("\r", ""))?.[1]?.toLowerCase()
  return action ? { state: action === "merge" ? "merged" : "closed" } : {}
}

const isDraft = (title: string) => title.startsWith("Draft:")

const list = ({ host, project, query }: Call): Reply => {
  const state = query.get("state") ?? "all"
  const iids = query.getAll("iids[]")
  const found = project
    .newestFirst()
    .filter((mr) => state === "all" || asListed(host, project, mr).state === state)
    .filter((mr) => !query.has("source_branch") || mr.sourceBranch === query.get("source_branch"))
    .filter((mr) => !query.has("target_branch") || mr.targetBranch === query.get("target_branch"))
    .filter((mr) => iids.length === 0 || iids.includes(String(mr.number)))
  const page = pageOf(found, query, 20)
  if (query.get("with_merge_status_recheck") === "true") for (const mr of page) recheck(project, mr)
  return ok(page.map((mr) => asListed(host, project, mr)))
}

const create = ({ host, project: source, fields }: Call): Reply => {
  const { title, description: body = "", source_branch: sourceBranch, target_branch: targetBranch } = fields
  const project = host.project(String(fields.target_project_id ?? source.id))
  if (!project) return notFound
  const forkPath = project === source ? undefined : source.path
  if (!title || !sourceBranch || !targetBranch) {
    return ok({ error: "title is missing, source_branch is missing, target_branch is missing" }, 400)
  }
  if (!forkPath && sourceBranch === targetBranch) {
    return ok({ message: ["You can't use same project/branch for source and target"] }, 422)
  }
  const duplicate = project.openFrom(sourceBranch, targetBranch, forkPath)
  if (duplicate) {
    return ok(
      { message: [`Another open merge request already exists for this source branch: !${duplicate.number}`] },
      409,
    )
  }
  const facts = { title, body, sourceBranch, targetBranch, draft: isDraft(title), fork: Boolean(forkPath), forkPath }
  return ok(asDetailed(host, project, openMergeRequest(project, { ...facts, ...quickActionsIn(body) })), 201)
}

const update = ({ host, project, fields }: Call, mr: MergeRequest): Reply => {
  const { title, description: body = mr.body, target_branch: targetBranch = mr.targetBranch } = fields
  const added: string[] = fields.add_labels?.split(",") ?? []
  if (!added.every((label) => project.labels?.includes(label) ?? true)) return ok({ message: "label is invalid" }, 400)
  const chosen = host.users.filter(({ id, role }) => fields.reviewer_ids?.includes(id) && role !== "none")
  const changed = project.put(mr.number, {
    body,
    targetBranch,
    labels: [...new Set([...mr.labels, ...added])],
    ...(title && { title, draft: isDraft(title) }),
    ...(fields.reviewer_ids && { reviewers: chosen.map(({ login }) => login) }),
    ...quickActionsIn(fields.description ?? ""),
  })
  return ok(asDetailed(host, project, changed))
}

const answerAboutMergeRequest = (call: Call, mr: MergeRequest, path: string) => {
  const { host, project, query, fields } = call
  const post = (notes: Note[] | undefined): Reply => {
    if (!notes) return notFound
    project.put(mr.number, quickActionsIn(fields.body))
    return ok({ id: notes.push({ id: nextId(), by: host.viewer, body: fields.body }) }, 201)
  }
  return dispatch(call.method, path, {
    "GET ": () => {
      recheck(project, mr)
      return ok(asDetailed(host, project, mr))
    },
    "PUT ": () => update(call, mr),
    "GET /discussions": () => ok(pageOf(asDiscussions(mr), query, 20)),
    "POST /discussions/([^/]+)/notes": (id) => post(mr.threads.find((thread) => thread.id === id)?.notes),
    "POST /notes": () => post(mr.comments),
    // As on the free plan, an approval outlives a push.
    "GET /approvals": () => {
      const approvals = latestReviews(mr).filter(({ verdict }) => verdict === "approve")
      return ok({ approved_by: approvals.map(({ by }) => ({ user: asUser(by) })) })
    },
    "GET /versions": () =>
      ok(mr.versions.toReversed().map(({ id, head }) => ({ id, head_commit_sha: head, created_at: timeOf(id) }))),
  })
}

const answerAboutProject = (call: Call, path: string) => {
  const { host, project, query } = call
  const jobs = project.newestFirst().flatMap((mr) => mr.jobs)
  const failed = jobs.filter(({ cause }) => cause !== "superseded" && cause !== "cancelled")
  return dispatch(call.method, path, {
    "GET ": () =>
      ok({
        id: project.id,
        path_with_namespace: project.path,
        default_branch: project.defaultBranch,
        forked_from_project: project.parent && { path_with_namespace: project.parent },
        permissions: { project_access: project.writable ? { access_level: 30 } : null, group_access: null },
      }),
    "GET /merge_requests": () => list(call),
    "POST /merge_requests": () => create(call),
    "\\w+ /merge_requests/(\\d+)(.*)": (iid, rest) => {
      const mr = project.mergeRequests.get(Number(iid))
      return (mr && answerAboutMergeRequest(call, mr, rest)) ?? notFound
    },
    "GET /members/all/(\\d+)": (id) => {
      const user = host.users.find((each) => String(each.id) === id)
      if (!user || user.role === "none" || (user === host.viewer && !project.writable)) return notFound
      return ok({ ...asUser(user), state: "active", access_level: accessLevels[user.role] })
    },
    "GET /pipelines/(\\d+)/jobs": (id) => {
      const own = failed.filter(({ run, elsewhere }) => (elsewhere ? childOf(run) : run) === Number(id))
      return ok(pageOf(own, query, 20).map(asJob))
    },
    "GET /pipelines/(\\d+)/bridges": (id) => {
      const job = failed.find(({ run, elsewhere }) => elsewhere && run === Number(id))
      const downstream = { id: childOf(Number(id)), project_id: project.id }
      return ok(job ? [{ id: 1, name: "trigger", downstream_pipeline: downstream }] : [])
    },
    "GET /jobs/(\\d+)/trace": (id) => {
      const log = jobs.find((job) => String(job.id) === id)?.log
      return typeof log === "string" ? { status: 200, headers: { "content-type": "text/plain" }, body: log } : notFound
    },
  })
}

export const answerAsGitLab = (request: ForgeRequest, host: Host): Reply | Promise<Reply> => {
  const { pathname, searchParams: query } = new URL(request.path, "http://forge")
  const { method } = request
  if (pathname === "/api/graphql") return execute(fieldsOf(request), host)
  const reply = dispatch(method, pathname, {
    "GET /api/v4/user": () => ok(asUser(host.viewer)),
    "GET /api/v4/users": () => ok(host.users.filter(({ login }) => login === query.get("username")).map(asUser)),
    "GET /api/v4/users/(\\d+)": (id) => {
      const user = host.users.find((each) => String(each.id) === id)
      return user ? ok({ ...asUser(user), bot: user.bot }) : notFound
    },
    "\\w+ /api/v4/projects/([^/]+)(.*)": (name, rest) => {
      const project = host.project(name)
      if (!project) return ok({ message: "404 Project Not Found" }, 404)
      if (project.forbidden) return ok({ message: "403 Forbidden" }, 403)
      if (method !== "GET" && name === project.formerly) return ok({ message: "Non GET methods are not allowed" }, 405)
      return answerAboutProject({ host, project, method, query, fields: fieldsOf(request) }, rest) ?? notFound
    },
  })
  return reply ?? notFound
}
