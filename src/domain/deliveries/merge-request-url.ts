import * as Either from "effect/Either"
import { invalid, type Parsed } from "../errors.ts"
import { isSafe, quoted } from "../text.ts"
import type { MergeRequestRef } from "./merge-request.ts"

// The path is taken from the text as typed, because URL would resolve the `..` segments that must be refused.
const urlShape = /^(https?):\/\/([^/?#@\s\\]+)(\/[^?#]*)/i
const gitlabPath = /^\/(.+?)\/-\/merge_requests\/(\d+)(?:\/|$)/i
const githubPath = /^\/([^/]+\/[^/]+)\/pull\/(\d+)(?:\/|$)/i

const isProjectPath = (path: string): boolean =>
  isSafe(path) && !/[?#%]/.test(path) && path.split("/").every((segment) => !["", ".", "..", "-"].includes(segment))

/** Without the scheme's own port. The two public forges redirect `www.` and `http://` to their one address. */
const originOf = (scheme: string, authority: string): URL | undefined => {
  if (!isSafe(authority) || authority.startsWith("-") || !URL.canParse(`${scheme}://${authority}`)) return undefined
  const origin = new URL(`${scheme}://${authority}`)
  origin.hostname = origin.hostname.replace(/(?<=.)\.$/, "")
  const [, publicForge] = /^(?:www\.)?(git(?:hub|lab)\.com)$/.exec(origin.host) ?? []
  return publicForge ? new URL(`https://${publicForge}`) : origin
}

export const parseMergeRequestUrl = (text: string): Parsed<MergeRequestRef> => {
  const [, scheme = "", authority = "", encoded = ""] = urlShape.exec(text.trim()) ?? []
  const decoded = Either.getOrElse(
    Either.try(() => decodeURIComponent(encoded)),
    () => "",
  )
  const gitlab = gitlabPath.exec(decoded)
  const [, typedPath = "", digits] = gitlab ?? githubPath.exec(decoded) ?? []
  // Neither forge lets a project's name end in `.git`: that is its clone's address.
  const path = typedPath.replace(/\.git$/i, "")
  const number = Number(digits)
  const site = originOf(scheme, authority)
  if (!site || !isProjectPath(path) || !Number.isSafeInteger(number) || number < 1) {
    return invalid(
      `URL de MR inválida: ${quoted(text)}`,
      "use https://<host>/<grupo>/<projeto>/-/merge_requests/N ou https://<host>/<dono>/<repo>/pull/N, sem credenciais",
    )
  }
  const url = `${site.origin}/${path}/${gitlab ? "-/merge_requests" : "pull"}/${number}`
  return Either.right({ tool: gitlab ? "glab" : "gh", host: site.host, path, number, url })
}

/** Equal for every spelling of one MR: neither forge tells projects apart by scheme or by letter case. */
export const mergeRequestIdentity = (url: string): string =>
  Either.match(parseMergeRequestUrl(url), {
    onLeft: () => url,
    onRight: (ref) => ref.url.replace(/^https?:/, "").toLowerCase(),
  })

export const isSameMergeRequest = (one: string, other: string): boolean =>
  one === other || mergeRequestIdentity(one) === mergeRequestIdentity(other)

/** The spelling that the MR has among `links`, or its own if it is not there. */
export const spellingAmong = (links: ReadonlyArray<{ readonly url: string }>, url: string): string =>
  links.find((link) => isSameMergeRequest(link.url, url))?.url ?? url
