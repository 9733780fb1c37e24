import * as Effect from "effect/Effect"
import { Git } from "./git.ts"
import { isProved, proveContent } from "./proof.ts"
import type { GitCall } from "./run-in-checkout.ts"

export type Landing =
  | { readonly _tag: "Merged"; readonly proof: string }
  | { readonly _tag: "Open" }
  /** Something suggests a merge, or hides one, and git cannot tell. */
  | { readonly _tag: "Unprovable"; readonly why: string; readonly conflicts?: boolean }

const maxSuspects = 30
const maxPaths = 200

/** The base's commits, oldest first, that touch what the branch touches. A squash of it would be one of them. */
const suspects = (repo: string, head: string, tip: string): GitCall<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const git = yield* Git
    const names = yield* git.output(repo, ["diff", "--name-only", "--no-renames", "-z", `${tip}...${head}`])
    const paths = names.split("\0").filter(Boolean).slice(0, maxPaths)
    const args = ["--literal-pathspecs", "rev-list", "--reverse", "--full-history", `${head}..${tip}`, "--", ...paths]
    return (yield* git.output(repo, args)).split("\n").filter(Boolean).slice(0, maxSuspects)
  })

/** The base's first commit that holds the content of a head that was squashed or rebased. */
export const landingCommit = (repo: string, head: string, tip: string): GitCall<string | undefined> =>
  Effect.gen(function* () {
    for (const commit of yield* suspects(repo, head, tip)) {
      if (isProved(yield* proveContent(repo, head, commit))) return commit
    }
    return undefined
  })

/** Whether a delivered head is in the base at `tip`, or once was: later commits may have edited the same lines. */
export const landingOf = (repo: string, head: string, tip: string): GitCall<Landing> =>
  Effect.gen(function* () {
    if ((yield* (yield* Git).commitOf(repo, head)) === undefined) {
      return { _tag: "Unprovable", why: "o commit entregue não está mais no clone" } as const
    }
    const proof = yield* proveContent(repo, head, tip)
    if (isProved(proof)) return { _tag: "Merged", proof: proof === "ancestor" ? "ancestral" : "conteudo" } as const
    if (proof === "empty") return { _tag: "Open" } as const
    if (proof === "unrelated") return { _tag: "Unprovable", why: "a base não tem história em comum com ela" } as const

    const commit = yield* landingCommit(repo, head, tip)
    if (commit) return { _tag: "Merged", proof: `conteudo em ${commit}` } as const
    return proof === "conflict"
      ? ({
          _tag: "Unprovable",
          why: "a base mudou as mesmas linhas, por um squash editado ou por um conflito",
          conflicts: true,
        } as const)
      : ({ _tag: "Open" } as const)
  })

/** The remote's branches, by name, with their tips. */
export const remoteTips = (repo: string, remote: string): GitCall<ReadonlyMap<string, string>> =>
  Effect.map(
    Effect.flatMap(Git, (git) => git.output(repo, ["ls-remote", "--heads", remote])),
    (listing) =>
      new Map(Array.from(listing.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm), ([, id = "", name = ""]) => [name, id])),
  )
