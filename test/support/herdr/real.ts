import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdir, readFile, rm, symlink, writeFile } from "node:fs/promises"
import { delimiter, dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import { callOverSocket } from "./client.ts"
import { type Herdr, harness, until } from "./harness.ts"
import { makeScratchHome, removeScratchHome, writeLauncher } from "./scratch.ts"

const STAND_IN_AGENT = fileURLToPath(new URL("stand-ins/agent.mjs", import.meta.url))

/** Nothing is downloaded, no agent is resumed, and the shell reads no start-up files. */
const CONFIG = `onboarding = false

[update]
version_check = false
manifest_check = false

[terminal]
default_shell = "/bin/sh"

[session]
resume_agents_on_restore = false
`

/** The commands that run in place of the stand-in agent. */
type Agents = { claude?: string[]; codex?: string[] }

async function furnish(home: string, agents: Agents) {
  await mkdir(join(home, ".config/herdr"), { recursive: true })
  await writeFile(join(home, ".config/herdr/config.toml"), CONFIG)
  await mkdir(join(home, "bin"))
  for (const kind of ["claude", "codex"] as const) {
    const [command, path] = [agents[kind], join(home, "bin", kind)]
    await (command ? writeLauncher(path, command) : symlink(STAND_IN_AGENT, path))
  }
}

/** Resolves, once the server answers, to the function that stops it. */
async function launch(bin: string, home: string, socketPath: string) {
  const server = spawn(bin, ["server"], { cwd: home, stdio: ["ignore", "ignore", "pipe"] })
  const exited = once(server, "exit")
  const kill = () => server.kill()
  const running = () => server.exitCode === null && server.signalCode === null
  let stderr = ""
  server.stderr.on("data", (chunk) => {
    stderr += chunk
  })
  process.once("exit", kill)

  await until("Herdr to start", () => {
    if (!running()) throw new Error(`Herdr exited as it started: ${stderr}`)
    return callOverSocket(socketPath, "session.snapshot", {}).catch(() => false)
  })
  return async () => {
    process.off("exit", kill)
    if (running()) await callOverSocket(socketPath, "server.stop", {}).catch(kill)
    await exited
  }
}

/** A headless Herdr server with a temporary HOME. */
export async function startRealHerdr(executable: string, agents: Agents = {}): Promise<Herdr> {
  const home = await makeScratchHome()
  const socketPath = join(home, "herdr.sock")
  const bin = join(home, "herdr")
  const path = [join(home, "bin"), dirname(process.execPath), process.env.PATH].join(delimiter)
  await furnish(home, agents)
  // An emptied environment keeps the developer's own Herdr out of reach, even from tests run inside one of its panes.
  const environment = [`HOME=${home}`, `PATH=${path}`, `HERDR_SOCKET_PATH=${socketPath}`, "LANG=C.UTF-8"]
  await writeLauncher(bin, ["/usr/bin/env", "-i", ...environment, executable])

  let shutDown = await launch(bin, home, socketPath)
  return harness({
    real: true,
    socketPath,
    bin,
    send: (method, params) => callOverSocket(socketPath, method, params),
    // Replaced rather than removed, or the shell might find a real agent further along the PATH.
    async uninstall(kind) {
      const command = join(home, "bin", kind)
      await rm(command)
      await writeFile(command, `#!/bin/sh\necho "sh: ${kind}: command not found"\nexit 127\n`, { mode: 0o755 })
    },
    async environmentOf(pane_id) {
      const { process_info } = await callOverSocket(socketPath, "pane.process_info", { pane_id })
      const environ = await readFile(`/proc/${process_info.foreground_process_group_id}/environ`, "utf8")
      return Object.fromEntries(environ.split("\0").map((entry) => entry.split(/=(.*)/s)))
    },
    async restart() {
      await shutDown()
      shutDown = await launch(bin, home, socketPath)
    },
    async stop() {
      await shutDown()
      await removeScratchHome(home)
    },
  })
}
