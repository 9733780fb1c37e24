import type { FailedJob } from "../../domain/deliveries/failed-jobs.ts"
import type { MergeRequestRef, ObservedMergeRequest } from "../../domain/deliveries/merge-request.ts"
import { noActivity } from "../../domain/deliveries/merge-request.ts"
import type { TargetProject } from "../../domain/deliveries/remote.ts"
import type { Discussion, Person } from "../../domain/deliveries/reviews.ts"
import type { TreeEntry } from "../../domain/specs/folder.ts"
import { sha256 } from "../../system/sha256.ts"
import type { Api, Reading, Request } from "./api.ts"
import type { Batch } from "./batches.ts"

export interface NewMergeRequest {
  readonly source: string
  readonly target: string
  readonly title: string
  readonly body: string
  readonly draft?: boolean | undefined
  readonly labels?: ReadonlyArray<string> | undefined
  /** Logins; on GitHub also `org/team`. */
  readonly reviewers?: ReadonlyArray<string> | undefined
}

export type MergeRequestChanges = Partial<Pick<NewMergeRequest, "target" | "title" | "body" | "draft">>

export interface Numbered {
  readonly number: number
  readonly observed: ObservedMergeRequest
}

export interface Repository {
  readonly id: number
  /** Its present name, whichever was asked for. */
  readonly path: string
  readonly defaultBranch: string | null
  readonly isFork: boolean
  readonly canPush: boolean
  readonly canOpenMergeRequests: boolean
}

export interface FailedPipeline {
  readonly head: string
  /** Logs are large, so each is fetched only if it is needed. */
  readonly jobs: ReadonlyArray<Omit<FailedJob, "log"> & { readonly log: Request<string> }>
}

/** A project's files, read with no clone. */
export interface Contents {
  /** What a folder holds at a commit, but for folders; nothing if it is missing or is a file. */
  readonly list: (
    commit: string,
    folder: string,
    options: { readonly recursive: boolean },
  ) => Request<ReadonlyArray<TreeEntry>>
  readonly read: (id: TreeEntry["id"]) => Request<Uint8Array>
  readonly tip: (branch: string) => Request<string>
  /** A renamed file gives both its names. */
  readonly changedPaths: (from: string, to: string) => Request<ReadonlyArray<string>>
}

export const isRegularMode = (gitMode: string | undefined): boolean => gitMode?.startsWith("100") ?? true

/** What differs between forges. */
export interface Dialect {
  /** What stands between the project and the number in an MR's URL. */
  readonly urlSegment: string
  readonly login: (api: Api) => Request<string>
  readonly repository: (api: Api, path: string) => Request<Repository>
  readonly contents: (api: Api, path: string) => Contents
  /** One reading for each MR that was asked for, by URL. */
  readonly observe: (api: Api, batch: Batch) => Request<ReadonlyMap<string, Reading<ObservedMergeRequest>>>
  readonly get: (api: Api, ref: MergeRequestRef) => Request<ObservedMergeRequest>
  readonly approvedHead: (api: Api, ref: MergeRequestRef) => Request<string | null>
  /** MRs in any state from our branch, never from someone else's of the same name. */
  readonly fromBranch: (api: Api, project: TargetProject, branch: string) => Request<ReadonlyArray<Numbered>>
  readonly openInto: (api: Api, path: string, branch: string) => Request<ReadonlyArray<Numbered>>
  /** Leaves labels and reviewers out, so that neither can have the MR refused. */
  readonly create: (api: Api, project: TargetProject, request: NewMergeRequest) => Request<Numbered>
  readonly addLabel: (api: Api, ref: MergeRequestRef, label: string) => Request<unknown>
  readonly addReviewer: (api: Api, ref: MergeRequestRef, login: string) => Request<unknown>
  readonly update: (api: Api, ref: MergeRequestRef, changes: MergeRequestChanges) => Request<ObservedMergeRequest>
  /** The present head's failures that its code may have caused, once its pipeline has ended. */
  readonly failedPipeline: (api: Api, ref: MergeRequestRef) => Request<FailedPipeline>
  readonly discussion: (api: Api, ref: MergeRequestRef) => Request<Discussion>
  /** Whether this is a person, not a bot, who may push to the project. */
  readonly isCommitter: (api: Api, path: string, person: Person) => Request<boolean>
  /** In a thread, or with none on the MR itself. */
  readonly comment: (api: Api, ref: MergeRequestRef, thread: string | null, body: string) => Request<unknown>
}

export const fingerprint = (isQuiet: boolean, parts: ReadonlyArray<unknown>): string =>
  isQuiet ? noActivity : sha256(JSON.stringify(parts)).slice(0, 16)
