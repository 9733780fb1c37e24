import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Agents } from "../../src/adapters/agents/agents.ts"
import { Secrets } from "../../src/adapters/secrets.ts"
import { type ProgramOptions, runCommand, runTurn, type TurnRequest } from "../../src/controllers/motor/programs.ts"
import type { ProcessId } from "../../src/domain/motor/claim.ts"
import type { AgentKind } from "../../src/domain/projects/projects.ts"
import { storyPaths } from "../../src/store/cleanup/resources.ts"
import { Environment, Settings, type Variables } from "../../src/system/settings.ts"
import { storyLogFile } from "../../src/system/story-log.ts"
import { gitIn } from "../support/git.ts"
import { isolatedEnv, scratchDir } from "../support/orq.ts"

export const story = { project: "loja", ref: 1 }

/** A worktree in which programs and turns run in this process. Both clients are the script given to `client`. */
export function makeTurnWorld(inherited: Variables = {}) {
  const home = scratchDir()
  const file = (name: string) => join(home, name)
  const text = (path: string) => (existsSync(path) ? readFileSync(path, "utf8") : "")
  const worktree = file("app")
  mkdirSync(worktree)
  gitIn(worktree).git("init", "-q")
  const env = {
    ...isolatedEnv(home),
    ORQ_STATE_DIR: file("state"),
    ORQ_CLAUDE_BIN: file("client"),
    ORQ_CODEX_BIN: file("client"),
    ...inherited,
  }
  const services = Layer.provide(
    Layer.mergeAll(Agents.Default, Secrets.Default, Settings.Default),
    Layer.succeed(Environment, env),
  )
  const run = <A, E>(effect: Effect.Effect<A, E, Agents | Secrets | Settings>) =>
    storyPaths(story).pipe(
      Effect.map(({ tmpFolder }) => mkdirSync(tmpFolder, { recursive: true, mode: 0o700 })),
      Effect.zipRight(effect),
      Effect.provide(services),
      Effect.runPromise,
    )
  const leaders: ProcessId[] = []
  type Options = Partial<ProgramOptions<never>>
  const options = (more: Options): ProgramOptions<never> => ({
    story,
    worktree,
    env: {},
    limit: Duration.minutes(1),
    onGroup: (leader) => Effect.sync(() => void leaders.push(leader)),
    ...more,
  })

  return {
    home,
    worktree,
    leaders,
    file,
    run,
    text: (name: string) => text(file(name)),
    log: () => text(storyLogFile(file("state"), story)),
    client: (script: string) => writeFileSync(file("client"), `#!/bin/bash\n${script}\n`, { mode: 0o755 }),
    command: (script: string, more: Options = {}) =>
      run(runCommand(options(more), "verificar", ["/bin/bash", "-c", script])),
    turn: (kind: AgentKind, request: Partial<TurnRequest<never>> = {}, more: Options = {}, extra: string[] = []) =>
      run(
        runTurn(
          options(more),
          { kind, argv: kind === "comando" ? [file("client")] : extra },
          { brief: "Exportar o relatório", ...request },
        ),
      ),
  }
}

export type TurnWorld = ReturnType<typeof makeTurnWorld>
