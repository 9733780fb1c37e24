// Every service that the simulation replaces. The rest of orq is wired exactly as in the built program.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { Agents } from "../../src/adapters/agents/agents.ts"
import { Forge } from "../../src/adapters/forge/forge.ts"
import { HerdrSocket } from "../../src/adapters/herdr/socket.ts"
import { failure } from "../../src/domain/sources/source-failure.ts"
import { Liveness } from "../../src/system/liveness.ts"
import { Replacements } from "../../src/system/replaceable.ts"
import { Environment } from "../../src/system/settings.ts"
import { Stdio } from "../../src/system/stdio.ts"
import { Tools } from "../../src/system/tools.ts"
import type { Process } from "./kernel.ts"
import { readSecret } from "./world/vault.ts"
import type { World } from "./world/world.ts"

const replacements = ({ herdr, forge, agents, repository, tracker }: World) =>
  Context.empty().pipe(
    Context.add(HerdrSocket, { exchange: herdr.exchange, exists: Effect.succeed(true) }),
    Context.add(Forge, forge.service),
    Context.add(Agents, { run: agents.run, command: agents.command, check: () => Effect.succeed([]) }),
    Context.add(Tools, {
      find: (tool: string) => Effect.succeed({ path: `/simulated/${tool}`, origin: "diretorio" }),
      run: (tool: string, args: string[], options) => {
        if (tool === "git" && repository) return repository.run(args, options)
        if (tool === "taiga") return tracker.run(args, options?.stdin)
        if (tool === "op") return readSecret
        return failure("ferramenta_ausente", `${tool} is not installed`)
      },
    }),
  )

/** Puts a program in the world, as this process. */
export const inWorld = (world: World, process: Process) =>
  Effect.provide(
    Context.make(Replacements, replacements(world)).pipe(
      Context.add(Environment, world.env),
      Context.add(Stdio, {
        isTerminal: () => false,
        write(channel, text, done) {
          if (channel === "stdout") process.stdout += text
          done()
        },
      }),
      Context.add(Liveness, {
        self: Effect.succeed({ pid: process.pid, start: null }),
        isAlive: (id) => Effect.sync(() => world.isAlive(id.pid)),
        isGroupAlive: (leader) => Effect.sync(() => world.agents.working.has(leader.pid)),
        endGroup: (leader) => Effect.sync(() => world.agents.end(leader.pid)),
      }),
    ),
  )
