import type * as Either from "effect/Either"
import type { AgentStatus } from "../sources/observation.ts"
import type { StoryDelivery } from "./gate.ts"
import type { Checkout, Resources } from "./resources.ts"

/** What was found, or why it could not be looked at. */
export type Seen<A> = Either.Either<A, string>

/** Who asks: a person, a person who only wants to see the plan, or the daemon. */
export type Trigger = "command" | "dry-run" | "daemon"

/** The names that `ORQ_REGENERAVEIS` adds, and those that it takes out, as in `-node_modules`. */
export interface ToolFolders {
  readonly added: ReadonlyArray<string>
  readonly excluded: ReadonlyArray<string>
}

/** What another story, which is not finished, has recorded. */
export interface OtherStory extends Pick<Resources, "checkouts" | "panes"> {
  readonly key: string
}

export interface OtherDelivery extends Pick<StoryDelivery, "kind" | "id" | "origin" | "sourceBranch" | "targetBranch"> {
  readonly story: string
}

/** What a story's verdicts rest on, besides the things themselves. Paths have their links resolved. */
export interface CleanupContext {
  readonly trigger: Trigger
  readonly centralId: string
  readonly resources: Resources
  readonly deliveries: ReadonlyArray<StoryDelivery>
  readonly otherStories: ReadonlyArray<OtherStory>
  /** Those that are neither merged nor closed. */
  readonly otherDeliveries: ReadonlyArray<OtherDelivery>
  /** The story was given up: nothing needs to be merged or committed, as all of it goes to the rescue. */
  readonly discard: boolean
  readonly toolFolders: ToolFolders
  /** Where the story's agents may work. */
  readonly folders: ReadonlyArray<string>
  readonly currentDirectory: string
  /** The state directory and the two roots, which no removal may take along. */
  readonly ownPaths: ReadonlyArray<string>
}

export interface PaneFacts {
  readonly id: string
  readonly name: string | undefined
  /** With no agent, it is at its shell's prompt or runs some other program. */
  readonly status: AgentStatus | "shell" | "program"
  readonly directory: string | undefined
  /** A coordinator's, or the one that runs this command. */
  readonly reserved: boolean
  /** It is in a tab that `us despachar` opened for the story. */
  readonly dispatched: boolean
  /** Its agent was seen at work in the last few minutes. */
  readonly recentlyActive: boolean
}

export type PathState = "missing" | "directory" | "link" | "other"

export interface ListedWorktree {
  readonly path: string
  readonly head: string | undefined
  /** Undefined on a detached HEAD. */
  readonly branch: string | undefined
  readonly main: boolean
  /** The reason, which may be empty; undefined if it is not locked. */
  readonly lock: string | undefined
  readonly prunable: boolean
}

/** A path at which copying or removing a tree would go wrong. */
export interface TreeObstacle {
  /** A directory that this user cannot read or empty, a mount point, or a name that is not UTF-8. */
  readonly kind: "permission" | "mount" | "encoding"
  readonly path: string
}

/** A file, a link or a directory that needs a copy before it is removed. */
export interface HeldFile {
  /** From the root of its tree. */
  readonly path: string
  readonly bytes: number
}

export interface TreeContents {
  readonly obstacle: TreeObstacle | undefined
  readonly held: ReadonlyArray<HeldFile>
  /** One that Docker or Compose would read, and that the story wrote. */
  readonly dockerFile: string | undefined
}

export interface WorktreeContents extends TreeContents {
  /** Such as `rebase` or `merge`. */
  readonly unfinished: string | undefined
  /** A repository or a worktree inside it, or a submodule whose history may be nowhere else. */
  readonly nested: string | undefined
  /** Every path that differs from HEAD, whatever git is configured to hide. */
  readonly changed: ReadonlyArray<string>
  /** Files in the folder of a submodule that is not checked out, which git does not see. */
  readonly unseen: ReadonlyArray<string>
  readonly ignored: ReadonlyArray<string>
  /** It has changes or submodules, and git removes it only if forced. */
  readonly needsForce: boolean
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

/** Whether a commit was proved merged and, if not, why. */
export type MergeProof = "merged" | "missing" | "conflict" | "empty" | "unrelated" | "no-target"

/** Anybody's open MR, which deleting its source or its target would close. */
export interface OpenRequest {
  readonly url: string
  readonly side: "source" | "target"
}

/** `unknown` if the remote may be a forge's, and this machine has no way to ask it. */
export type OpenRequests = ReadonlyArray<OpenRequest> | "unknown"

export interface RepositoryFacts {
  readonly worktree: WorktreeFacts
  readonly localTip: string | undefined
  readonly remoteTip: Seen<string | undefined>
  /** This clone first knew of the remote branch by pushing it. */
  readonly createdHere: boolean
  /** Asked for here only in a dry run. A real one asks just before it deletes the remote branch. */
  readonly openRequests: Seen<OpenRequests>
  readonly defaultBranch: string | undefined
  /** By commit. */
  readonly proofs: ReadonlyMap<string, MergeProof>
}

export interface CheckoutFacts {
  readonly checkout: Checkout
  readonly repository: Seen<RepositoryFacts>
}

export interface FolderContents extends TreeContents {
  /** Those inside it of repositories that lie elsewhere. */
  readonly worktrees: ReadonlyArray<string>
}

/** Another Central that keeps a story's files in the same folder. */
export interface OtherCentral {
  readonly stateDir: string
  /** The file that says so. */
  readonly marker: string
}

export interface FolderFacts {
  /** As derived from the root. */
  readonly path: string
  readonly realPath: string
  readonly declared: string | undefined
  /** Of the first step below the root that is not a directory, else of the folder. */
  readonly state: PathState
  /** Why nothing under this root may be removed. */
  readonly rootFault: string | undefined
  readonly otherCentral: OtherCentral | undefined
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
  /** In milliseconds; NaN if the engine does not say. */
  readonly createdAt: number
  /** The labels of a container's image. */
  readonly inherited: Labels
  /** The containers that use a network, a volume or an image, running or not. */
  readonly users: ReadonlyArray<string>
  readonly tags: ReadonlyArray<string>
  /** An image that has, or once had, a tag. The steps of a build never do. */
  readonly wasTagged: boolean
  /** An image's layers and its build steps, both oldest first. */
  readonly layers: ReadonlyArray<string>
  readonly history: ReadonlyArray<string>
}

/** Undefined if there is no engine to ask: Docker is not installed, or is stopped and was not used. */
export type DockerFacts = Seen<ReadonlyArray<DockerObject>> | undefined

/** A path of the host that a running container has mounted. */
export interface BindMount {
  readonly container: string
  readonly source: string
}

export interface StoryFacts {
  readonly panes: Seen<ReadonlyArray<PaneFacts>>
  readonly checkouts: ReadonlyArray<CheckoutFacts>
  readonly tmpFolder: FolderFacts
  readonly workFolder: FolderFacts
  readonly docker: DockerFacts
  /** What shows that the story may have used Docker. */
  readonly dockerSign: string | undefined
  readonly mounts: ReadonlyArray<BindMount>
}

export const isInside = (path: string, folder: string): boolean => path === folder || path.startsWith(`${folder}/`)

/** `a/b/c` gives `a`, `a/b` and `a/b/c`. */
export const pathPrefixes = (path: string): ReadonlyArray<string> =>
  path.split("/").map((_, index, names) => names.slice(0, index + 1).join("/"))
