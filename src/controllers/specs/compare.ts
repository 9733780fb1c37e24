import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Forge } from "../../adapters/forge/forge.ts"
import { parseMergeRequestUrl } from "../../domain/deliveries/merge-request-url.ts"
import { unreadable } from "../../domain/sources/source-failure.ts"
import { changesBetween, isInFolder, missingFolder, type TreeEntry } from "../../domain/specs/folder.ts"
import type { Comparison, Spec } from "../../domain/specs/spec.ts"
import type { ReconcileError } from "../../reconcile/controller.ts"
import { type GuardOptions, Suspensions } from "../../store/sources/suspensions.ts"

export interface CompareOptions extends GuardOptions {
  /** An earlier comparison with the same approval, which stands if the head has not moved. */
  readonly known?: Comparison | null
}

/** Compares the spec's folder at the approved commit with its MR's head, as the forge has it now. */
export const compareSpec = (
  { folder, mergeRequestUrl }: Spec,
  approvedSha: string,
  { known, ...options }: CompareOptions,
): Effect.Effect<Comparison, ReconcileError, Forge | Suspensions> =>
  Effect.gen(function* () {
    const forge = yield* Forge
    const mr = yield* parseMergeRequestUrl(mergeRequestUrl)
    const guarded = (yield* Suspensions).guard(mr, options)
    const { list, changedPaths } = forge.contents(mr)
    const entriesAt = (sha: string): Effect.Effect<ReadonlyArray<TreeEntry>, ReconcileError> =>
      Effect.filterOrFail(
        guarded(list(sha, folder, { recursive: true })),
        (entries) => entries.length > 0,
        () => missingFolder(folder, sha),
      )

    const { head: headSha } = yield* guarded(forge.get(mr))
    if (!headSha) return yield* unreadable(`a forja não deu o head de ${mergeRequestUrl}`)
    if (known?.headSha === headSha) return known

    const approved = yield* entriesAt(approvedSha)
    const moved = headSha !== approvedSha
    const changedInside = moved ? changesBetween(folder, approved, yield* entriesAt(headSha)) : []
    const changed = yield* Effect.either(moved ? guarded(changedPaths(approvedSha, headSha)) : Effect.succeed([]))
    return {
      approvedSha,
      headSha,
      canMerge: changedInside.length === 0,
      changedInside,
      changedOutside: Either.getOrElse(changed, (): ReadonlyArray<string> => [])
        .filter((path) => !isInFolder(folder, path))
        .sort(),
      outsideError: Either.isLeft(changed) ? changed.left.message : null,
    }
  })
