import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { isIdle } from "../../domain/attention/shown-condition.ts"
import type { AgentCommand } from "../../domain/dispatch/agent-command.ts"
import type { OpenedPane } from "../../domain/dispatch/tab.ts"
import { viewOfAgent } from "../../domain/herdr/input-box.ts"
import type { HerdrPane, HerdrSession } from "../../domain/herdr/session.ts"
import { key } from "../../domain/schema.ts"
import { failure, type SourceFailure } from "../../domain/sources/source-failure.ts"
import { excerpt } from "../../domain/text.ts"
import { Herdr } from "./herdr.ts"
import { foregroundOf, type Shell } from "./layout.ts"
import { readScreen } from "./screen.ts"

type Call<A> = Effect.Effect<A, SourceFailure, Herdr>

export interface Tab extends Shell {
  readonly label: string
  /** By default, or if it is gone, the active one. */
  readonly workspaceId: string | undefined
}

const Created = Schema.Struct({
  tab: Schema.Struct({ tab_id: Schema.String }),
  root_pane: Schema.Struct({ paneId: key("pane_id", Schema.String), terminalId: key("terminal_id", Schema.String) }),
})

/** Opens a tab without moving the focus. */
export const openTab = ({ workspaces }: HerdrSession, { workspaceId, label, ...shell }: Tab): Call<OpenedPane> =>
  Effect.gen(function* () {
    const herdr = yield* Herdr
    if (workspaces.size > 0) {
      const workspace_id = workspaces.has(workspaceId ?? "") ? workspaceId : undefined
      return (yield* herdr.request("tab.create", { workspace_id, label, ...shell, focus: false }, Created)).root_pane
    }
    const { tab, root_pane } = yield* herdr.request("workspace.create", { label, ...shell, focus: false }, Created)
    yield* herdr.request("tab.rename", { tab_id: tab.tab_id, label }, Schema.Unknown)
    return root_pane
  })

/** Nothing but the shell runs there, so closing the pane interrupts nobody. */
export const isAtShell = (pane: HerdrPane): Call<boolean> =>
  pane.agent !== undefined
    ? Effect.succeed(false)
    : Effect.map(foregroundOf(pane.id), ({ isFirstProcess }) => isFirstProcess)

/**
 * Herdr ends a launch when it sees the agent idle. At this timeout it takes the name away instead, and an agent that was
 * started on a prompt is not idle for a long time. So the timeout is near the least that Herdr accepts, and the name is
 * given again after it.
 */
const launchMillis = 3_200

const patiently = Schedule.spaced("100 millis").pipe(Schedule.upTo("30 seconds"))

const notStarted = (why: string): SourceFailure => failure("indisponivel", `o agente não iniciou: ${why}`)

/** Looks once at a pane where an agent was started. A failure's `reason` is `starting` while it may yet come up. */
const checkAgent = (paneId: string, name: string, prompt: string): Call<HerdrPane> =>
  Effect.gen(function* () {
    const herdr = yield* Herdr
    // Herdr applies a launch's timeout when it is asked about that agent, and not for a snapshot.
    yield* Effect.ignore(herdr.request("agent.get", { target: paneId }, Schema.Unknown))
    const pane = (yield* herdr.session).panes.get(paneId)
    if (pane === undefined) return yield* notStarted(`o pane ${paneId} se fechou`)
    if (pane.agent !== undefined && (!pane.launching || pane.status === "blocked")) {
      if (pane.name !== name) yield* herdr.request("agent.rename", { target: paneId, name }, Schema.Unknown)
      // Herdr does not know every dialog that an agent may open with.
      const asks = isIdle(pane.status) && viewOfAgent(yield* readScreen(paneId)).input === "dialog"
      return asks ? { ...pane, status: "blocked" as const } : pane
    }
    if (!pane.launching && (yield* isAtShell(pane))) {
      const lines = (yield* readScreen(paneId)).map(({ text }) => text.trim()).filter(Boolean)
      // A shell that is still in its start-up files has printed nothing after the command that it was given.
      const reply = lines.slice(lines.findLastIndex((line) => line.includes(prompt)) + 1)
      if (reply.length > 0) return yield* notStarted(`o pane diz: ${excerpt(reply.slice(-8).join(" "), 600)}`)
    }
    return yield* failure("indisponivel", `o Herdr não viu um agente iniciar em ${paneId}`, { reason: "starting" })
  })

/** Waits until Herdr sees the agent running under its name. Fails with what the pane says if it is back at the shell. */
export const awaitAgent = (paneId: string, name: string, { args }: AgentCommand): Call<HerdrPane> =>
  Effect.retry(checkAgent(paneId, name, args.at(-1) ?? ""), {
    while: ({ reason }) => reason === "starting",
    schedule: patiently,
  })

/** Has Herdr type the agent's command, which says nothing of whether it runs. A new shell is busy for a while. */
export const startAgent = (paneId: string, name: string, command: AgentCommand): Call<void> =>
  Effect.flatMap(Herdr, (herdr) =>
    herdr.request("agent.start", { name, ...command, pane_id: paneId, timeout_ms: launchMillis }, Schema.Unknown),
  ).pipe(
    Effect.retry({
      while: ({ reason }) => reason === "agent_pane_busy" || reason === "agent_pane_unavailable",
      schedule: patiently,
    }),
    Effect.asVoid,
  )
