import { join, resolve } from "node:path"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { type OrqError, problem } from "../domain/errors.ts"
import { formatDuration } from "../domain/time.ts"
import { resolveLinks } from "./links.ts"
import { type Holder, identifyHolder, type Stranger, stopHolder } from "./pid-lock.ts"
import { environmentOf, workingDirectoryOf } from "./procfs.ts"

export const daemonLockFile = (stateDir: string): string => join(stateDir, "daemon.lock")

const servesAnother = ({ pid }: Holder, stateDir: string): boolean => {
  const named = environmentOf(pid)?.ORQ_STATE_DIR
  return Boolean(named && resolveLinks(resolve(workingDirectoryOf(pid) ?? "/", named)) !== resolveLinks(stateDir))
}

/** The daemon of this state directory, ours or the Go orq's; undefined if none runs. */
export const findDaemon = (stateDir: string): Effect.Effect<Holder | Stranger | undefined, OrqError> =>
  Effect.map(identifyHolder(daemonLockFile(stateDir), ["daemon"]), (found) =>
    found?._tag === "Holder" && servesAnother(found, stateDir)
      ? { _tag: "Stranger", pid: String(found.pid), reason: `o pid ${found.pid} serve outro diretório de estado` }
      : found,
  )

export const foreignDaemon = ({ reason }: Stranger): OrqError =>
  problem("daemon_alheio", `o daemon.lock está travado, mas ${reason}`)

export const stopPatience = Duration.seconds(30)

export const stopDaemon = (daemon: Holder, patience = stopPatience): Effect.Effect<void, OrqError> =>
  Effect.flatMap(stopHolder(daemon, patience), (stopped) =>
    stopped
      ? Effect.void
      : problem("daemon_nao_parou", `o daemon (pid ${daemon.pid}) não soltou a trava em ${formatDuration(patience)}`),
  )
