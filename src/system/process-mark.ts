import { createHash } from "node:crypto"
import type { ProcessId } from "../domain/motor/claim.ts"

/**
 * The mark that all descendants of a supervised program carry: a soft limit on resident memory, in KiB, that no other
 * process has. Linux does not enforce that limit, and a child inherits it through `setsid`, a double fork and an
 * emptied environment. The value is at least an exbibyte, and follows from the leader, so it need not be stored.
 */
export const markOf = ({ pid, start }: ProcessId): number =>
  2 ** 50 + createHash("sha256").update(`${pid} ${start}`).digest().readUIntBE(0, 6)

/** This variable holds the mark too, for a descendant that resets its limits. */
export const markVariable = "ORQ_MARCA"

/** The mark as /proc/<pid>/limits shows it. */
export const markInBytes = (leader: ProcessId): string => String(BigInt(markOf(leader)) * 1024n)
