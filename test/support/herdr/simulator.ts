import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { harness } from "./harness.ts"
import { HerdrMachine } from "./machine/machine.ts"
import { RELEASE } from "./machine/views.ts"
import { resultOf } from "./protocol.ts"
import { makeScratchHome, removeScratchHome, writeLauncher } from "./scratch.ts"
import { type RequestHook, SocketServer } from "./socket-server.ts"

const STAND_IN_CLI = fileURLToPath(new URL("stand-ins/herdr.mjs", import.meta.url))

/**
 * A simulated Herdr in this process, so a test must not block its event loop (`spawnSync`) while orq calls it.
 * The test's own calls skip the socket: they are not logged or hooked, and they work through a hang or a pause.
 */
export async function startSimulator() {
  const home = await makeScratchHome()
  const socketPath = join(home, "herdr.sock")
  const bin = join(home, "herdr")
  const machine = new HerdrMachine({ home })
  const server = new SocketServer(machine, socketPath)
  await writeLauncher(bin, [process.execPath, STAND_IN_CLI, socketPath, RELEASE.version])
  await server.open()

  return {
    ...harness({
      real: false,
      socketPath,
      bin,
      send: async (method, params) => resultOf(machine.handle({ id: "test", method, params }).response),
      uninstall: async (kind) => machine.uninstall(kind),
      environmentOf: async (paneId) => machine.environmentOf(paneId),
      async restart() {
        await server.close()
        machine.restart()
        await server.open()
      },
      async stop() {
        await server.close()
        await removeScratchHome(home)
      },
    }),
    /** Every request that arrived on the socket, `bin`'s included. */
    requests: server.requests,
    prompts: machine.prompts,
    notifications: machine.notifications,
    /** Ends every open subscription with `events_lost`. */
    loseEvents: () => server.loseEvents(),
    /** While muted, subscriptions stay open and their events are thrown away. */
    muteEvents: (muted: boolean) => server.muteEvents(muted),
    /** While hanging, connections are accepted and not answered. */
    hang: (hanging: boolean) => server.hang(hanging),
    /** Removes the socket and cuts every connection, but keeps all state. */
    pause: () => server.close(),
    resume: () => server.open(),
    /** Returns a function that removes the hook. */
    onRequest(hook: RequestHook) {
      server.hooks.add(hook)
      return () => void server.hooks.delete(hook)
    },
  }
}

export type Simulator = Awaited<ReturnType<typeof startSimulator>>
