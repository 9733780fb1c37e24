import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { agentCommand, type InteractiveKind } from "../../domain/dispatch/agent-command.ts"
import { dispatchRules, stackingRules, startOf } from "../../domain/dispatch/brief.ts"
import type { OrqError } from "../../domain/errors.ts"
import { briefOf } from "../../domain/motor/brief.ts"
import { key } from "../../domain/schema.ts"
import { AgentStatus } from "../../domain/sources/observation.ts"
import { Story } from "../../domain/waves/story.ts"
import { dockerLabels } from "../../store/cleanup/central-id.ts"
import { read, write } from "../../store/db/database.ts"
import { record } from "../../store/waves/journal.ts"
import { getStory } from "../../store/waves/stories.ts"
import { changeStatus } from "../../store/waves/story-status.ts"
import { getWave } from "../../store/waves/waves.ts"
import { writeAtomically } from "../../system/files.ts"
import type { MotorServices } from "../motor/services.ts"
import { launchAgent, runningAgent } from "./agent.ts"
import { type Choice, withClaimedStory } from "./claim.ts"

export const Dispatch = Schema.Struct({
  /** False if its agent was already there. */
  started: key("despachada", Schema.Boolean),
  story: key("us", Story),
  agent: key("agente", Schema.String),
  /** `blocked` if it opened with a question, such as whether to trust the folder. */
  agentStatus: key("status_agente", AgentStatus),
  paneId: key("pane_id", Schema.String),
  worktree: Schema.String,
  branch: Schema.String,
  tmpdir: Schema.String,
  brief: Schema.String,
})
export type Dispatch = typeof Dispatch.Type

/** Herdr takes 32 characters, starting with a letter. */
const agentName = ({ ref, project }: Story): string => `tg-${ref}_${project}`.slice(0, 32)

/** Gives a story a worktree and an agent that a person can talk to. It succeeds only once Herdr sees that agent there. */
export const dispatch = (
  choice: Choice,
  kind: InteractiveKind | undefined,
): Effect.Effect<Dispatch, OrqError, MotorServices> =>
  withClaimedStory(choice, ({ story, project, paths: { workFolder, tmpFolder }, worktree, branch, ...claim }) =>
    Effect.gen(function* () {
      const wave = yield* read(getWave(story.waveId))
      const name = agentName(story)
      const brief = join(workFolder, "brief.md")
      const command = agentCommand(project.agent, kind, { brief, tmpFolder })
      const agent = { story, coordinator: wave.coordinator, name, command, worktree, tmpFolder }

      const running = yield* runningAgent(agent)
      if (running === undefined) {
        const { text, instructions, stacking } = yield* claim.prepare(name)
        const labels = yield* dockerLabels(story)
        const rules = dispatchRules({ story, wave, delivery: project.delivery, worktree, branch, tmpFolder, labels })
        yield* writeAtomically(brief, briefOf(story, text, [...rules, ...stackingRules(stacking)], instructions))
      }
      const pane = running ?? (yield* launchAgent(agent))

      const dispatched = yield* write(
        Effect.gen(function* () {
          const current = yield* getStory(story)
          // A story that starts in this wave may still have the role that it had in an earlier one.
          const role = (current.paneId && current.role) || startOf(wave).role
          const changed = yield* changeStatus(current, { status: current.status, paneId: pane.id, role })
          if (changed || !running) yield* record("us.despachar", current, { agente: name, pane_id: pane.id, branch })
          yield* claim.releaseClaim
          return yield* getStory(story)
        }),
      )
      const where = { paneId: pane.id, worktree, branch, tmpdir: tmpFolder, brief }
      return { started: !running, story: dispatched, agent: name, agentStatus: pane.status, ...where }
    }),
  )
