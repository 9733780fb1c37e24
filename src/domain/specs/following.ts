import type { MergeState } from "../deliveries/merge-request.ts"
import type { SourceError } from "../sources/observation.ts"
import { isWithin } from "../time.ts"
import type { StoryRef } from "../waves/refs.ts"
import type { Spec } from "./spec.ts"

/** A spec, with what decides whether to read it again. */
export interface TrackedSpec extends StoryRef {
  readonly spec: Spec
  /** When its wave closed or cancelled the story; null while it is under way. */
  readonly endedAt: string | null
  readonly hasActiveLink: boolean
  /** The commits that its open validations ask about. */
  readonly validating: ReadonlyArray<string>
  /** The commits whose files are stored. */
  readonly cached: ReadonlyArray<string>
  readonly currentSha: string | null
  /** The last attempt to read it, good or bad. */
  readonly consultedAt: string | null
  readonly readingFailed: boolean
  /** What the forge last said of its MR. */
  readonly mergeRequest: {
    readonly state: MergeState | undefined
    readonly head: string | undefined
    readonly targetBranch: string | undefined
    readonly since: string | undefined
    readonly error: SourceError | null
  }
}

export const isMerged = ({ mergeRequest }: TrackedSpec): boolean => mergeRequest.state === "mesclada"

/** Times are in whole seconds, so within the merge's own second the commit that was read tells. */
const isReadSinceMerge = ({ consultedAt, currentSha, readingFailed, mergeRequest }: TrackedSpec): boolean => {
  const { since = "", head } = mergeRequest
  return (
    consultedAt !== null && !readingFailed && (consultedAt > since || (consultedAt === since && currentSha !== head))
  )
}

/** A spec is followed while someone may be looking at it, and afterwards only until its MR ends, for a month at most. */
export const isFollowed = (tracked: TrackedSpec, now: number): boolean => {
  const { endedAt, hasActiveLink, validating, consultedAt, mergeRequest } = tracked
  if (endedAt === null || hasActiveLink || validating.length > 0 || consultedAt === null) return true
  const isFinal = mergeRequest.state === "fechada" || (isMerged(tracked) && isReadSinceMerge(tracked))
  return !isFinal && isWithin("30 days", endedAt, now)
}

/** A merged spec is read at its target branch, whose moves no observer reports. */
export const isTipDue = (tracked: TrackedSpec, now: number): boolean =>
  !isReadSinceMerge(tracked) || !isWithin("5 minutes", tracked.consultedAt ?? "", now)

export const isComparisonDue = ({ spec, mergeRequest }: TrackedSpec): boolean =>
  (spec.state === "aprovada" || spec.state === "mudou") &&
  (spec.comparison === null ||
    spec.headSha !== mergeRequest.head ||
    (spec.comparisonError ?? mergeRequest.error) !== null)
