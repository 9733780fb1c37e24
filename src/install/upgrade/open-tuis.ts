import { statSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { readOrqArgv, runsCommand } from "../../domain/plugin/orq-argv.ts"
import type { OpenTui } from "../../domain/plugin/upgrade.ts"
import { isSameCommit } from "../../domain/plugin/version-report.ts"
import { environmentOf, executableOf, ownUserProcesses, type ProcessInfo, startedAt } from "../../system/procfs.ts"
import { type Settings, settingsFrom } from "../../system/settings.ts"
import { fileOf } from "../copies.ts"
import { type Launch, probe } from "../probe.ts"

/** The way to ask a TUI's version. Undefined if its script was replaced, since it then runs what is no longer there. */
const launchOf = (info: ProcessInfo, executable: string, script: string | undefined): Launch | undefined => {
  if (script === undefined) return [`/proc/${info.pid}/exe`]
  const file = fileOf({ pid: info.pid, script, executable })
  const changedAt = statSync(file, { throwIfNoEntry: false })?.ctimeMs
  return changedAt !== undefined && changedAt <= startedAt(info) ? [executable, file] : undefined
}

const shows = (pid: number, stateDir: string): boolean =>
  Either.getOrUndefined(settingsFrom(environmentOf(pid) ?? {}).stateDir) === stateDir

/** The TUIs of this state directory that still run another commit. */
export const outdatedTuis = (
  stateDir: string,
  commit: string,
): Effect.Effect<ReadonlyArray<OpenTui>, never, Settings> =>
  Effect.forEach(ownUserProcesses(), (info) =>
    Effect.gen(function* () {
      const executable = executableOf(info.pid) ?? ""
      const argv = readOrqArgv(executable, info.argv)
      if (!argv || !runsCommand(argv, ["tui"]) || !shows(info.pid, stateDir)) return []
      const launch = launchOf(info, executable, argv.script)
      const report = launch && (yield* Effect.orElseSucceed(probe(launch), () => undefined))
      return isSameCommit(report?.commit, commit) ? [] : [{ pid: String(info.pid), version: report?.version }]
    }),
  ).pipe(Effect.map((found) => found.flat()))
