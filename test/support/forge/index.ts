import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { type Clients, commandsFor, installClients, readCalls, writeConfig } from "./clients.ts"
import { answerWithContents } from "./contents.ts"
import { type Fault, type FaultOptions, faultReplies } from "./faults.ts"
import { answerAsGitHub, answerWithLog, logHost } from "./github.ts"
import { answerAsGitLab } from "./gitlab.ts"
import {
  type Facts,
  type ForgeRequest,
  githubHosts,
  gitlabHosts,
  type Host,
  nextId,
  Project,
  type Reply,
  type Tool,
  type User,
  viewer,
} from "./model.ts"
import { people } from "./people.ts"
import { followRepository } from "./repository.ts"
import { type Answer, serve } from "./server.ts"

export { type Clients, realClients, storedToken } from "./clients.ts"
export { type Fault, RETRY_AFTER_SECONDS } from "./faults.ts"
export type { Facts } from "./model.ts"

export type TestForge = Awaited<ReturnType<typeof startForge>>

type Route = (tool: Tool, request: ForgeRequest) => Reply | undefined | Promise<Reply | undefined>

type ProjectFacts = Partial<
  Pick<Project, "forbidden" | "defaultBranch" | "writable" | "drafts" | "labels" | "parent" | "formerly" | "bare">
>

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
  const routes: Route[] = []
  const users = new Map<string, User>()

  const putUser = (login: string, { role = "write", bot = false }: Partial<Pick<User, "role" | "bot">> = {}) => {
    const user = { id: users.get(login)?.id ?? nextId(), login, role, bot }
    users.set(login, user)
    return user
  }
  const userOf = (login: string) => users.get(login) ?? putUser(login, { role: "none" })
  putUser(viewer)
  putUser("member")
  putUser("robot", { bot: true })

  const followRepositories = () => projects.forEach(followRepository)

  const hostAt = (name: string): Host => {
    const own = [...projects.values()].filter(({ host }) => host === name)
    return {
      projects: own,
      project: (asked) => own.find(({ path, formerly, id }) => [path, formerly, String(id)].includes(asked)),
      users: [...users.values()],
      viewer: userOf(viewer),
    }
  }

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

  const mergeRequestAt = (url: string) => {
    followRepositories()
    const project = projectAt(url)
    const mr = project.mergeRequests.get(locate(url).number)
    if (!mr) throw new Error(`The test forge has no ${url}.`)
    return { project, mr }
  }

  const answerNormally = async (tool: Tool, request: ForgeRequest): Promise<Reply> => {
    if (request.host === logHost) return answerWithLog(request, [...projects.values()])
    if (!request.token) return { status: 401, body: { message: "Requires authentication" } }
    followRepositories()
    for (const route of routes) {
      const reply = await route(tool, request)
      if (reply) return reply
    }
    const host = hostAt(request.host)
    return answerWithContents(tool, request, host) ?? (tool === "gh" ? answerAsGitHub : answerAsGitLab)(request, host)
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
      followRepositories()
      const { host, path, number } = locate(url)
      return projects.get(`${host}/${path}`)?.mergeRequests.get(number)
    },
    list: () => {
      followRepositories()
      return [...projects.values()].flatMap((project) => [...project.mergeRequests.values()])
    },
    /** Adds a project that has no MR yet, or changes the given facts of it. */
    putProject: (url: string, facts: ProjectFacts = {}) => Object.assign(projectAt(url), { forbidden: false }, facts),
    /** `tester`, `member` and the bot `robot` may push from the start; any other name is an outsider's. */
    putUser,
    /** Adds routes, which are asked before the forge's own. */
    route: (route: Route) => void routes.push(route),
    ...people(mergeRequestAt, userOf),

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
