import * as Effect from "effect/Effect"
import {
  altersRecipes,
  type ChangeNotice,
  countTests,
  isCiFile,
  isTestFile,
  manifestNames,
  reachOf,
  usesManifest,
} from "../../domain/motor/change-notices.ts"
import { readBlobs } from "./blobs.ts"
import { type Change, changesSince, type Entry, entriesOf, modes } from "./changes.ts"
import type { GitCall } from "./run-in-checkout.ts"

const textsOf = (worktree: string, entries: ReadonlyArray<Entry>): GitCall<ReadonlyMap<string, string>> => {
  const texts = new Map<string, string>()
  const reading = readBlobs(worktree, entries, async ({ id }, { bytes, isFirst }) => {
    if (isFirst) texts.set(id, bytes.toString())
  })
  return Effect.as(reading, texts)
}

/** What a reviewer should be told about the change from the merge base of `from` and `to`, up to `to`. */
export const changeNotices = (
  worktree: string,
  from: string,
  to: string,
  verify: ReadonlyArray<string> | undefined,
): GitCall<ReadonlyArray<ChangeNotice>> =>
  Effect.gen(function* () {
    const changes = yield* changesSince(worktree, from, to)
    const oldPath = ({ path, before }: Change): string => before[0]?.path ?? path
    const remains = ({ mode }: Change): boolean => mode !== modes.absent

    const edited = changes.filter(({ before }) => before.length > 0)
    const tests = edited.filter((change) => isTestFile(oldPath(change)))
    const isGone = (change: Change): boolean => !remains(change) || !isTestFile(change.path)
    const kept = tests.filter((change) => !isGone(change))
    const manifests = usesManifest(verify ?? []) ? yield* entriesOf(worktree, from, manifestNames) : []
    const versions = [...kept, ...changes.filter(({ path }) => manifestNames.includes(path))].flatMap((change) => [
      change,
      ...change.before,
    ])
    const texts = yield* textsOf(
      worktree,
      [...manifests, ...versions].filter(({ mode }) => mode.startsWith("100")),
    )
    const textOf = (entry: Entry | undefined): string => (entry && texts.get(entry.id)) ?? ""

    const thinned = kept.filter((change) => countTests(textOf(change)) < countTests(textOf(change.before[0])))
    const reach = reachOf(verify ?? [], new Map(manifests.map((entry) => [entry.path, textOf(entry)])))
    const altersVerify = (change: Change): boolean =>
      manifestNames.includes(change.path)
        ? altersRecipes(reach, change.path, textOf(change.before[0]), textOf(change))
        : change.before.length > 0 && reach.has(oldPath(change))

    const notices: ReadonlyArray<ChangeNotice> = [
      { kind: "testsDeleted", paths: [...tests.filter(isGone), ...thinned].map(oldPath) },
      { kind: "ciEdited", paths: changes.flatMap((change) => [change.path, oldPath(change)].find(isCiFile) ?? []) },
      { kind: "verifyEdited", paths: changes.filter(altersVerify).map(oldPath) },
    ]
    return notices.filter(({ paths }) => paths.length > 0)
  })
