import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { type Clients, commandsFor, installClients, readCalls, writeConfig } from "./clients.ts"
import { type Fault, type FaultOptions, faultReplies } from "./faults.ts"
import { answerAsGitHub } from "./github.ts"
import { answerAsGitLab } from "./gitlab.ts"
import { type Facts, type ForgeRequest, githubHosts, gitlabHosts, Project, type Tool } from "./model.ts"
import { type Answer, serve } from "./server.ts"

export { type Clients, realClients, storedToken } from "./clients.ts"
export { type Fault, RETRY_AFTER_SECONDS } from "./faults.ts"
export type { Facts } from "./model.ts"

export type TestForge = Awaited<ReturnType<typeof startForge>>

const HOUR = 3_600_000

const locate = (url: string) => {
  const { host, pathname } = new URL(url)
  if (![...githubHosts, ...gitlabHosts].includes(host)) throw new Error(`The test forge does not serve ${host}.`)
  const [path = "", number] = pathname.slice(1).split(/\/(?:-\/merge_requests|pull)\//)
  return { host, path, number: Number(number) }
}

/**
 * GitHub and GitLab on the loopback interface, with clients that reach nothing else.
 * It answers from this process, so whatever calls it must be spawned asynchronously.
 */
export const startForge = async ({ clients = "stand-in" }: { clients?: Clients } = {}) => {
  const commands = commandsFor(clients)
  const dir = mkdtempSync(join(tmpdir(), "orq-forge-"))
  const projects = new Map<string, Project>()
  const faults = new Map<string, FaultOptions & { fault: Fault; left: number }>()
  const requests: ForgeRequest[] = []

  const projectAt = (url: string) => {
    const { host, path } = locate(url)
    const project = projects.get(`${host}/${path}`) ?? new Project(host, path)
    projects.set(`${host}/${path}`, project)
    return project
  }

  const takeFault = ({ host, method }: ForgeRequest) => {
    const active = faults.get(host)
    if (!active || (active.method ?? method) !== method) return undefined
    if (--active.left === 0) faults.delete(host)
    return active
  }

  const answerNormally = (tool: Tool, request: ForgeRequest) => {
    if (!request.token) return { status: 401, body: { message: "Requires authentication" } }
    return (tool === "gh" ? answerAsGitHub : answerAsGitLab)(request, (path) => projects.get(`${request.host}/${path}`))
  }

  const answer: Answer = async (tool, request) => {
    requests.push(request)
    const { fault, resetAt = new Date(Date.now() + HOUR) } = takeFault(request) ?? {}
    if (!fault) return answerNormally(tool, request)
    if (fault === "hang" || fault === "disconnect") return fault
    if (fault === "lost-answer") {
      await answerNormally(tool, request)
      return "disconnect"
    }
    const reset = String(Math.floor(resetAt.getTime() / 1000))
    return faultReplies[fault]({ tool, reset, graphql: request.path.endsWith("/graphql") })
  }

  const server = await serve(join(dir, "gh.sock"), answer)

  return {
    env: installClients(dir, server.routes, commands),
    /** Every request received, with the token that it carried. */
    requests,
    /** The `host:port` of each attempt to reach a GitLab that is not served here. */
    refused: server.refused,
    /** The client processes started so far. */
    calls: () => readCalls(dir),

    /** Adds the MR at this URL, on either forge, or changes the given facts of it. */
    put: (url: string, facts: Partial<Facts> = {}) => projectAt(url).put(locate(url).number, facts),
    get: (url: string) => {
      const { host, path, number } = locate(url)
      return projects.get(`${host}/${path}`)?.mergeRequests.get(number)
    },
    list: () => [...projects.values()].flatMap((project) => [...project.mergeRequests.values()]),
    /** Adds a project that has no MR yet, or shuts the token out of one. */
    putProject: (url: string, { forbidden = false } = {}) => {
      projectAt(url).forbidden = forbidden
    },

    fail: (host: string, fault: Fault, options: FaultOptions = {}) => {
      faults.set(host, { ...options, fault, left: options.times ?? Number.POSITIVE_INFINITY })
    },
    heal: (host: string) => {
      faults.delete(host)
    },
    /** Removes every stored token from both clients. */
    logOut: () => writeConfig(dir, server.routes, { loggedIn: false }),

    stop: async () => {
      await server.stop()
      rmSync(dir, { recursive: true, force: true })
    },
  }
}
