import { dirname, join, relative } from "node:path"
import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { findBindMounts, findDockerObjects, isEngineDown } from "../../adapters/docker.ts"
import { Herdr } from "../../adapters/herdr/herdr.ts"
import { isAtShell } from "../../adapters/herdr/launch.ts"
import { type Ownership, runsDocker, storyOwnership } from "../../domain/cleanup/docker.ts"
import type {
  CleanupContext,
  DockerFacts,
  FolderFacts,
  PaneFacts,
  Seen,
  StoryFacts,
  TreeContents,
} from "../../domain/cleanup/facts.ts"
import type { FolderRemoval } from "../../domain/cleanup/planned-item.ts"
import { presentId } from "../../domain/herdr/pane-moves.ts"
import type { HerdrPane } from "../../domain/herdr/session.ts"
import { timestamp } from "../../domain/time.ts"
import { type StoryRef, storyKey } from "../../domain/waves/refs.ts"
import { dockerSignOf } from "../../store/cleanup/cleanup.ts"
import { otherCentralUsing } from "../../store/cleanup/folder-users.ts"
import { formerTmpRoot, storyPaths } from "../../store/cleanup/resources.ts"
import { storyFolder } from "../../store/cleanup/work-folders.ts"
import { Database, read } from "../../store/db/database.ts"
import { movesUpTo, readHerdrCache, workedAfter } from "../../store/herdr/session-cache.ts"
import { Caller } from "../../store/waves/caller.ts"
import { listCoordinators } from "../../store/waves/coordinators.ts"
import { stateOf } from "../../system/file-tree.ts"
import { readTextIfExists } from "../../system/files.ts"
import { resolveLinks } from "../../system/links.ts"
import { exposureOf } from "../../system/roots.ts"
import { Settings } from "../../system/settings.ts"
import { storyLogFile } from "../../system/story-log.ts"
import { dispatchPanes } from "../dispatch/tabs.ts"
import { emptyFolder, readFolder } from "./contents.ts"
import { observeCheckout, seen, worktreePath } from "./observe-checkout.ts"
import type { Cleaning } from "./services.ts"

/** How long an agent has to stay idle before the daemon takes it for finished. */
const idlePeriod = Duration.minutes(5)

export const observePanes = ({ resources }: CleanupContext): Cleaning<ReadonlyArray<PaneFacts>> =>
  Effect.gen(function* () {
    const session = yield* (yield* Herdr).session
    const [moves, cached, coordinators] = yield* read(
      Effect.all([movesUpTo(session), readHerdrCache, listCoordinators]),
    )
    const reserved = [yield* Caller, ...coordinators].map(({ paneId }) => presentId(moves, paneId))
    const dispatched = yield* dispatchPanes(resources, resources.checkouts.map(worktreePath), session)
    const idleSince = timestamp((yield* Clock.currentTimeMillis) - Duration.toMillis(idlePeriod))
    const statusOf = (pane: HerdrPane): Cleaning<PaneFacts["status"]> =>
      pane.agent === undefined && dispatched.includes(pane)
        ? Effect.map(isAtShell(pane), (atShell) => (atShell ? "shell" : "program"))
        : Effect.succeed(pane.status)

    return yield* Effect.forEach(session.panes.values(), (pane) =>
      Effect.map(statusOf(pane), (status) => {
        const { id, name, cwd, foregroundCwd } = pane
        // The kernel's mark on a directory that was removed from under a process.
        const directory = (foregroundCwd ?? cwd)?.replace(/ \(deleted\)$/, "")
        return {
          id,
          name,
          status,
          directory: directory && resolveLinks(directory),
          reserved: reserved.includes(id),
          dispatched: dispatched.includes(pane),
          recentlyActive: workedAfter(cached, id, idleSince),
        }
      }),
    )
  })

export const observeFolder = (
  { resources, toolFolders }: CleanupContext,
  kind: FolderRemoval["kind"],
): Cleaning<FolderFacts> =>
  Effect.gen(function* () {
    const { home } = yield* Settings
    const paths = yield* storyPaths(resources)
    const [root, path, written] =
      kind === "pasta_tmp"
        ? [paths.tmpRoot, paths.tmpFolder, resources.tmpFolder]
        : [paths.workRoot, paths.workFolder, resources.workFolder]
    // A folder under the former root that a reboot took is no sign of roots that disagree.
    const isLost =
      written === storyFolder(formerTmpRoot, resources) &&
      (yield* Effect.orElseSucceed(stateOf(written), () => "missing")) === "missing"
    // The root may be a link; nothing below it may.
    const realRoot = resolveLinks(root)
    const realPath = join(realRoot, relative(root, path))
    const parent = yield* stateOf(dirname(realPath))
    const state = parent === "directory" ? yield* stateOf(realPath) : parent
    const isTooWide = realRoot === "/" || realRoot === resolveLinks(home ?? "/")
    return {
      path,
      realPath,
      declared: isLost ? undefined : written,
      state,
      rootFault: isTooWide ? "a raiz é / ou o próprio HOME" : yield* exposureOf(root),
      otherCentral: yield* otherCentralUsing(realPath),
      contents: state === "directory" ? yield* seen(readFolder(realPath, toolFolders)) : Either.right(emptyFolder),
    }
  })

/** An engine that is down is waited for only if there is a `sign` that it was used. */
export const observeDocker = (ownership: Ownership, sign: string | undefined): Cleaning<DockerFacts, never> =>
  Effect.match(findDockerObjects(ownership), {
    onSuccess: Either.right,
    onFailure: (cause) => {
      if (cause.class === "ferramenta_ausente" || (isEngineDown(cause) && sign === undefined)) return undefined
      return Either.left(sign === undefined ? cause.message : `${sign}, e ${cause.message}`)
    },
  })

/** Objects that were seen are a sign for the next run, should the engine be down by then. */
export const signIn = (ownership: Ownership, docker: DockerFacts): string | undefined =>
  docker && Either.isRight(docker) && docker.right.some(ownership.owns) ? "havia objetos com o rótulo" : undefined

const dockerSignAmong = (story: StoryRef, trees: ReadonlyArray<Seen<TreeContents>>): Cleaning<string | undefined> =>
  Effect.gen(function* () {
    const remembered = yield* read(dockerSignOf(storyKey(story)))
    if (remembered) return remembered
    const file = Arr.getRights(trees).find(({ dockerFile }) => dockerFile)?.dockerFile
    if (file) return `a US escreveu ${file}`
    const log = yield* readTextIfExists(storyLogFile((yield* Database).stateDir, story))
    return runsDocker(log ?? "") ? "o log da US mostra comandos do Docker" : undefined
  })

export const observeStory = (context: CleanupContext): Cleaning<StoryFacts> =>
  Effect.gen(function* () {
    const { resources, centralId } = context
    const panes = yield* seen(observePanes(context))
    const checkouts = yield* Effect.forEach(resources.checkouts, (checkout) => observeCheckout(context, checkout))
    const tmpFolder = yield* observeFolder(context, "pasta_tmp")
    const workFolder = yield* observeFolder(context, "pasta_trabalho")
    const worktrees = checkouts.flatMap(({ repository }) => Either.getOrUndefined(repository)?.worktree.contents ?? [])
    const sign = yield* dockerSignAmong(resources, [...worktrees, tmpFolder.contents, workFolder.contents])
    const ownership = storyOwnership(resources, centralId)
    const docker = yield* observeDocker(ownership, sign)
    const mounts = docker && Either.isRight(docker) ? yield* findBindMounts : []
    return {
      panes,
      checkouts,
      tmpFolder,
      workFolder,
      docker,
      dockerSign: sign ?? signIn(ownership, docker),
      mounts: mounts.map((mount) => ({ ...mount, source: resolveLinks(mount.source) })),
    }
  })
