import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { OrqError } from "../domain/errors.ts"
import { VersionReport } from "../domain/plugin/version-report.ts"
import { readTextIfExists, writeAtomically } from "./files.ts"
import { type ProcessInfo, processInfo } from "./procfs.ts"

/** A script can be replaced under a running daemon, so only the daemon itself can say which version it is. */
const Stamp = Schema.parseJson(Schema.Struct({ pid: Schema.Int, startTicks: Schema.Int, orq: VersionReport }))

const stampFile = (stateDir: string): string => join(stateDir, "daemon.json")

export const writeDaemonStamp = (stateDir: string, orq: VersionReport): Effect.Effect<void, OrqError> =>
  writeAtomically(
    stampFile(stateDir),
    Schema.encodeSync(Stamp)({ pid: process.pid, startTicks: processInfo(process.pid)?.startTicks ?? 0, orq }),
  )

/** Undefined unless this very process wrote it. */
export const readDaemonStamp = (stateDir: string, daemon: ProcessInfo): Effect.Effect<VersionReport | undefined> =>
  readTextIfExists(stampFile(stateDir)).pipe(
    Effect.flatMap(Schema.decodeUnknown(Stamp)),
    Effect.option,
    Effect.map(Option.filter(({ pid, startTicks }) => pid === daemon.pid && startTicks === daemon.startTicks)),
    Effect.map((stamp) => Option.getOrUndefined(stamp)?.orq),
  )
