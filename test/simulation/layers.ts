// Every service that the simulation replaces. The rest of orq is wired exactly as in the built program.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Agents } from "../../src/adapters/agents/agents.ts"
import { Forge } from "../../src/adapters/forge/forge.ts"
import { HerdrSocket } from "../../src/adapters/herdr/socket.ts"
import { failure } from "../../src/domain/sources/source-failure.ts"
import { Liveness } from "../../src/system/liveness.ts"
import { Environment } from "../../src/system/settings.ts"
import { Tools } from "../../src/system/tools.ts"
import type { Process } from "./kernel.ts"
import type { World } from "./world/world.ts"

const Surroundings = Context.GenericTag<World>("simulation/World")

/** Commands and other services name this very layer as a dependency, so it is changed in place. */
const replace = (service, make: (world: World) => object) =>
  Object.assign(service.DefaultWithoutDependencies, Layer.effect(service, Effect.map(Surroundings, make)))

replace(HerdrSocket, ({ herdr }) => ({ exchange: herdr.exchange, exists: Effect.succeed(true) }))

replace(Forge, ({ forge }) => forge.service)

replace(Agents, ({ agents }) => ({ run: agents.run, command: agents.command, check: () => Effect.succeed([]) }))

replace(Tools, ({ repository, tracker }) => ({
  find: (tool: string) => Effect.succeed({ path: `/simulated/${tool}`, origin: "diretorio" }),
  run: (tool: string, args: string[], options) => {
    if (tool === "git" && repository) return repository.run(args, options)
    if (tool === "taiga") return tracker.run(args, options?.stdin)
    return failure("ferramenta_ausente", `${tool} is not installed`)
  },
}))

/** Puts a program in the world, as this process. */
export const inWorld = (world: World, { pid }: Process) =>
  Effect.provide(
    Context.make(Surroundings, world).pipe(
      Context.add(Environment, world.env),
      Context.add(Liveness, {
        self: Effect.succeed({ pid, start: null }),
        isAlive: (id) => Effect.sync(() => world.isAlive(id.pid)),
        isGroupAlive: (leader) => Effect.sync(() => world.agents.working.has(leader.pid)),
        endGroup: (leader) => Effect.sync(() => world.agents.end(leader.pid)),
      }),
    ),
  )
