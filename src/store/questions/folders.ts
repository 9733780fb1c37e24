import { type Dirent, existsSync, fstatSync, readdirSync, type Stats, statSync } from "node:fs"
import { dirname, join } from "node:path"
import type * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type * as Scope from "effect/Scope"
import {
  errorName,
  isStoryFolder,
  isVisible,
  markdownName,
  type QuestionPath,
  questionPathOf,
  questionsFolder,
  receiptName,
} from "../../domain/questions/file-path.ts"
import type { Writing } from "../../domain/questions/settling.ts"
import { storyKey } from "../../domain/waves/refs.ts"
import { pathOf, withConfined } from "../../system/confined.ts"
import { type Remember, type WatchedFolders, watchFolders } from "../../system/watched-folders.ts"

export interface FoundFile extends QuestionPath, Writing {
  /** Changes whenever the file, its receipt or its error file does. */
  readonly stamp: string
  /** Whether it has a receipt or an error file. */
  readonly hasReply: boolean
}

/** By a key that starts with the story's, as conditions need. */
export type FoundFiles = ReadonlyMap<string, FoundFile>

type Segments = ReadonlyArray<string>

interface Listing {
  readonly folders: ReadonlyArray<Segments>
  readonly files: ReadonlyArray<FoundFile>
}

const empty: Listing = { folders: [], files: [] }

const orElse = <A>(attempt: () => A, fallback: A): A =>
  Option.getOrElse(Option.liftThrowable(attempt)(), () => fallback)

const foundFile = (descriptor: number, path: QuestionPath): FoundFile => {
  const stats = [markdownName, receiptName, errorName].map((nameOf) =>
    orElse<Stats | undefined>(
      () => statSync(pathOf(descriptor, nameOf(path.slug)), { throwIfNoEntry: false }),
      undefined,
    ),
  )
  const [own, ...replies] = stats
  const hasReply = replies.some((each) => each !== undefined)
  const stamp = stats.map((each) => each && `${each.ino} ${each.size} ${each.ctimeMs}`).join()
  const writing = { createdAt: own?.birthtimeMs ?? 0, modifiedAt: own?.mtimeMs ?? 0, isEmpty: own?.size === 0 }
  return { ...path, ...writing, stamp, hasReply }
}

const list = (root: string, folder: Segments): Listing => {
  const isFolder = (entry: Dirent): boolean =>
    entry.isSymbolicLink()
      ? orElse(() => withConfined(root, [...folder, entry.name], (target) => fstatSync(target).isDirectory()), false)
      : entry.isDirectory()
  return withConfined(root, folder, (descriptor) => {
    const entries = readdirSync(pathOf(descriptor), { withFileTypes: true }).filter(({ name }) => isVisible(name))
    const paths = folder.at(-1) === questionsFolder ? entries.map(({ name }) => questionPathOf([...folder, name])) : []
    return {
      folders: entries.filter(isFolder).map(({ name }) => [...folder, name]),
      files: paths.filter((path) => path !== undefined).map((path) => foundFile(descriptor, path)),
    }
  })
}

const findFiles = (root: string, remember: Remember<Listing>): FoundFiles => {
  /** Until the root exists, the nearest folder above it tells when to look again. */
  const watchUntilMade = (path: string): boolean => {
    if (existsSync(path)) return true
    if (watchUntilMade(dirname(path))) remember(dirname(path), () => empty)
    return existsSync(path)
  }
  if (!watchUntilMade(root)) return new Map()

  const listing = (folder: Segments): Listing =>
    remember(join(root, ...folder), () => orElse(() => list(root, folder), empty))
  const foldersIn = (folder: Segments): ReadonlyArray<Segments> => listing(folder).folders
  // A checkout's own `docs/pendencias` holds no questions, and must get no error files.
  const isRole = (folder: Segments): boolean => !existsSync(join(root, ...folder, ".git"))
  const files = foldersIn([])
    .flatMap(foldersIn)
    .filter(([, name = ""]) => isStoryFolder(name))
    .flatMap((story) => [story, ...foldersIn(story).filter(isRole).flatMap(foldersIn)])
    .flatMap(foldersIn)
    .filter((folder) => folder.at(-1) === questionsFolder)
    .flatMap((folder) => listing(folder).files)
  const keyOf = ({ story, folder, slug }: QuestionPath): string =>
    `${storyKey(story)}#${[...folder, markdownName(slug)].join("/")}`
  return new Map(files.map((file) => [keyOf(file), file]))
}

/** The question files under the work root. */
export const watchQuestionFiles = (root: string): Effect.Effect<WatchedFolders<FoundFiles>, never, Scope.Scope> =>
  watchFolders(
    (remember: Remember<Listing>) => findFiles(root, remember),
    (name) => /\.(md|registrada\.json|erro\.txt)$/.test(name),
  )
