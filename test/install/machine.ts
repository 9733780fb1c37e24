import { execFileSync } from "node:child_process"
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import { fileURLToPath } from "node:url"
import { shellWord } from "../../src/domain/text.ts"
import { makeOrq } from "../support/orq.ts"
import { reapDaemons } from "./processes.ts"

const standIn = [process.execPath, fileURLToPath(new URL("herdr-stand-in.mjs", import.meta.url))]
const herdrCommand = process.env.ORQ_TEST_HERDR_BIN ? [resolve(process.env.ORQ_TEST_HERDR_BIN)] : standIn

export function writeFile(path: string, content: string | Buffer, mode = 0o644) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content, { mode })
  return path
}

export const writeScript = (path: string, body: string) => writeFile(path, `#!/bin/sh\n${body}\n`, 0o755)

export const which = (name: string) =>
  execFileSync("/bin/sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim()

/**
 * A temporary HOME with a `herdr` (the real one when ORQ_TEST_HERDR_BIN names it) and no server. Its PATH has neither
 * Node nor any orq of the developer's, which `upgrade` would otherwise find and replace.
 */
export function machine(env: Record<string, string | undefined> = {}) {
  const base = makeOrq()
  const { home } = base
  reapDaemons(home)
  const bin = join(home, "path")
  const herdrBin = writeScript(join(bin, "herdr"), `exec ${herdrCommand.map(shellWord).join(" ")} "$@"`)
  for (const tool of ["sh", "git", "sed", "tail", "readlink", "dirname"]) symlinkSync(which(tool), join(bin, tool))
  const orq = base.with({ PATH: bin, ORQ_HERDR_BIN: herdrBin, ...env })
  return {
    ...orq,
    bin,
    config: join(home, ".config/herdr/config.toml"),
    envFile: join(home, ".config/herdr/plugins/config/orq/orq.env"),
    herdr: (...args: string[]) => execFileSync(herdrBin, args, { env: orq.env, encoding: "utf8", stdio: "pipe" }),
  }
}
