import type * as Either from "effect/Either"
import type { MergeRequest } from "../deliveries/delivery.ts"
import type { AgentStatus } from "../sources/observation.ts"
import type { StoryDelivery } from "./gate.ts"
import type { Checkout, Resources } from "./resources.ts"

/** What was found, or why it could not be looked at. */
export type Seen<A> = Either.Either<A, string>

/** What a story's verdicts rest on, besides the things themselves. Paths have their links resolved. */
export interface CleanupContext {
  readonly resources: Resources
  readonly deliveries: ReadonlyArray<StoryDelivery>
  /** The MRs still open, of any story, in the forge projects of this one's. */
  readonly openMergeRequests: ReadonlyArray<Pick<MergeRequest, "url" | "targetBranch">>
  /** The story was given up: nothing needs to be merged or committed, as all of it goes to the rescue. */
  readonly discard: boolean
  readonly regenerable: ReadonlySet<string>
  /** Where the story's agents may work. */
  readonly folders: ReadonlyArray<string>
  readonly currentDirectory: string
  /** The state directory and the two roots, which no removal may take along. */
  readonly ownPaths: ReadonlyArray<string>
}

export interface PaneFacts {
  readonly id: string
  readonly name: string | undefined
  readonly status: AgentStatus
  readonly directory: string | undefined
  /** A coordinator's, or the one that runs this command. */
  readonly reserved: boolean
}

export type PathState = "missing" | "directory" | "link" | "other"

export interface ListedWorktree {
  readonly path: string
  readonly head: string | undefined
  /** Undefined on a detached HEAD. */
  readonly branch: string | undefined
  readonly main: boolean
  readonly locked: boolean
  readonly prunable: boolean
}

export interface SizedEntry {
  readonly path: string
  readonly isDirectory: boolean
  /** Counted only as far as the limit that concerns it. */
  readonly bytes: number
}

export interface WorktreeContents {
  /** Such as `rebase` or `merge`. */
  readonly unfinished: string | undefined
  /** A repository, a worktree or a submodule inside it. */
  readonly nested: string | undefined
  /** A directory that this user cannot read or empty, such as one that a container made. */
  readonly sealed: string | undefined
  /** Every path that differs from HEAD, whatever git is configured to hide. */
  readonly changed: ReadonlyArray<string>
  readonly ignored: ReadonlyArray<SizedEntry>
}

export interface WorktreeFacts {
  readonly path: string
  /** Where the recorded repository really is. */
  readonly repoPath: string
  readonly state: PathState
  /** All of the repository's. */
  readonly listed: ReadonlyArray<ListedWorktree>
  /** Read only in a sound linked worktree. */
  readonly contents: Seen<WorktreeContents> | undefined
}

/** How a commit stands to what was merged. */
export type MergeProof = "merged" | "missing" | "conflict" | "empty" | "unrelated" | "no-target"

export interface RepositoryFacts {
  readonly worktree: WorktreeFacts
  readonly localTip: string | undefined
  readonly remoteTip: Seen<string | undefined>
  readonly defaultBranch: string | undefined
  /** By commit. */
  readonly proofs: ReadonlyMap<string, MergeProof>
}

export interface CheckoutFacts {
  readonly checkout: Checkout
  readonly repository: Seen<RepositoryFacts>
}

export interface FolderContents extends Pick<WorktreeContents, "sealed"> {
  /** Those inside it of repositories that lie elsewhere. */
  readonly worktrees: ReadonlyArray<string>
}

export interface FolderFacts {
  /** As derived from the root. */
  readonly path: string
  readonly realPath: string
  readonly declared: string | undefined
  /** Of the first step below the root that is not a directory, else of the folder. */
  readonly state: PathState
  /** The root resolves to `/` or to the home directory. */
  readonly rootIsTooWide: boolean
  readonly contents: Seen<FolderContents>
}

export type DockerKind = "docker_container" | "docker_rede" | "docker_volume" | "docker_imagem"
export type Labels = Readonly<Record<string, string>>

export interface DockerObject {
  readonly kind: DockerKind
  /** A volume's is its name. */
  readonly id: string
  readonly name: string | undefined
  readonly labels: Labels
  /** The labels of a container's image. */
  readonly inherited: Labels
  /** The containers that use a network, a volume or an image, running or not. */
  readonly users: ReadonlyArray<string>
  readonly tags: ReadonlyArray<string>
  readonly parent: string | undefined
}

/** Undefined on a machine that has no Docker. */
export type DockerFacts = Seen<ReadonlyArray<DockerObject>> | undefined

export interface StoryFacts {
  readonly panes: Seen<ReadonlyArray<PaneFacts>>
  readonly checkouts: ReadonlyArray<CheckoutFacts>
  readonly tmpFolder: FolderFacts
  readonly docker: DockerFacts
  readonly workFolder: FolderFacts
}

export const isInside = (path: string, folder: string): boolean => path === folder || path.startsWith(`${folder}/`)
