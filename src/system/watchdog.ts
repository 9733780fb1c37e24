import { spawn } from "node:child_process"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { ProcessId } from "../domain/motor/claim.ts"
import { markInBytes, markOf, markVariable } from "./process-mark.ts"

/**
 * It blocks on its input, which closes only when we die. It then waits for the leader's end or for the deadline, and
 * ends whatever carries the mark.
 */
const script = `
leader=$1 mark="^Max resident set  *$2 " deadline=$3 variable=$4
marked() { { grep -ls "$mark" /proc/[0-9]*/limits; grep -lsF "$variable" /proc/[0-9]*/environ; } | cut -d/ -f3; }
read -r _
while grep -qs "$mark" "/proc/$leader/limits" && [ "$(date +%s)" -lt "$deadline" ]; do
  grep -qs '^State:.Z' "/proc/$leader/status" && break
  sleep 1
done
for signal in TERM 0 KILL KILL KILL; do
  pids=$(marked)
  [ -n "$pids" ] || break
  kill -s "$signal" $pids
  sleep 1
done
`

/** While the scope is open, a shell outside this process stands ready to enforce the limit should this process die. */
export const watch = (
  leader: ProcessId,
  limit: Duration.Duration,
  path: string | undefined,
): Effect.Effect<void, never, Scope.Scope> =>
  Effect.asVoid(
    Effect.acquireRelease(
      Effect.sync(() => {
        const deadline = Math.ceil((Date.now() + Duration.toMillis(limit)) / 1000)
        const words = [leader.pid, markInBytes(leader), deadline, `${markVariable}=${markOf(leader)}`]
        const args = ["-c", script, "orq-watchdog", ...words.map(String)]
        const env = { PATH: ["/usr/bin", "/bin", ...(path ? [path] : [])].join(":") }
        const child = spawn("/bin/sh", args, { cwd: "/", env, detached: true, stdio: ["pipe", "ignore", "ignore"] })
        // Without it, the limit still holds for as long as this process lives.
        return child.on("error", () => undefined)
      }),
      (child) => Effect.sync(() => child.kill("SIGKILL")),
    ),
  )
