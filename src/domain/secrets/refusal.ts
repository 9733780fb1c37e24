import { printable } from "../text.ts"

export interface RefusedPath {
  readonly path: string
  /** In Portuguese. It never quotes the secret. */
  readonly reason: string
}

/** Something that an outgoing commit adds, and that may not leave the machine. */
export interface Refusal extends RefusedPath {
  readonly commit: string
  /** False if only an earlier commit or a message has it, so that rewriting the unpushed commits removes it. */
  readonly inHead: boolean
  /** It is the value of a secret that orq knows, which `permitir` does not let through. */
  readonly secret: boolean
}

/** A file's first reason, or its first known secret; one in the head and one in earlier commits at most. */
export const onePerPath = (refusals: ReadonlyArray<Refusal>): ReadonlyArray<Refusal> => {
  const chosen = new Map<string, Refusal>()
  for (const refusal of refusals) {
    const key = `${refusal.inHead} ${refusal.path}`
    const first = chosen.get(key)
    if (first === undefined || (refusal.secret && !first.secret)) chosen.set(key, refusal)
  }
  return [...chosen.values()]
}

const maxListed = 20

/** `joint` goes between a path and its reason, and is a space where the reason is a predicate. */
export const describeRefusals = (refusals: ReadonlyArray<RefusedPath>, joint = ": "): string => {
  const lines = [...new Set(refusals.map(({ path, reason }) => `${printable(path)}${joint}${reason}`))]
  const rest = lines.length - maxListed
  return [...lines.slice(0, maxListed), ...(rest > 0 ? [`e mais ${rest}`] : [])].join("; ")
}
