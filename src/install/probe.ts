import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { commitOf, VersionReport } from "../domain/plugin/version-report.ts"
import { failure, type SourceFailure, unreadable } from "../domain/sources/source-failure.ts"
import { readDaemonStamp } from "../system/daemon-stamp.ts"
import type { Holder } from "../system/pid-lock.ts"
import { describeExit, runProcess } from "../system/process.ts"
import { Settings } from "../system/settings.ts"

/** The words that run one copy of orq. */
export type Launch = readonly [program: string, ...args: ReadonlyArray<string>]

const patience = Duration.seconds(5)

/** Asks another copy of orq for its version. That never opens the database. */
export const probe = ([program, ...args]: Launch): Effect.Effect<VersionReport, SourceFailure, Settings> =>
  Effect.gen(function* () {
    const { env } = yield* Settings
    const result = yield* runProcess(program, [...args, "version", "--output", "json"], { env, timeout: patience })
    if (result.exitCode !== 0) return yield* failure("indisponivel", describeExit("orq version", result))
    const report = yield* Effect.orElseFail(Schema.decode(Schema.parseJson(VersionReport))(result.stdout), () =>
      unreadable("`orq version` não trouxe a versão"),
    )
    return { ...report, commit: commitOf(report) }
  })

/** The version that a daemon runs, whatever has happened to its files since it started. */
export const probeDaemon = (stateDir: string, daemon: Holder): Effect.Effect<VersionReport, SourceFailure, Settings> =>
  daemon.script === undefined
    ? probe([`/proc/${daemon.pid}/exe`])
    : Effect.flatMap(readDaemonStamp(stateDir, daemon), (stamp) =>
        stamp ? Effect.succeed(stamp) : unreadable("o daemon não registrou a versão em daemon.json"),
      )
