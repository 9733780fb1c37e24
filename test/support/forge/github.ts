import { execute, mergeable, mergeState, noDraftsMessage, samlMessage } from "./github-graphql.ts"
import {
  dispatch,
  type ForgeRequest,
  type Host,
  isOpen,
  type MergeRequest,
  mergedAt,
  nextId,
  ok,
  type Project,
  pageOf,
  type Reply,
} from "./model.ts"
import { branchesOf, contains, openMergeRequest } from "./repository.ts"

/** Where a request for a job's log is redirected. */
export const logHost = "logs.test"

const notFound: Reply = { status: 404, body: { message: "Not Found" } }

const invalid = (message: string): Reply => ({
  status: 422,
  body: { message: "Validation Failed", errors: [{ resource: "PullRequest", code: "custom", message }] },
})

const ownerOf = (path: string) => path.split("/")[0]

const headLabel = (project: Project, pr: MergeRequest) =>
  `${ownerOf(pr.fork ? (pr.forkPath ?? "stranger") : project.path)}:${pr.sourceBranch}`

const asListed = (project: Project, pr: MergeRequest) => ({
  number: pr.number,
  node_id: pr.url,
  html_url: pr.url,
  title: pr.title,
  body: pr.body,
  state: isOpen(pr) ? "open" : "closed",
  draft: pr.draft,
  merged_at: mergedAt(pr),
  // While it is open, this is a trial merge.
  merge_commit_sha: pr.merge?.commit ?? (isOpen(pr) ? "f".repeat(40) : null),
  head: { sha: pr.head, ref: pr.sourceBranch, label: headLabel(project, pr) },
  base: { ref: pr.targetBranch },
})

const asDetailed = (project: Project, pr: MergeRequest) => ({
  ...asListed(project, pr),
  merged: pr.state === "merged",
  mergeable: mergeable(pr),
  mergeable_state: mergeState(pr).toLowerCase(),
})

const list = (project: Project, query: URLSearchParams): Reply => {
  const head = query.get("head") ?? ""
  const state = query.get("state") ?? "open"
  const found = project
    .newestFirst()
    .map((pr) => asListed(project, pr))
    .filter((pr) => state === "all" || pr.state === state)
    .filter((pr) => !query.has("base") || pr.base.ref === query.get("base"))
    // GitHub ignores a head filter that lacks the owner.
    .filter((pr) => !head.includes(":") || pr.head.label === head)
  return ok(pageOf(found, query, 30))
}

const create = (host: Host, project: Project, { title, body = "", head = "", base, draft = false }): Reply => {
  const [sourceBranch = "", owner = ownerOf(project.path)] = head.split(":").reverse()
  const forkPath = host.projects.find(({ path, parent }) => parent === project.path && ownerOf(path) === owner)?.path
  if (!title || !head || !base) return invalid("title, head and base are required")
  if (!forkPath && owner !== ownerOf(project.path)) return invalid("head is invalid")
  if (draft && !project.drafts) return invalid(noDraftsMessage)
  if (project.bare && !forkPath) {
    const branches = branchesOf(project)
    if (!branches.has(sourceBranch) || !branches.has(base)) return invalid("head or base is invalid")
    if (contains(project, base, sourceBranch)) return invalid(`No commits between ${base} and ${head}`)
  }
  if (head === base) return invalid(`No commits between ${base} and ${head}`)
  if (project.openFrom(sourceBranch, base, forkPath)) {
    return invalid(`A pull request already exists for ${owner}:${sourceBranch}.`)
  }
  const facts = { title, body, draft, sourceBranch, targetBranch: base, fork: Boolean(forkPath), forkPath }
  return ok(asDetailed(project, openMergeRequest(project, facts)), 201)
}

const answerAboutPull = (host: Host, project: Project, pr: MergeRequest, method: string, path: string, fields) => {
  const changed = (facts: Partial<MergeRequest>) => ok(asDetailed(project, project.put(pr.number, facts)))
  return dispatch(method, path, {
    "GET pulls": () => ok(asDetailed(project, pr)),
    "PATCH pulls": () => {
      const { title = pr.title, body = pr.body, base = pr.targetBranch } = fields
      if (fields.base && !isOpen(pr)) return invalid("Cannot change the base branch of a closed pull request.")
      if (fields.base && project.bare && !branchesOf(project).has(base)) return invalid("base is invalid")
      return changed({ title, body, targetBranch: base })
    },
    "POST pulls/requested_reviewers": () => {
      const { reviewers = [], team_reviewers: teams = [] } = fields
      const mayReview = (login: string) => host.users.some((user) => user.login === login && user.role !== "none")
      if (!reviewers.every(mayReview)) return invalid("Reviews may only be requested from collaborators.")
      return changed({ reviewers: [...new Set([...pr.reviewers, ...reviewers, ...teams])] })
    },
    "POST issues/labels": () =>
      fields.labels.every((label: string) => project.labels?.includes(label) ?? true)
        ? changed({ labels: [...new Set([...pr.labels, ...fields.labels])] })
        : invalid("name is invalid"),
    "POST issues/comments": () =>
      ok({ id: pr.comments.push({ id: nextId(), by: host.viewer, body: fields.body }) }, 201),
  })
}

const jobOf = (projects: Project[], id: string) =>
  projects.flatMap((project) => project.newestFirst().flatMap(({ jobs }) => jobs)).find((job) => String(job.id) === id)

export const answerWithLog = ({ path }: ForgeRequest, projects: Project[]): Reply => ({
  status: 200,
  headers: { "content-type": "text/plain" },
  body: jobOf(projects, path.slice(1))?.log,
})

const lostRunner = {
  annotation_level: "failure",
  message: "The self-hosted runner: a lost communication with the server.",
}

const answerAboutProject = (
  host: Host,
  project: Project,
  request: ForgeRequest,
  path: string,
  query: URLSearchParams,
) => {
  const fields = JSON.parse(request.body || "{}")
  return dispatch(request.method, path, {
    "GET ": () =>
      ok({
        id: project.id,
        full_name: project.path,
        default_branch: project.defaultBranch,
        fork: Boolean(project.parent),
        parent: project.parent && { full_name: project.parent },
        permissions: { pull: true, push: project.writable },
      }),
    "GET /pulls": () => list(project, query),
    "POST /pulls": () => create(host, project, fields),
    "\\w+ /(pulls|issues)/(\\d+)(.*)": (kind, number, rest) => {
      const pr = project.mergeRequests.get(Number(number))
      return (pr && answerAboutPull(host, project, pr, request.method, kind + rest, fields)) ?? notFound
    },
    "GET /collaborators/([^/]+)/permission": (login) => {
      const user = host.users.find((each) => each.login === login)
      if (!project.writable) return ok({ message: "Must have push access to view collaborator permission." }, 403)
      return user ? ok({ permission: user.role }) : notFound
    },
    "GET /actions/jobs/(\\d+)/logs": (id) => {
      const job = jobOf([project], id)
      if (!job || job.elsewhere) return notFound
      if (job.log === null) return ok({ message: "Gone" }, 410)
      return { status: 302, headers: { location: `https://${logHost}/${id}` }, body: "" }
    },
    "GET /check-runs/(\\d+)/annotations": (id) => ok(jobOf([project], id)?.cause === "runner" ? [lostRunner] : []),
  })
}

export const answerAsGitHub = (request: ForgeRequest, host: Host): Reply | Promise<Reply> => {
  const { pathname, searchParams } = new URL(request.path, "http://forge")
  const [graphqlPath, restPrefix] = request.host === "github.com" ? ["/graphql", ""] : ["/api/graphql", "/api/v3"]
  if (pathname === graphqlPath) return execute(request, host)
  if (pathname === `${restPrefix}/user`) return ok({ id: host.viewer.id, login: host.viewer.login })

  const [, name = "", rest = ""] = new RegExp(`^${restPrefix}/repos/([^/]+/[^/]+)(.*)$`).exec(pathname) ?? []
  const project = host.project(decodeURIComponent(name))
  if (!project) return notFound
  if (project.forbidden) return { status: 403, body: { message: samlMessage } }
  if (request.method !== "GET" && name === project.formerly) return ok({ message: "Moved Permanently" }, 307)
  return answerAboutProject(host, project, request, rest, searchParams) ?? notFound
}
