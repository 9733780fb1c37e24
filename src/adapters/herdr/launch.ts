import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import type { HerdrSession } from "../../domain/herdr/session.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { Herdr } from "./herdr.ts"

export interface Launch {
  readonly name: string
  readonly kind: string
  /** The tab's, by which a launch that was cut short finds it again. */
  readonly label: string
  /** By default, or if it is gone, the active one. */
  readonly workspaceId: string | undefined
  readonly cwd: string
  readonly env: Readonly<Record<string, string>>
  /** Given on the agent's command line, so that no start-up dialog can swallow it. */
  readonly prompt: string
}

const Tabs = Schema.Struct({ tabs: Schema.Array(Schema.Struct({ tab_id: Schema.String, label: Schema.String })) })
const Created = Schema.Struct({ root_pane: Schema.Struct({ pane_id: Schema.String }) })

/** A new shell is busy with its own start-up files for a while. */
const untilAtPrompt = Schedule.spaced("100 millis").pipe(Schedule.upTo("15 seconds"))

export const agentPane = ({ panes }: HerdrSession, name: string): string | undefined =>
  [...panes.values()].find((pane) => pane.name === name)?.id

/** Starts a named agent in a tab of its own, without moving the focus, and gives its pane. */
export const launchAgent = (launch: Launch): Effect.Effect<string, SourceFailure, Herdr> =>
  Effect.gen(function* () {
    const { name, kind, label, workspaceId, cwd, env, prompt } = launch
    const herdr = yield* Herdr
    const { panes, workspaces } = yield* herdr.session
    const { tabs } = workspaces.size > 0 ? yield* herdr.request("tab.list", {}, Tabs) : { tabs: [] }
    const ours = new Set(tabs.filter((tab) => tab.label === label).map(({ tab_id }) => tab_id))
    const shell = [...panes.values()].find((pane) => ours.has(pane.tabId ?? "") && pane.agent === undefined)

    const workspace_id = workspaces.has(workspaceId ?? "") ? workspaceId : undefined
    const create = herdr.request(
      workspaces.size > 0 ? "tab.create" : "workspace.create",
      { workspace_id, cwd, label, env, focus: false },
      Created,
    )
    const paneId = shell?.id ?? (yield* create).root_pane.pane_id
    yield* Effect.retry(herdr.request("agent.start", { name, kind, pane_id: paneId, args: [prompt] }, Schema.Unknown), {
      while: ({ reason }) => reason === "agent_pane_busy" || reason === "agent_pane_unavailable",
      schedule: untilAtPrompt,
    })
    return paneId
  })
