import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { invalid, type Parsed } from "../errors.ts"
import { isSafe, quoted } from "../text.ts"

export const MergeState = Schema.Literal("draft", "aberta", "pronta", "mesclada", "fechada")
export type MergeState = typeof MergeState.Type

export const Pipeline = Schema.Literal("sucesso", "falhou", "rodando", "pendente", "sem")
export type Pipeline = typeof Pipeline.Type

export const Approval = Schema.Literal("aprovada", "pendente", "nao_exigida")
export type Approval = typeof Approval.Type

export type ForgeTool = "glab" | "gh"

export interface ForgeProject {
  readonly tool: ForgeTool
  /** With its port, if it has one. */
  readonly host: string
  readonly path: string
}

export interface MergeRequestRef extends ForgeProject {
  /** Normalised: the MR's identity everywhere in orq. */
  readonly url: string
  readonly number: number
}

/** What a forge says about an MR. A null means that this call could not tell. */
export interface ObservedMergeRequest {
  readonly state: MergeState
  readonly webUrl: string
  readonly title: string
  readonly head: string | null
  readonly sourceBranch: string
  readonly targetBranch: string
  readonly pipeline: Pipeline | null
  readonly approval: Approval | null
  readonly conflict: boolean | null
}

// The path is taken from the text as typed, because URL would resolve the `..` segments that must be refused.
const urlShape = /^(https?):\/\/([^/?#@\s\\]+)(\/[^?#]*)/i
const gitlabPath = /^\/(.+?)\/-\/merge_requests\/(\d+)(?:\/|$)/
const githubPath = /^\/([^/]+\/[^/]+)\/pull\/(\d+)(?:\/|$)/

const isProjectPath = (path: string): boolean =>
  isSafe(path) && !/[?#%]/.test(path) && path.split("/").every((segment) => !["", ".", "..", "-"].includes(segment))

export const parseMergeRequestUrl = (text: string): Parsed<MergeRequestRef> => {
  const [, scheme = "", authority = "", encoded = ""] = urlShape.exec(text.trim()) ?? []
  const decoded = Either.getOrElse(
    Either.try(() => decodeURIComponent(encoded)),
    () => "",
  )
  const gitlab = gitlabPath.exec(decoded)
  const [, path = "", digits] = gitlab ?? githubPath.exec(decoded) ?? []
  const number = Number(digits)
  const host = authority.toLowerCase()
  const hostIsValid = isSafe(host) && !host.startsWith("-") && URL.canParse(`https://${host}`)
  if (!hostIsValid || !isProjectPath(path) || !Number.isSafeInteger(number) || number < 1) {
    return invalid(
      `URL de MR inválida: ${quoted(text)}`,
      "use https://<host>/<grupo>/<projeto>/-/merge_requests/N ou https://<host>/<dono>/<repo>/pull/N, sem credenciais",
    )
  }
  const url = `${scheme.toLowerCase()}://${host}/${path}/${gitlab ? "-/merge_requests" : "pull"}/${number}`
  return Either.right({ tool: gitlab ? "glab" : "gh", host, path, number, url })
}

export const isInfrastructure = (projectPath: string): boolean => projectPath.toLowerCase().startsWith("basis/iac/")

/** `!32` on GitLab, `skills#29` on GitHub. */
export const mergeRequestLabel = (mr: Pick<MergeRequestRef, "url" | "path" | "number">): string =>
  mr.url.includes("/-/merge_requests/") ? `!${mr.number}` : `${mr.path.split("/").at(-1)}#${mr.number}`
