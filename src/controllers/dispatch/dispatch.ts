import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { agentCommand, type InteractiveKind } from "../../domain/dispatch/agent-command.ts"
import { agentName, moveFor, purposeOf } from "../../domain/dispatch/assignment.ts"
import { agentFiles, anotherRound } from "../../domain/dispatch/brief.ts"
import type { Instruction } from "../../domain/dispatch/instruction.ts"
import type { OrqError } from "../../domain/errors.ts"
import { key, NullableString } from "../../domain/schema.ts"
import { AgentStatus } from "../../domain/sources/observation.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { type Role, Story } from "../../domain/waves/story.ts"
import { read, write } from "../../store/db/database.ts"
import { addInstruction, instructionsOf, markDelivered } from "../../store/dispatch/instructions.ts"
import { record } from "../../store/waves/journal.ts"
import { getStory } from "../../store/waves/stories.ts"
import { changeStatus } from "../../store/waves/story-status.ts"
import type { MotorServices } from "../motor/services.ts"
import { deliverInstructions } from "../notices/instructions.ts"
import { launchAgent, runningAgent } from "./agent.ts"
import { writeBrief } from "./brief.ts"
import { type Choice, type ClaimedStory, withClaimedStory } from "./claim.ts"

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
  /** Why an agent that was already there does not have its instruction yet. */
  queued: key("instrucao_na_fila", NullableString),
})
export type Dispatch = typeof Dispatch.Type

export interface DispatchOptions {
  readonly kind?: InteractiveKind | undefined
  readonly role?: Role | undefined
  readonly instructions?: string | undefined
}

/** A repeated command does not repeat its instructions. */
const unlessLatest = (text: string | undefined, earlier: ReadonlyArray<Instruction>): string | undefined =>
  text === earlier.at(-1)?.text ? undefined : text

const assign = (
  claimed: ClaimedStory,
  options: DispatchOptions,
): Effect.Effect<Omit<Dispatch, "queued">, OrqError | SourceFailure, MotorServices> =>
  Effect.gen(function* () {
    const { story, wave, role, project, paths, worktree, branch } = claimed
    const purpose = purposeOf(role)
    const name = agentName(story, purpose)
    const files = agentFiles(paths, purpose)
    const command = agentCommand(project, { purpose, kind: options.kind, worktree, files })
    const agent = { story, purpose, coordinator: wave.coordinator, name, command, worktree, tmpFolder: paths.tmpFolder }
    const move = moveFor(story, wave, options.role)
    const earlier = (yield* read(instructionsOf(story))).filter((each) => each.purpose === purpose)

    const running = yield* runningAgent(agent)
    const news =
      running && move
        ? (options.instructions ?? anotherRound(purpose, files))
        : unlessLatest(options.instructions, earlier)
    if (!running) yield* writeBrief(claimed, files, [...earlier.map(({ text }) => text), ...(news ? [news] : [])])
    const pane = running ?? (yield* launchAgent(agent))

    const dispatched = yield* write(
      Effect.gen(function* () {
        const current = yield* getStory(story)
        const changed = yield* changeStatus(current, { status: current.status, ...move, paneId: pane.id, role })
        if (changed || !running) {
          yield* record("us.despachar", current, { agente: name, papel: role, pane_id: pane.id, branch })
        }
        const added = news ? [yield* addInstruction(current, purpose, news)] : []
        if (!running) yield* markDelivered([...earlier, ...added])
        yield* claimed.releaseClaim
        return yield* getStory(story)
      }),
    )
    const where = { paneId: pane.id, worktree, branch, tmpdir: paths.tmpFolder, brief: files.brief }
    return { started: !running, story: dispatched, agent: name, agentStatus: pane.status, ...where }
  })

/**
 * Gives a story an agent that a person can talk to, and succeeds only once Herdr sees that agent in the worktree.
 * A new agent finds its instructions in its brief. One that was already there is told them.
 */
export const dispatch = (choice: Choice, options: DispatchOptions): Effect.Effect<Dispatch, OrqError, MotorServices> =>
  Effect.gen(function* () {
    const assigned = yield* withClaimedStory(choice, options.role, (claimed) => assign(claimed, options))
    return { ...assigned, queued: (yield* deliverInstructions(assigned.story))?.message ?? null }
  })
