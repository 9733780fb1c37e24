import type { ForgeProject, ForgeTool } from "../deliveries/merge-request.ts"

const withScheme = /^(https?|ssh|git):\/\/(?:[^/]*@)?([\w.-]+)(:\d+)?\/(.+)$/i
const scpLike = /^(?:[^@/]+@)?([\w.-]+):(?!\/\/)\/?(.+)$/

/** The forge's project behind a git remote; undefined for a remote that is a path. Credentials in it are dropped. */
export const forgeProjectOf = (remoteUrl: string, toolFor: (host: string) => ForgeTool): ForgeProject | undefined => {
  const [, scheme = "", urlHost, port = "", urlPath] = withScheme.exec(remoteUrl) ?? []
  const [, name, rawPath] = urlHost ? [remoteUrl, urlHost, urlPath] : (scpLike.exec(remoteUrl) ?? [])
  const path = rawPath?.replace(/(\.git)?\/*$/, "")
  if (name === undefined || !path?.includes("/")) return undefined
  // SSH's port says nothing about the API's.
  const host = name.toLowerCase() + (/^http/i.test(scheme) ? port : "")
  return { tool: toolFor(host), host, path }
}
