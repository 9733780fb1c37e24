import { execFile, spawnSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { promisify } from "node:util"
import { expect, onTestFinished } from "vitest"
import { shellWord } from "../../src/domain/text.ts"
import { type Orq, orqScript, scratchDir } from "../support/orq.ts"

export const skipWithoutTmux = spawnSync("tmux", ["-V"]).status !== 0 && process.env.ORQ_TEST_REQUIRE_REAL !== "1"

/** The built program in a real pty, on a tmux server of its own. The shell around it reports how it left things. */
export async function inTmux(orq: Orq, args: string[], { columns = 100, rows = 30, node = [] as string[] } = {}) {
  const dir = scratchDir()
  const server = ["-u", "-f", "/dev/null", "-S", join(dir, "tmux")]
  const tmux = async (...words: string[]) =>
    (await promisify(execFile)("tmux", [...server, ...words], { env: { ...orq.env, SHELL: "/bin/sh" } })).stdout
  const program = ["sh", "-c", 'echo $$ > pid; exec "$@"', "sh", process.execPath, ...node, orqScript, ...args]
  const script = `before=$(stty -g); ${program.map(shellWord).join(" ")}; code=$?
    [ "$before" = "$(stty -g)" ] && echo "exit $code, tty restored"; exec sleep 600`
  await tmux("new-session", "-d", "-c", dir, "-x", String(columns), "-y", String(rows), script)
  onTestFinished(async () => void (await tmux("kill-server").catch(() => undefined)))

  const screen = (...flags: string[]) => tmux("capture-pane", "-p", ...flags)
  return {
    tmux,
    screen,
    shows: (expected: string | RegExp) => expect.poll(screen).toMatch(expected),
    keys: (...names: string[]) => tmux("send-keys", ...names),
    type: (bytes: string) => tmux("send-keys", "-H", ...Array.from(Buffer.from(bytes), (byte) => byte.toString(16))),
    pid: () => Number(readFileSync(join(dir, "pid"), "utf8")),
    modes: async () =>
      (
        await tmux("display", "-p", "alt#{alternate_on} cursor#{cursor_flag} mouse#{mouse_any_flag} wrap#{wrap_flag}")
      ).trim(),
  }
}
