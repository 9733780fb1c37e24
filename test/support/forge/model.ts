import { createHash } from "node:crypto"

export type Tool = "gh" | "glab"

export const githubHosts = ["github.com", "ghe.test", "ghe.test:8443"]
export const gitlabHosts = ["gitlab.test", "other-gitlab.test", "gitlab.test:8443"]

/** What a test says about a merge request. Each forge renders it in its own vocabulary. */
export interface Facts {
  state: "open" | "locked" | "merged" | "closed"
  draft: boolean
  /** The forge would merge it now. */
  ready: boolean
  title: string
  body: string
  head: string
  sourceBranch: string
  targetBranch: string
  pipeline: "sucesso" | "falhou" | "rodando" | "pendente" | "sem"
  approval: "aprovada" | "pendente" | "nao_exigida"
  conflict: boolean
  /** The source branch lives in someone else's fork. */
  fork: boolean
  /** That fork's path, if it is a project here. */
  forkPath?: string
  /** Mergeability is not computed. GitLab keeps it so until a request asks for a recheck. */
  unchecked: boolean
  /** GitHub only: the token may not read the checks. */
  checksHidden: boolean
  merge?: { method: MergeMethod; commit: string }
  labels: string[]
  reviewers: string[]
}

export type MergeMethod = "squash" | "rebase" | "merge"

export interface User {
  readonly id: number
  readonly login: string
  readonly role: "write" | "read" | "none"
  readonly bot: boolean
}

/** The account that the clients are logged in to. */
export const viewer = "tester"

export interface Job {
  readonly id: number
  readonly run: number
  readonly head: string
  readonly name: string
  /** Null once it has expired. */
  readonly log: string | null
  /** `superseded` is a failure whose retry passed. */
  readonly cause: "code" | "runner" | "cancelled" | "allowed" | "superseded"
  /** It ran in a child pipeline on GitLab, and in another app than Actions on GitHub. */
  readonly elsewhere: boolean
}

export interface Note {
  readonly id: number
  readonly by: User
  readonly body: string
  readonly editedBy?: User
  readonly pending?: boolean
}

export interface Thread {
  readonly id: string
  readonly path: string
  readonly line: number
  readonly notes: Note[]
  resolved: boolean
}

export interface Review extends Note {
  readonly verdict: "approve" | "request-changes"
  readonly head: string
}

let lastId = 1000

/** Ids grow with time, and so also serve as the forge's clock. */
export const nextId = () => ++lastId

export const timeOf = (id: number) => new Date(Date.UTC(2026, 0, 1) + id * 120_000).toISOString()

export interface MergeRequest extends Facts {
  readonly url: string
  readonly number: number
  readonly jobs: Job[]
  readonly threads: Thread[]
  /** Outside any thread. */
  readonly comments: Note[]
  readonly reviews: Review[]
  /** Each head that it has had. */
  readonly versions: { id: number; head: string }[]
}

export class Project {
  readonly mergeRequests = new Map<number, MergeRequest>()
  readonly id = nextId()
  forbidden = false
  defaultBranch = "main"
  /** Whether the clients' account may push. */
  writable = true
  drafts = true
  /** The only labels that it accepts; by default any. */
  labels?: string[]
  /** The path of the project that it was forked from. */
  parent?: string
  /** A name that it had before. */
  formerly?: string
  /** A bare repository that holds its branches. */
  bare?: string
  readonly host: string
  readonly path: string

  constructor(host: string, path: string) {
    this.host = host
    this.path = path
  }

  put(number: number, facts: Partial<Facts>) {
    const before = this.mergeRequests.get(number) ?? this.blank(number)
    const failureIsPast = before.jobs.length > 0 && (facts.head ?? before.head) !== before.head
    const mergeRequest: MergeRequest = { ...before, ...(failureIsPast && { pipeline: "sem" }), ...facts }
    const { versions, head } = mergeRequest
    if (versions.at(-1)?.head !== head) versions.push({ id: nextId(), head })
    this.mergeRequests.set(number, mergeRequest)
    return mergeRequest
  }

  open(facts: Partial<Facts>) {
    return this.put(Math.max(0, ...this.mergeRequests.keys()) + 1, facts)
  }

  newestFirst() {
    return [...this.mergeRequests.values()].sort((a, b) => b.number - a.number)
  }

  openFrom(sourceBranch: string, targetBranch: string, forkPath?: string) {
    return this.newestFirst().find(
      (mr) =>
        isOpen(mr) &&
        mr.fork === Boolean(forkPath) &&
        mr.forkPath === forkPath &&
        mr.sourceBranch === sourceBranch &&
        mr.targetBranch === targetBranch,
    )
  }

  private blank(number: number): MergeRequest {
    const kind = gitlabHosts.includes(this.host) ? "-/merge_requests" : "pull"
    const url = `https://${this.host}/${this.path}/${kind}/${number}`
    return {
      url,
      number,
      state: "open",
      draft: false,
      ready: false,
      title: `Change ${number}`,
      body: "",
      head: createHash("sha1").update(url).digest("hex"),
      sourceBranch: `change-${number}`,
      targetBranch: "main",
      pipeline: "sem",
      approval: "nao_exigida",
      conflict: false,
      fork: false,
      unchecked: false,
      checksHidden: false,
      labels: [],
      reviewers: [],
      jobs: [],
      threads: [],
      comments: [],
      reviews: [],
      versions: [],
    }
  }
}

export const isOpen = (mr: Facts) => mr.state === "open" || mr.state === "locked"

export const mergedAt = (mr: Facts) => (mr.state === "merged" ? "2026-10-01T12:00:00Z" : null)

export const notesOf = (mr: MergeRequest) => [...mr.comments, ...mr.threads.flatMap(({ notes }) => notes)]

export const latestReviews = (mr: MergeRequest) => [
  ...new Map(mr.reviews.map((each) => [each.by.login, each])).values(),
]

export const updatedAt = (mr: MergeRequest) =>
  timeOf(
    Math.max(...[...mr.versions, ...mr.reviews, ...notesOf(mr).filter(({ pending }) => !pending)].map(({ id }) => id)),
  )

/** What the host that received a request knows. */
export interface Host {
  readonly projects: Project[]
  /** By its path, its former path or its id. */
  readonly project: (name: string) => Project | undefined
  readonly users: User[]
  readonly viewer: User
}

/** Answers by the first entry, such as `GET pulls/(\\d+)`, that matches the whole of the method and the path. */
export const dispatch = (method: string, path: string, routes: Record<string, (...groups: string[]) => Reply>) => {
  for (const [pattern, answer] of Object.entries(routes)) {
    const match = new RegExp(`^${pattern}$`).exec(`${method} ${path}`)
    if (match) return answer(...match.slice(1).map(decodeURIComponent))
  }
  return undefined
}

export const ok = (body: unknown, status = 200): Reply => ({ status, body })

export const pageOf = <A>(items: A[], query: URLSearchParams, defaultSize: number) => {
  const size = Math.min(Number(query.get("per_page") ?? defaultSize), 100)
  const start = (Number(query.get("page") ?? 1) - 1) * size
  return items.slice(start, start + size)
}

export interface ForgeRequest {
  readonly host: string
  readonly method: string
  /** Path and query string, as sent. */
  readonly path: string
  readonly token: string | undefined
  readonly contentType: string | undefined
  readonly body: string
}

export interface Reply {
  readonly status: number
  readonly headers?: Record<string, string>
  /** A string is sent as it is, anything else as JSON. */
  readonly body: unknown
}
