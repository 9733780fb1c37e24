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
  /** Mergeability is not computed. GitLab keeps it so until a request asks for a recheck. */
  unchecked: boolean
  /** GitHub only: the token may not read the checks. */
  checksHidden: boolean
}

export interface MergeRequest extends Facts {
  readonly url: string
  readonly number: number
}

export class Project {
  readonly mergeRequests = new Map<number, MergeRequest>()
  forbidden = false
  readonly host: string
  readonly path: string

  constructor(host: string, path: string) {
    this.host = host
    this.path = path
  }

  put(number: number, facts: Partial<Facts>) {
    const mergeRequest = { ...(this.mergeRequests.get(number) ?? this.blank(number)), ...facts }
    this.mergeRequests.set(number, mergeRequest)
    return mergeRequest
  }

  open(facts: Partial<Facts>) {
    return this.put(Math.max(0, ...this.mergeRequests.keys()) + 1, facts)
  }

  newestFirst() {
    return [...this.mergeRequests.values()].sort((a, b) => b.number - a.number)
  }

  openFrom(sourceBranch: string, targetBranch: string) {
    return this.newestFirst().find(
      (mr) => isOpen(mr) && !mr.fork && mr.sourceBranch === sourceBranch && mr.targetBranch === targetBranch,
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
    }
  }
}

export const isOpen = (mr: Facts) => mr.state === "open" || mr.state === "locked"

export const mergedAt = (mr: Facts) => (mr.state === "merged" ? "2026-10-01T12:00:00Z" : null)

/** Finds a project of the host that received the request. */
export type FindProject = (path: string) => Project | undefined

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
