import { createReadStream, existsSync, statSync } from "node:fs"
import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { messageOf } from "../../domain/errors.ts"
import { leavesRepository, type Objection, objectionsToFile } from "../../domain/secrets/file-rules.ts"
import type { KnownTraces } from "../../domain/secrets/traces.ts"
import { failure } from "../../domain/sources/source-failure.ts"
import { type Credential, credentialsIn } from "../secret-scanner.ts"
import { ByteReader, readBlobs, type Window } from "./blobs.ts"
import { type Entry, modes } from "./changes.ts"
import { type GitCall, local, run } from "./run-in-checkout.ts"

export type GuardFinding = Credential | (Objection & { readonly source: "file" })

export const entryKey = ({ id, mode, path }: Entry): string => `${id} ${mode} ${path}`

const lfsPointer = /^version https:\/\/git-lfs\S+\n(?:ext-.*\n)*oid sha256:((\w\w)(\w\w)\w{60})\n/

const objectionsTo = ({ path, mode, id }: Entry, { bytes, fileSize }: Window): ReadonlyArray<Objection> => {
  if (mode !== modes.link) return objectionsToFile({ path, size: fileSize, start: bytes }, id)
  const reason = "é um link simbólico para fora do repositório"
  return leavesRepository(path, bytes.toString()) ? [{ reason, evidence: id }] : []
}

/** The credentials in what an LFS pointer stands for, which the push uploads too. */
const credentialsInFile = (file: string, path: string, traces: KnownTraces): GitCall<ReadonlyArray<Credential>> =>
  Effect.tryPromise({
    try: async (signal) => {
      const found: Array<ReadonlyArray<Credential>> = []
      const stream = createReadStream(file, { signal })
      for await (const { bytes } of new ByteReader(stream).windows(statSync(file).size)) {
        found.push(await credentialsIn(path, bytes, traces))
      }
      stream.destroy()
      return found.flat()
    },
    catch: (error) => failure("proibido", `não deu para procurar segredos em ${path}: ${messageOf(error)}`),
  })

/** Everything that the rules hold against each of these files and links, by `entryKey`. */
export const findInFiles = (
  worktree: string,
  entries: ReadonlyArray<Entry>,
  traces: KnownTraces,
): GitCall<ReadonlyMap<string, ReadonlyArray<GuardFinding>>> =>
  Effect.gen(function* () {
    const findings = new Map<string, ReadonlyArray<GuardFinding>>()
    const add = (entry: Entry, found: ReadonlyArray<GuardFinding>): void => {
      findings.set(entryKey(entry), [...(findings.get(entryKey(entry)) ?? []), ...found])
    }
    const inLfs: Array<readonly [Entry, string]> = []
    const distinct = [...new Map(entries.map((entry) => [entryKey(entry), entry])).values()]

    yield* readBlobs(worktree, distinct, async (entry, window) => {
      add(entry, await credentialsIn(entry.path, window.bytes, traces))
      if (!window.isFirst) return
      add(
        entry,
        objectionsTo(entry, window).map((objection) => ({ ...objection, source: "file" })),
      )
      const [, oid, first = "", second = ""] = lfsPointer.exec(window.bytes.toString("latin1", 0, 1024)) ?? []
      if (oid) inLfs.push([entry, join("lfs/objects", first, second, oid)])
    })
    if (inLfs.length === 0) return findings

    const gitDir = resolve(worktree, yield* local(worktree, ["rev-parse", "--git-common-dir"]))
    for (const [entry, object] of inLfs) {
      const file = join(gitDir, object)
      if (existsSync(file)) add(entry, yield* credentialsInFile(file, entry.path, traces))
    }
    return findings
  })

/** Whether a remote of the submodule has the commit. Its remote branches are fetched only if none is known to. */
export const isPublished = (worktree: string, { path, id }: Entry): GitCall<boolean> =>
  Effect.gen(function* () {
    const submodule = join(worktree, path)
    if (!existsSync(join(submodule, ".git"))) return false
    const onRemoteBranch = Effect.map(
      run(submodule, ["rev-list", "-n1", id, "--not", "--remotes", "--"]),
      ({ exitCode, stdout }) => exitCode === 0 && stdout === "",
    )
    if (yield* onRemoteBranch) return true
    yield* run(submodule, ["fetch", "--quiet", "--all", "--no-recurse-submodules"])
    if (yield* onRemoteBranch) return true
    // A release may be a tag on no branch, and a local tag proves nothing.
    return (yield* run(submodule, ["ls-remote", "--quiet"])).stdout.includes(id)
  })
