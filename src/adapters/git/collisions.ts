import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type { ProcessResult } from "../../system/process.ts"

/** Many commands read every worktree's record, and git takes no lock while it makes or removes one. */
const halfMadeWorktree =
  /^fatal: (bad object |(failed to read|Invalid path|could not create directory of) .*)worktrees\//m

/** Of two fetches of one ref, the second finds it moved. For other commands that is an answer. */
const isLostFetch = ([verb]: ReadonlyArray<string>, stderr: string): boolean =>
  (verb === "fetch" || verb === "pull") && stderr.includes("cannot lock ref")

const pauses = Schedule.intersect(Schedule.exponential("25 millis"), Schedule.recurs(6))

/** Runs a command again, for up to two seconds, while it fails only because another git is at work in the clone. */
export const despiteCollisions = <E>(
  args: ReadonlyArray<string>,
  command: Effect.Effect<ProcessResult, E>,
): Effect.Effect<ProcessResult, E> => {
  const collided = ({ exitCode, stderr }: ProcessResult): boolean =>
    exitCode !== 0 && (halfMadeWorktree.test(stderr) || isLostFetch(args, stderr))
  return Effect.repeat(command, Schedule.passthrough(Schedule.whileInput(pauses, collided)))
}
