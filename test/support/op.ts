import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { scratchDir } from "./orq.ts"

export const rateLimited =
  "[ERROR] 2026/10/02 14:54:38 could not read secret: Too many requests. Your client has been rate-limited. Try again in  seconds"

/** What the stand-in holds at a reference. */
export const secretAt = (reference: string) => `s3cr3t-${reference.split("/").at(-1)}-value`

/** An `op` executable that counts its calls. */
export function makeOp() {
  const dir = scratchDir()
  const [bin, log, refusal] = [join(dir, "op"), join(dir, "calls"), join(dir, "refusal")]
  const script = `#!/bin/sh
echo "$*" >> '${log}'
if [ -s '${refusal}' ]; then cat '${refusal}' >&2; exit 1; fi
printf 's3cr3t-%s-value' "$(basename "$3")"
`
  writeFileSync(bin, script, { mode: 0o755 })
  return {
    env: { ORQ_OP_BIN: bin },
    calls: () => (existsSync(log) ? readFileSync(log, "utf8").trimEnd().split("\n") : []),
    refuse: (stderr: string) => writeFileSync(refusal, stderr),
    heal: () => writeFileSync(refusal, ""),
  }
}
