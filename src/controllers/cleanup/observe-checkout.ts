import { basename, dirname, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { fetchAllBranches, obtainCommit, readBranch } from "../../adapters/git/branch-removal.ts"
import { Git } from "../../adapters/git/git.ts"
import { asIfMerged, proveContent, requireRecentGit } from "../../adapters/git/proof.ts"
import { wasFirstPushedHere } from "../../adapters/git/reachability.ts"
import { listWorktrees } from "../../adapters/git/worktree-state.ts"
import type {
  CheckoutFacts,
  CleanupContext,
  MergeProof,
  RepositoryFacts,
  Seen,
  WorktreeFacts,
} from "../../domain/cleanup/facts.ts"
import { deliveriesFrom, isMerged } from "../../domain/cleanup/gate.ts"
import { type Checkout, remoteOf } from "../../domain/cleanup/resources.ts"
import { failure } from "../../domain/sources/source-failure.ts"
import { stateOf } from "../../system/file-tree.ts"
import { resolveLinks } from "../../system/links.ts"
import { readWorktree } from "./contents.ts"
import { openRequestsAt } from "./open-requests.ts"
import type { Cleaning } from "./services.ts"

/** A failure to look is a fact like any other: it preserves what could not be seen. */
export const seen = <A>(looking: Cleaning<A>): Cleaning<Seen<A>, never> =>
  Effect.either(Effect.mapError(looking, ({ message }) => message))

/** As git lists it, except that a link in the last step is left for the verdict to see. */
export const worktreePath = ({ worktree }: Checkout): string =>
  join(resolveLinks(dirname(resolve(worktree))), basename(resolve(worktree)))

export const observeWorktree = (context: CleanupContext, checkout: Checkout): Cleaning<WorktreeFacts> =>
  Effect.gen(function* () {
    const path = worktreePath(checkout)
    const state = yield* stateOf(path)
    const listed = yield* listWorktrees(checkout.repo)
    const isSound = state === "directory" && listed.some((each) => each.path === path && !each.main && !each.prunable)
    const contents = isSound ? yield* seen(readWorktree(path, context.toolFolders)) : undefined
    return { path, repoPath: resolveLinks(checkout.repo), state, listed, contents }
  })

const proofAgainst = (
  checkout: Checkout,
  tip: string,
  target: string | null,
  heads: ReadonlyArray<string>,
): Cleaning<MergeProof> =>
  Effect.gen(function* () {
    const { repo } = checkout
    const remote = remoteOf(checkout)
    const base = yield* (yield* Git).commitOf(repo, `refs/remotes/${remote}/${target}`)
    if (base === undefined) return "no-target"
    const inBase = yield* proveContent(repo, tip, base)
    if (inBase === "ancestor") return "merged"
    const obtained = yield* Effect.forEach(heads, (head) => obtainCommit(repo, remote, head))
    const known = obtained.flatMap((head) => head ?? [])
    const proof = known.length > 0 ? yield* proveContent(repo, tip, yield* asIfMerged(repo, base, known)) : inBase
    return proof === "ancestor" || proof === "content" ? "merged" : proof
  })

const proofOf = (context: CleanupContext, checkout: Checkout, tip: string): Cleaning<MergeProof> => {
  const merged = deliveriesFrom(checkout, context.deliveries).filter(isMerged)
  const heads = merged.flatMap(({ head, rewrittenFrom }) => [head ?? [], rewrittenFrom ?? []].flat())
  const start: MergeProof = heads.includes(tip) ? "merged" : "no-target"
  return Effect.reduceWhile(new Set(merged.map(({ targetBranch }) => targetBranch)), start, {
    while: (proof: MergeProof) => proof !== "merged",
    body: (_: MergeProof, target) => proofAgainst(checkout, tip, target, heads),
  })
}

const observeRepository = (context: CleanupContext, checkout: Checkout): Cleaning<RepositoryFacts> =>
  Effect.gen(function* () {
    const git = yield* Git
    const { repo, branch } = checkout
    const climbing = [repo, checkout.worktree].find((path) => path.split("/").includes(".."))
    if (climbing) return yield* failure("proibido", `o caminho ${climbing} tem ".."`)
    yield* requireRecentGit
    // From a plain folder, git would climb to whatever repository encloses it.
    if ((yield* git.output(repo, ["rev-parse", "--show-prefix"])) !== "") {
      return yield* failure("nao_encontrado", `${repo} não é a raiz de um repositório git`)
    }
    const fetched = yield* seen(fetchAllBranches(repo, remoteOf(checkout)))
    const { localTip, mirroredTip, defaultBranch } = yield* readBranch(repo, remoteOf(checkout), branch)
    const remoteTip = Either.map(fetched, () => mirroredTip)
    const isOnRemote = Either.getOrUndefined(remoteTip) !== undefined
    const tips = new Set([localTip, Either.getOrUndefined(remoteTip)].flatMap((tip) => tip ?? []))
    const proofs = yield* Effect.forEach(context.discard ? [] : tips, (tip) =>
      Effect.map(proofOf(context, checkout, tip), (proof) => [tip, proof] as const),
    )
    return {
      worktree: yield* observeWorktree(context, checkout),
      localTip,
      remoteTip,
      createdHere: isOnRemote && (yield* wasFirstPushedHere(repo, remoteOf(checkout), branch)),
      openRequests:
        isOnRemote && context.trigger === "dry-run" ? yield* seen(openRequestsAt(context, checkout)) : Either.right([]),
      defaultBranch,
      proofs: new Map(proofs),
    }
  })

/** It fetches, which is all that a dry run changes. */
export const observeCheckout = (context: CleanupContext, checkout: Checkout): Cleaning<CheckoutFacts, never> =>
  Effect.map(seen(observeRepository(context, checkout)), (repository) => ({ checkout, repository }))
