import { existsSync } from "node:fs"
import { delimiter, isAbsolute, join, resolve } from "node:path"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Copy } from "../domain/plugin/upgrade.ts"
import type { VersionReport } from "../domain/plugin/version-report.ts"
import type { SourceFailure } from "../domain/sources/source-failure.ts"
import { ownCommand } from "../system/build.ts"
import { findDaemon } from "../system/daemon-lock.ts"
import { resolveLinks } from "../system/links.ts"
import type { Holder } from "../system/pid-lock.ts"
import { workingDirectoryOf } from "../system/procfs.ts"
import { type HostSettings, Settings } from "../system/settings.ts"
import { isExecutable } from "../system/tools.ts"
import { launcherOf, type Plugin } from "./herdr-plugin.ts"
import { probe, probeDaemon } from "./probe.ts"

/** The clone or package that a script or launcher of ours belongs to; undefined for any other file. */
export const packageRootOf = (path: string): string | undefined =>
  /^(.*)\/(?:dist\/orq\.cjs|plugin\/bin\/orq)$/.exec(resolveLinks(path))?.[1]

/** A package of ours runs through its launcher, which knows the Node that its addons were built for. */
export const programOf = (path: string): string => {
  const root = packageRootOf(path)
  return root && existsSync(join(root, "dist/node-path")) ? join(root, "plugin/bin/orq") : path
}

/** The file that a running orq was started from. */
export const fileOf = ({ pid, script, executable }: Pick<Holder, "pid" | "script" | "executable">): string =>
  script === undefined ? executable : resolveLinks(resolve(workingDirectoryOf(pid) ?? "/", script))

interface Sighting {
  readonly label: Copy["labels"][number]
  readonly path: string
}

const sightings = ({ env, home }: HostSettings, plugin: Plugin | undefined): ReadonlyArray<Sighting> => {
  const orqsIn = (...directories: ReadonlyArray<string | undefined>): ReadonlyArray<string> =>
    directories
      .flatMap((directory) => (directory && isAbsolute(directory) ? [join(directory, "orq")] : []))
      .filter(isExecutable)
  const as = (label: Sighting["label"], paths: ReadonlyArray<string>): ReadonlyArray<Sighting> =>
    paths.map((path) => ({ label, path }))
  const launchers = plugin ? [launcherOf(plugin)] : []
  const onPath = orqsIn(...(env.PATH ?? "").split(delimiter), home && join(home, ".local/bin"))
  const goPath = env.GOPATH?.split(delimiter)[0] || (home && join(home, "go"))
  const fromNpm = [ownCommand()[1], ...onPath, ...launchers].find((path) =>
    packageRootOf(path)?.endsWith("/lib/node_modules/orq"),
  )
  return [
    ...as("plugin", launchers),
    ...as("npm", fromNpm ? [fromNpm] : []),
    ...as("go install", orqsIn(env.GOBIN || (goPath && join(goPath, "bin")))),
    ...as("PATH", onPath),
  ]
}

const described = (
  copy: Pick<Copy, "labels" | "path" | "pid">,
  asked: Effect.Effect<VersionReport, SourceFailure, Settings>,
): Effect.Effect<Copy, never, Settings> =>
  Effect.match(asked, {
    onSuccess: (report) => ({ ...copy, ...report }),
    onFailure: ({ message }) => ({ ...copy, error: message }),
  })

/** Each installed orq, once however many paths lead to it. */
export const installedCopies = (plugin: Plugin | undefined): Effect.Effect<ReadonlyArray<Copy>, never, Settings> =>
  Effect.flatMap(Settings, (settings) =>
    Effect.forEach(
      Object.values(Arr.groupBy(sightings(settings, plugin), ({ path }) => packageRootOf(path) ?? resolveLinks(path))),
      (same) => {
        const [{ path }] = same
        return described({ labels: Arr.dedupe(same.map(({ label }) => label)), path }, probe([programOf(path)]))
      },
      { concurrency: 4 },
    ),
  )

export const runningCopy: Effect.Effect<ReadonlyArray<Copy>, never, Settings> = Effect.gen(function* () {
  const stateDir = Either.getOrUndefined((yield* Settings).stateDir)
  const daemon = stateDir && (yield* Effect.orElseSucceed(findDaemon(stateDir), () => undefined))
  if (!daemon || daemon._tag === "Stranger") return []
  const copy = { labels: ["daemon" as const], path: fileOf(daemon), pid: String(daemon.pid) }
  return [yield* described(copy, probeDaemon(stateDir, daemon))]
})

/** Everything on this machine that is known to use the database. */
export const knownCopies = (plugin: Plugin | undefined): Effect.Effect<ReadonlyArray<Copy>, never, Settings> =>
  Effect.map(Effect.all([installedCopies(plugin), runningCopy], { concurrency: 2 }), Arr.flatten)
