import type { ForgeProject, ForgeTool } from "./merge-request.ts"

/** Where our MRs go. */
export interface TargetProject extends ForgeProject {
  /** The repository that holds our branches, when that is another one. GitLab needs the ids of both. */
  readonly fork?: { readonly path: string; readonly id: number; readonly targetId: number } | undefined
}

/** What the forge says of a clone's remote. `path` is the forge's present name for the project. */
export interface ResolvedProject extends TargetProject {
  readonly defaultBranch: string | null
  readonly canPush: boolean
  readonly canOpenMergeRequests: boolean
}

const withScheme = /^(https?|(?:git\+)?ssh|git):\/\/(?:[^/]*@)?([\w.-]+)(:\d+)?\/(.+)$/i
const scpLike = /^(?:[^@/]+@)?([\w.-]+):(?!\/\/)\/?(.+)$/

const otherNames: ReadonlyMap<string, string> = new Map([
  ["ssh.github.com", "github.com"],
  ["www.github.com", "github.com"],
  ["altssh.gitlab.com", "gitlab.com"],
  ["www.gitlab.com", "gitlab.com"],
])

/** The host that has the API, for one that git talks to. */
export const webHostOf = (host: string): string => otherNames.get(host.toLowerCase()) ?? host.toLowerCase()

/** The name that git gives to SSH, which may be an alias; undefined for any other transport. */
export const sshHostOf = (remoteUrl: string): string | undefined => {
  const [, scheme, urlHost] = withScheme.exec(remoteUrl) ?? []
  const host = scheme === undefined ? scpLike.exec(remoteUrl)?.[1] : /ssh/i.test(scheme) ? urlHost : undefined
  return host?.startsWith("-") ? undefined : host
}

/** The forge's project behind a git remote; undefined for a remote that is a path. Credentials in it are dropped. */
export const forgeProjectOf = (remoteUrl: string, toolFor: (host: string) => ForgeTool): ForgeProject | undefined => {
  const [, scheme = "", urlHost, port = "", urlPath] = withScheme.exec(remoteUrl) ?? []
  const [, name, rawPath] = urlHost ? [remoteUrl, urlHost, urlPath] : (scpLike.exec(remoteUrl) ?? [])
  const path = rawPath?.replace(/(\.git)?\/*$/, "")
  if (name === undefined || name.startsWith("-") || !path?.includes("/")) return undefined
  // SSH's port says nothing about the API's, and the scheme's own is left out, as in an MR's URL.
  const hasOwnPort = /^http/i.test(scheme) && !/^(http:80|https:443)$/i.test(scheme + port)
  const host = webHostOf(name) + (hasOwnPort ? port : "")
  return { tool: toolFor(host), host, path }
}

export interface Remote {
  readonly name: string
  /** As git uses it, then as it was written: `insteadOf` may expand a shorthand, or lead away to a mirror. */
  readonly fetchUrls: ReadonlyArray<string>
  readonly pushUrls: ReadonlyArray<string>
  readonly settings: ReadonlyMap<string, string>
}

/** From the output of `git config --get-regexp '^remote\.'` and of `git remote -v`. */
export const parseRemotes = (config: string, listing: string): ReadonlyArray<Remote> => {
  const entries = [...config.matchAll(/^remote\.(\S+)\.([\w-]+) (.*)$/gm)]
  const listed = [...listing.matchAll(/^(\S+)\t(.+) \((fetch|push)\)/gm)]
  return [...new Set(listed.map(([, name = ""]) => name))].map((name) => {
    const own = entries.filter(([, remote]) => remote === name)
    // A remote with several URLs fetches from the first.
    const settings = new Map(own.toReversed().map(([, , key = "", value = ""]) => [key, value]))
    const urls = (use: string, written: string | undefined): ReadonlyArray<string> =>
      [listed.find((line) => line[1] === name && line[3] === use)?.[2], written].filter((url) => url !== undefined)
    const url = settings.get("url")
    return { name, fetchUrls: urls("fetch", url), pushUrls: urls("push", settings.get("pushurl") ?? url), settings }
  })
}

export interface Destination {
  readonly urls: ReadonlyArray<string>
  /** Another project on the host of those URLs. */
  readonly path?: string | undefined
}

/** What `gh repo set-default` or glab's question stored: `base` for the remote itself, or a project's name. */
const chosenDestination = ({ fetchUrls: urls, settings }: Remote, tool: ForgeTool): ReadonlyArray<Destination> => {
  const choice = settings.get(`${tool}-resolved-base`) ?? settings.get(`${tool}-resolved`)
  if (!choice || /^head(:|$)/.test(choice)) return []
  if (choice === "base") return [{ urls }]
  return [{ urls, path: tool === "gh" ? choice.split("/").slice(-2).join("/") : choice.replace(/^base:/, "") }]
}

/** Where the clients send a fork's MR, best first: the user's stored choice, then remotes by their usual names. */
export const mergeRequestDestinations = (
  remotes: ReadonlyArray<Remote>,
  tool: ForgeTool,
): ReadonlyArray<Destination> => {
  const preferred = ["upstream", tool === "gh" ? "github" : "gitlab", "origin"]
  const named = preferred.flatMap((name) => remotes.filter((remote) => remote.name.toLowerCase() === name))
  return [
    ...[...new Set([...named, ...remotes])].flatMap((remote) => chosenDestination(remote, tool)),
    ...named.map(({ fetchUrls }) => ({ urls: fetchUrls })),
  ]
}

/** The variables from which each client takes a token. */
export const forgeTokens: Record<ForgeTool, ReadonlyArray<string>> = {
  gh: ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"],
  glab: ["GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "GLAB_TOKEN", "OAUTH_TOKEN", "CI_JOB_TOKEN", "JOB_TOKEN"],
}
