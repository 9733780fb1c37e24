import { dirname, join, relative, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { findDockerObjects } from "../../adapters/docker.ts"
import { Herdr } from "../../adapters/herdr/herdr.ts"
import { type Ownership, storyOwnership } from "../../domain/cleanup/docker.ts"
import {
  type CleanupContext,
  type DockerFacts,
  type FolderContents,
  type FolderFacts,
  isInside,
  type PaneFacts,
  type StoryFacts,
} from "../../domain/cleanup/facts.ts"
import type { StoryDelivery } from "../../domain/cleanup/gate.ts"
import type { FolderRemoval } from "../../domain/cleanup/planned-item.ts"
import { regenerableNames } from "../../domain/cleanup/rescue.ts"
import type { Resources } from "../../domain/cleanup/resources.ts"
import { isFinished } from "../../domain/deliveries/delivery.ts"
import { presentId } from "../../domain/herdr/pane-moves.ts"
import { openStories } from "../../domain/snapshot.ts"
import { storyPaths } from "../../store/cleanup/resources.ts"
import { Database, read } from "../../store/db/database.ts"
import { movesUpTo } from "../../store/herdr/session-cache.ts"
import { currentSnapshot } from "../../store/snapshot.ts"
import { Caller } from "../../store/waves/caller.ts"
import { listCoordinators } from "../../store/waves/coordinators.ts"
import { stateOf, surveyTree } from "../../system/file-tree.ts"
import { readTextIfExists } from "../../system/files.ts"
import { resolveLinks } from "../../system/links.ts"
import { Settings } from "../../system/settings.ts"
import { observeCheckout, seen, worktreePath } from "./observe-checkout.ts"
import type { Cleaning } from "./services.ts"

export const contextOf = (
  resources: Resources,
  deliveries: ReadonlyArray<StoryDelivery>,
  discard: boolean,
): Cleaning<CleanupContext> =>
  Effect.gen(function* () {
    const { workRoot, tmpRoot, workFolder, tmpFolder } = yield* storyPaths(resources)
    const origins = new Set(deliveries.map(({ origin }) => origin))
    return {
      resources,
      deliveries,
      openMergeRequests: openStories(yield* read(currentSnapshot))
        .flatMap(({ mergeRequests }) => mergeRequests)
        .filter((each) => origins.has(each.path) && !isFinished(each)),
      discard,
      regenerable: regenerableNames((yield* Settings).value("ORQ_REGENERAVEIS")),
      folders: [...resources.checkouts.map(worktreePath), resolveLinks(workFolder), resolveLinks(tmpFolder)],
      currentDirectory: resolveLinks("."),
      ownPaths: [(yield* Database).stateDir, workRoot, tmpRoot].map(resolveLinks),
    }
  })

export const observePanes: Cleaning<ReadonlyArray<PaneFacts>> = Effect.gen(function* () {
  const session = yield* (yield* Herdr).session
  const moves = yield* read(movesUpTo(session))
  const reserved = [yield* Caller, ...(yield* read(listCoordinators))].map(({ paneId }) => presentId(moves, paneId))
  return Array.from(session.panes.values(), ({ id, name, status, cwd, foregroundCwd }) => {
    // The kernel's mark on a directory that was removed from under a process.
    const directory = (foregroundCwd ?? cwd)?.replace(/ \(deleted\)$/, "")
    return { id, name, status, directory: directory && resolveLinks(directory), reserved: reserved.includes(id) }
  })
})

const nothingInside: FolderContents = { worktrees: [], sealed: undefined }

/** Tests leave whole repositories in a temporary folder, and those are nobody's work. */
const readFolder = (folder: string): Cleaning<FolderContents> =>
  Effect.gen(function* () {
    const { checkouts, sealed } = yield* surveyTree(folder)
    const worktrees = yield* Effect.filter(
      checkouts.map((path) => join(folder, path)),
      (path) =>
        Effect.gen(function* () {
          const pointer = join(path, ".git")
          if ((yield* stateOf(pointer)) !== "other") return false
          const [, gitDir] = /^gitdir: (.+)/.exec((yield* readTextIfExists(pointer)) ?? "") ?? []
          return gitDir !== undefined && !isInside(resolveLinks(resolve(path, gitDir)), folder)
        }),
    )
    return { worktrees, sealed: sealed && join(folder, sealed) }
  })

export const observeFolder = ({ resources }: CleanupContext, kind: FolderRemoval["kind"]): Cleaning<FolderFacts> =>
  Effect.gen(function* () {
    const { home } = yield* Settings
    const paths = yield* storyPaths(resources)
    const [root, path, declared] =
      kind === "pasta_tmp"
        ? [paths.tmpRoot, paths.tmpFolder, resources.tmpFolder]
        : [paths.workRoot, paths.workFolder, resources.workFolder]
    // The root may be a link; nothing below it may.
    const realRoot = resolveLinks(root)
    const realPath = join(realRoot, relative(root, path))
    const parent = yield* stateOf(dirname(realPath))
    const state = parent === "directory" ? yield* stateOf(realPath) : parent
    const rootIsTooWide = realRoot === "/" || realRoot === resolveLinks(home ?? "/")
    const contents = state === "directory" ? yield* seen(readFolder(realPath)) : Either.right(nothingInside)
    return { path, realPath, declared, state, rootIsTooWide, contents }
  })

export const observeDocker = (ownership: Ownership): Cleaning<DockerFacts, never> =>
  Effect.match(findDockerObjects(ownership), {
    onSuccess: Either.right,
    onFailure: (cause) => (cause.class === "ferramenta_ausente" ? undefined : Either.left(cause.message)),
  })

export const observeStory = (context: CleanupContext): Cleaning<StoryFacts> =>
  Effect.all({
    panes: seen(observePanes),
    checkouts: Effect.forEach(context.resources.checkouts, (checkout) => observeCheckout(context, checkout)),
    tmpFolder: observeFolder(context, "pasta_tmp"),
    docker: observeDocker(storyOwnership(context.resources)),
    workFolder: observeFolder(context, "pasta_trabalho"),
  })
