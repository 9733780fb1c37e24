import * as Effect from "effect/Effect"
import { onePerPath, type Refusal } from "../../domain/secrets/refusal.ts"
import type { KnownTraces } from "../../domain/secrets/traces.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { credentialsIn, credentialsInName } from "../secret-scanner.ts"
import { Secrets } from "../secrets.ts"
import { type Change, type Commit, commitsBeyond, type Entry, entriesOf, modes } from "./changes.ts"
import type { Git } from "./git.ts"
import { entryKey, findInFiles, type GuardFinding, isPublished } from "./guard-findings.ts"
import { type GitCall, run } from "./run-in-checkout.ts"

export interface Outgoing {
  readonly worktree: string
  readonly head: string
  /** Commits or refs that the remote already has, the base first. One that does not exist is ignored. */
  readonly known: ReadonlyArray<string>
  /** The globs of `permitir`. */
  readonly allowed: ReadonlyArray<string>
}

/** A finding that a commit introduces: in a change, or else in its message. */
interface Added {
  readonly commit: string
  readonly change: Change | undefined
  readonly finding: GuardFinding
}

const isKnownSecret = ({ source }: GuardFinding): boolean => source === "declared" || source === "inherited"

const isFile = ({ mode }: Entry): boolean => mode !== modes.submodule

/** As in `.gitignore`, a glob without a slash matches at any depth, and a folder covers what is in it. */
const matcherOf = (globs: ReadonlyArray<string>): Effect.Effect<(path: string) => boolean> =>
  Effect.promise(async () => {
    const { default: picomatch } = await import("picomatch")
    const patterns = globs
      .map((glob) => glob.replace(/\/+$/, ""))
      .filter(Boolean)
      .map((glob) => (glob.includes("/") ? glob.replace(/^\.?\//, "") : `**/${glob}`))
      .flatMap((glob) => [glob, `${glob}/**`])
    const matches = picomatch(patterns, { dot: true, nonegate: true })
    return (path) => matches(path)
  })

/** Reads the changed entries and their earlier versions, and tells what speaks against each. */
const examine = (
  { worktree, allowed }: Outgoing,
  changes: ReadonlyArray<Change>,
  traces: KnownTraces,
): GitCall<(entry: Entry) => ReadonlyArray<GuardFinding>> =>
  Effect.gen(function* () {
    const isAllowed = yield* matcherOf(allowed)
    const inNew = yield* findInFiles(worktree, changes.filter(isFile), traces)
    // An earlier version matters only where there is something to excuse.
    const earlier = changes.flatMap((change) => (inNew.get(entryKey(change))?.length ? change.before : []))
    const unread = earlier.filter((entry) => isFile(entry) && !inNew.has(entryKey(entry)))
    const findings = new Map([...inNew, ...(yield* findInFiles(worktree, unread, traces))])

    for (const change of changes.filter((each) => !isFile(each))) {
      if (change.before.some(({ id }) => id === change.id) || (yield* isPublished(worktree, change))) continue
      const reason = "aponta para um commit de submódulo que nenhum remoto tem"
      findings.set(entryKey(change), [{ source: "file", reason, evidence: change.id }])
    }
    return (entry) =>
      [...credentialsInName(entry.path, traces), ...(findings.get(entryKey(entry)) ?? [])].filter(
        (finding) => isKnownSecret(finding) || !isAllowed(entry.path),
      )
  })

/** A development password or a test's token that the remote's files already show leaks nothing by being repeated. */
const withoutRepeats = ({ worktree, known }: Outgoing, added: ReadonlyArray<Added>): GitCall<ReadonlyArray<Added>> =>
  Effect.reduce(known, added, (rest, commit) => {
    const isExcusable = ({ finding: { source, evidence } }: Added): boolean =>
      (source === "inherited" || source === "shape") && !/[\n\0]/.test(evidence)
    const stdin = rest.flatMap((each) => (isExcusable(each) ? `${each.finding.evidence}\n` : [])).join("")
    if (stdin === "") return Effect.succeed(rest)
    return Effect.map(
      run(worktree, ["grep", "-I", "-h", "--no-color", "-F", "-f", "-", commit, "--"], { stdin }),
      ({ stdout }) => rest.filter((each) => !(isExcusable(each) && stdout.includes(each.finding.evidence))),
    )
  })

const addedBy = (
  { id, text, changes }: Commit,
  findingsOf: (entry: Entry) => ReadonlyArray<GuardFinding>,
  traces: KnownTraces,
): Effect.Effect<ReadonlyArray<Added>> =>
  Effect.map(
    Effect.promise(() => credentialsIn("", Buffer.from(text), traces)),
    (inMessage) => [
      ...inMessage.map((finding) => ({ commit: id, change: undefined, finding })),
      ...changes.flatMap((change) => {
        const old = new Set(change.before.flatMap(findingsOf).map(({ evidence }) => evidence))
        const fresh = findingsOf(change).filter(({ evidence }) => !old.has(evidence))
        return fresh.map((finding) => ({ commit: id, change, finding }))
      }),
    ],
  )

/** What may not leave the machine, among all that a push of `head` would add. A clean push costs two git processes. */
export const inspectOutgoing = (
  outgoing: Outgoing,
): Effect.Effect<ReadonlyArray<Refusal>, SourceFailure, Git | Secrets> =>
  Effect.gen(function* () {
    const { worktree, head, known } = outgoing
    const secrets = yield* Secrets
    const traces = secrets.traces()
    const commits = (yield* commitsBeyond(worktree, head, known)).map((commit) => ({
      ...commit,
      changes: commit.changes.filter(({ mode }) => mode !== modes.absent),
    }))
    const changes = commits.flatMap((commit) => commit.changes)
    const findingsOf = yield* examine(outgoing, changes, traces)
    const added = (yield* Effect.forEach(commits, (commit) => addedBy(commit, findingsOf, traces))).flat()
    const refused = yield* withoutRepeats(outgoing, added)
    if (refused.length === 0) return []

    const inHead = new Set((yield* entriesOf(worktree, head)).map(entryKey))
    const current = changes.filter((change) => inHead.has(entryKey(change)))
    /** The file of the head that still has it, perhaps under another name. */
    const holderOf = (change: Change, { source, evidence }: GuardFinding): Entry | undefined => {
      const holders = current.filter((entry) => findingsOf(entry).some((found) => found.evidence === evidence))
      const inPlace = holders.find(({ path }) => path === change.path)
      return inPlace ?? holders.find(({ id }) => source !== "file" || id === change.id)
    }
    const refusals = refused.map(({ commit, change, finding }): Refusal => {
      const holder = change && holderOf(change, finding)
      return {
        path: secrets.redact((holder ?? change)?.path ?? "mensagem do commit"),
        reason: finding.reason,
        commit,
        inHead: holder !== undefined,
        secret: isKnownSecret(finding),
      }
    })
    return onePerPath(refusals)
  })
