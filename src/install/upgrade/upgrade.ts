import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Git } from "../../adapters/git/git.ts"
import type { Herdr } from "../../adapters/herdr/herdr.ts"
import type { OrqError } from "../../domain/errors.ts"
import {
  type Copy,
  failed,
  laggardsAmong,
  type StepResult,
  short,
  shortfalls,
  skipped,
  type UpgradeReport,
  type UpgradeStep,
  withoutCredentials,
} from "../../domain/plugin/upgrade.ts"
import { isSameCommit } from "../../domain/plugin/version-report.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { peek } from "../../store/db/connection.ts"
import { databaseFile } from "../../store/db/file.ts"
import { readVersions, type Versions } from "../../store/db/migration-tracks.ts"
import { prepareRollback } from "../../store/db/restore.ts"
import { findDaemon } from "../../system/daemon-lock.ts"
import { ensureDirectory } from "../../system/files.ts"
import { holdLock } from "../../system/flock.ts"
import { Settings } from "../../system/settings.ts"
import type { Tools } from "../../system/tools.ts"
import { installedCopies, knownCopies, packageRootOf, programOf, runningCopy } from "../copies.ts"
import { type Plugin, registeredPlugin } from "../herdr-plugin.ts"
import { installPackage, installPlugin } from "./installers.ts"
import { outdatedTuis } from "./open-tuis.ts"
import { discardPrevious, keepPrevious } from "./previous.ts"
import type { Progress } from "./progress.ts"
import { restartDaemon } from "./restart.ts"
import { fetchSource, type Source, unable } from "./source.ts"

type Services = Settings | Tools | Herdr | Git | Progress
type Attempt = Effect.Effect<StepResult, OrqError | SourceFailure, Services>

/** Whatever goes wrong in a step is its outcome, and no obstacle to the next. */
const step = (name: UpgradeStep["name"], attempt: Attempt): Effect.Effect<UpgradeStep, never, Services> =>
  attempt.pipe(
    Effect.catchAll(({ code, message }) =>
      Effect.succeed(failed(withoutCredentials(code === "upgrade_incompleto" ? message : `${code}: ${message}`))),
    ),
    Effect.map((outcome) => ({ name, ...outcome })),
  )

/** Without Herdr there is no plugin. */
const findPlugin: Effect.Effect<Plugin | undefined, SourceFailure, Herdr> = Effect.catchIf(
  registeredPlugin,
  ({ code }) => code === "binario_ausente",
  () => Effect.succeed(undefined),
)

const pluginIfKnown = Effect.orElseSucceed(findPlugin, () => undefined)

const unlessCurrent = (copy: Copy | undefined, { commit }: Source, install: Attempt): Attempt =>
  isSameCommit(copy?.commit, commit) ? Effect.succeed(skipped(`já está em ${short(commit)}`)) : install

const labelled = (copies: ReadonlyArray<Copy>, label: "npm" | "plugin"): Copy | undefined =>
  copies.find(({ labels }) => labels.includes(label))

const packageStep = (fetched: Either.Either<Source, OrqError>, copies: ReadonlyArray<Copy>): Attempt => {
  const copy = labelled(copies, "npm")
  const root = copy && packageRootOf(copy.path)
  if (root === undefined) return Effect.succeed(skipped("não há um orq instalado com `npm install -g`"))
  return Effect.flatMap(fetched, (source) => unlessCurrent(copy, source, installPackage(source, root)))
}

const pluginStep = (fetched: Either.Either<Source, OrqError>, copies: ReadonlyArray<Copy>): Attempt =>
  Effect.gen(function* () {
    const plugin = yield* findPlugin
    if (plugin === undefined) return skipped("o plugin não está instalado no Herdr")
    const copy = labelled(copies, "plugin")
    if (copy?.labels.includes("npm")) return skipped("o plugin é um link para o pacote npm, e muda com ele")
    const source = yield* fetched
    return yield* unlessCurrent(copy, source, installPlugin(source, plugin))
  })

/** Read-only and without the init lock, so it works on a database that this version would refuse. */
const peekAtDatabase = (stateDir: string): Effect.Effect<Versions | undefined, OrqError> =>
  Effect.suspend(() =>
    existsSync(databaseFile(stateDir)) ? peek(databaseFile(stateDir), readVersions) : Effect.succeed(undefined),
  )

const orNone = <A>(items: ReadonlyArray<A>): ReadonlyArray<A> | undefined => (items.length > 0 ? items : undefined)

/** Brings the npm package, the plugin and the daemon to one commit, and reports whatever stayed behind. */
export const upgrade = (ref: string): Effect.Effect<UpgradeReport, OrqError, Services> =>
  Effect.gen(function* () {
    const stateDir = yield* (yield* Settings).stateDir
    yield* ensureDirectory(stateDir, "estado_indisponivel")
    yield* holdLock(join(stateDir, "upgrade.lock"), { onBusy: () => unable("outro `orq upgrade` está em andamento") })
    const warnings: Array<string> = []
    const orWarn = <A, R>(
      what: string,
      effect: Effect.Effect<A, OrqError, R>,
    ): Effect.Effect<A | undefined, never, R> =>
      Effect.catchAll(effect, ({ message }) => Effect.sync(() => void warnings.push(`${what}: ${message}`)))

    const before = yield* Effect.flatMap(pluginIfKnown, knownCopies)
    const fetched = yield* Effect.either(fetchSource(ref))
    const commit = Either.getOrUndefined(fetched)?.commit
    const isCurrent = (copy: Copy): boolean => isSameCommit(copy.commit, commit)
    const daemon = yield* findDaemon(stateDir)
    const previous =
      commit && daemon?._tag === "Holder" && !before.some((copy) => copy.pid && isCurrent(copy))
        ? yield* orWarn("sem uma cópia do daemon anterior, não há como voltar a ele", keepPrevious(stateDir, daemon))
        : undefined

    const rollBack = yield* prepareRollback(stateDir)
    const steps = [yield* step("npm", packageStep(fetched, before)), yield* step("plugin", pluginStep(fetched, before))]
    if (Either.isLeft(fetched) && steps.every(({ state }) => state === "pulado")) warnings.push(fetched.left.message)
    const installed = yield* Effect.flatMap(pluginIfKnown, installedCopies)
    const candidates = installed.filter(isCurrent).map(({ path }) => [programOf(path)] as const)
    const reference = candidates.length > 0 ? commit : undefined
    if (reference)
      steps.push(yield* step("daemon", restartDaemon({ stateDir, commit: reference, candidates, previous, rollBack })))

    const running = yield* runningCopy
    // A daemon that stayed behind runs from the copy, or will need it on the next attempt.
    if (running.every(isCurrent)) yield* orWarn("a cópia do daemon anterior ficou", discardPrevious(stateDir))
    const after = [...installed, ...running]
    const versions = yield* orWarn("o banco não pôde ser lido", peekAtDatabase(stateDir))
    const central = versions?.central
    const laggards = reference ? laggardsAmong(after, reference, versions) : []
    return {
      ok: shortfalls({ steps, reference, laggards }).length === 0,
      ref,
      steps,
      reference,
      before: orNone(before) ?? null,
      after: orNone(after) ?? null,
      laggards,
      tuis: reference ? yield* outdatedTuis(stateDir, reference) : [],
      database: central && {
        version: central.version,
        minReader: central.minReader ?? central.version,
        minWriter: central.minWriter ?? central.version,
      },
      warnings: orNone(warnings),
    }
  }).pipe(Effect.scoped)
