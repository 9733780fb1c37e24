import * as Effect from "effect/Effect"
import { Herdr } from "../../adapters/herdr/herdr.ts"
import { awaitAgent, isAtShell, openTab, startAgent } from "../../adapters/herdr/launch.ts"
import type { AgentCommand } from "../../domain/dispatch/agent-command.ts"
import type { AgentPurpose } from "../../domain/dispatch/assignment.ts"
import { tabLabel, worksIn } from "../../domain/dispatch/tab.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import { presentId } from "../../domain/herdr/pane-moves.ts"
import type { HerdrPane, HerdrSession } from "../../domain/herdr/session.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { alwaysWithheld, isWithheldFromAgents } from "../../domain/trackers/credentials.ts"
import type { Story } from "../../domain/waves/story.ts"
import { type Database, read, write } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { recordOpenedPane } from "../../store/dispatch/tabs.ts"
import { movesUpTo } from "../../store/herdr/session-cache.ts"
import { findCoordinator } from "../../store/waves/caller.ts"
import { resolveLinks } from "../../system/links.ts"
import { Settings, type Variables } from "../../system/settings.ts"
import { dispatchPanes } from "./tabs.ts"

/** The agent that a story should have. */
export interface StoryAgent {
  readonly story: Story
  readonly purpose: AgentPurpose
  readonly coordinator: string
  readonly name: string
  readonly command: AgentCommand
  readonly worktree: string
  readonly tmpFolder: string
}

type InHerdr<A> = Effect.Effect<A, OrqError | SourceFailure, Herdr | Database | Settings>

/** A pane starts with the Herdr server's environment, in which the agent's `orq` might find another installation. */
const installationVariables = ["ORQ_STATE_DIR", "ORQ_TRABALHO_DIR", "ORQ_TMP_DIR", "ORQ_PROJETOS"]

/**
 * The server's environment may have secrets that the caller's lacks. A tab cannot unset a variable, but an empty one
 * counts as unset. The forge's token stays, since this agent opens its own MR.
 */
const withheldFrom = (env: Variables): ReadonlyArray<readonly [string, string]> =>
  [...alwaysWithheld, ...Object.keys(env).filter((name) => isWithheldFromAgents(name))].map((name) => [name, ""])

const directoryOf = (pane: HerdrPane): string => pane.foregroundCwd ?? pane.cwd ?? "outro diretório"

/** The pane where the story's agent already works in its worktree, if there is one. */
export const runningAgent = ({ story, purpose, name, command, worktree }: StoryAgent): InHerdr<HerdrPane | undefined> =>
  Effect.gen(function* () {
    const session = yield* (yield* Herdr).session
    const directory = resolveLinks(worktree)
    const named = [...session.panes.values()].find((pane) => pane.name === name)
    if (named?.agent !== undefined && !worksIn(named, directory)) {
      return yield* problem(
        "despacho_falhou",
        `${story.key}: o agente ${name} já existe em ${named.id}, mas trabalha em ${directoryOf(named)}, fora de ${worktree}`,
        `encerre esse agente, ou tire o nome dele com \`herdr agent rename ${name} --clear\`, e repita o comando`,
      )
    }
    const pane = [...(named ? [named] : []), ...(yield* dispatchPanes(story, [worktree], session, [purpose]))].find(
      (each) => each.agent !== undefined && worksIn(each, directory),
    )
    // A person may have given it another name, which it keeps.
    return pane && (yield* awaitAgent(pane.id, pane.name ?? name, command))
  })

/** Where the coordinator's pane is now, or else where it registered. The active workspace may well be the Central. */
const workspaceOf = (name: string, session: HerdrSession): Query<string | undefined> =>
  Effect.gen(function* () {
    const coordinator = yield* findCoordinator(name)
    const pane = session.panes.get(presentId(yield* movesUpTo(session), coordinator?.paneId))
    return pane?.workspaceId ?? coordinator?.workspaceId ?? undefined
  })

/**
 * Starts the agent in a new tab, and closes the tab again unless the agent comes up in the worktree. The shell of an
 * earlier tab is never used, since it may have changed directory or lost its variables; if idle, it is closed.
 */
export const launchAgent = ({
  story,
  purpose,
  coordinator,
  name,
  command,
  worktree,
  tmpFolder,
}: StoryAgent): InHerdr<HerdrPane> =>
  Effect.gen(function* () {
    const herdr = yield* Herdr
    const { env } = yield* Settings
    const session = yield* herdr.session
    const directory = resolveLinks(worktree)
    const earlier = yield* dispatchPanes(story, [worktree], session, [purpose])

    const inherited = installationVariables.flatMap((variable) => (env[variable] ? [[variable, env[variable]]] : []))
    const opened = yield* openTab(session, {
      label: tabLabel(story.key, purpose),
      workspaceId: yield* read(workspaceOf(coordinator, session)),
      cwd: worktree,
      env: { ...Object.fromEntries([...inherited, ...withheldFrom(env)]), TMPDIR: tmpFolder, ORQ_US: story.key },
    })
    const launch = Effect.gen(function* () {
      yield* write(recordOpenedPane(story, purpose, opened))
      // Only now, since a workspace closes with its last pane.
      for (const pane of earlier) if (yield* isAtShell(pane)) yield* herdr.closePane(pane.id)
      yield* startAgent(opened.paneId, name, command)
      const pane = yield* awaitAgent(opened.paneId, name, command)
      if (worksIn(pane, directory)) return pane
      return yield* problem(
        "despacho_falhou",
        `${story.key}: o shell da aba saiu do worktree e iniciou o agente em ${directoryOf(pane)}; a aba foi fechada`,
        "tire o `cd` dos arquivos de inicialização do shell e repita o comando",
      )
    })
    return yield* Effect.onError(launch, () => Effect.ignore(herdr.closePane(opened.paneId)))
  })
