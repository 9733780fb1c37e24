import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { Agents } from "../../adapters/agents/agents.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import { isDelivered } from "../../domain/motor/work.ts"
import { key, NullableString } from "../../domain/schema.ts"
import { shellWord } from "../../domain/text.ts"
import type { StoryQuery } from "../../domain/waves/refs.ts"
import { cancelledProblem, Story } from "../../domain/waves/story.ts"
import { storyPaths } from "../../store/cleanup/resources.ts"
import { read, write } from "../../store/db/database.ts"
import { clearAttempts } from "../../store/motor/attempts.ts"
import { dropClaim, findClaim, isHolderAlive } from "../../store/motor/claims.ts"
import { readTurns } from "../../store/motor/turns.ts"
import { amendWork, findWork } from "../../store/motor/work.ts"
import { Projects } from "../../store/projects/projects.ts"
import { record } from "../../store/waves/journal.ts"
import { findStory, getStory } from "../../store/waves/stories.ts"
import { changeStatus } from "../../store/waves/story-status.ts"
import { Liveness } from "../../system/liveness.ts"
import type { MotorServices } from "./services.ts"
import { checkoutFor } from "./workspace.ts"

export const TakenOver = Schema.Struct({
  story: key("us", Story),
  worktree: Schema.String,
  branch: Schema.String,
  conversation: key("conversa", NullableString),
  /** The shell line that goes to the worktree and, if the agent's client can, continues its conversation. */
  command: key("comando", Schema.String),
})
export type TakenOver = typeof TakenOver.Type

const patience = Schedule.spaced("50 millis").pipe(Schedule.upTo("30 seconds"))

/** A running motor sees the story withdrawn, and ends its agent. A dead one's agent is ended from here. */
const untilReleased = (story: Story): Effect.Effect<void, OrqError, MotorServices> =>
  Effect.gen(function* () {
    const isHeld = Effect.flatMap(read(findClaim(story)), (claim) =>
      claim ? isHolderAlive(claim) : Effect.succeed(false),
    )
    yield* Effect.repeat(isHeld, { schedule: patience, while: (held) => held })
    if (yield* isHeld) return yield* problem("motor_nao_parou", `o motor segue com ${story.key} depois de 30 s`)
    const group = (yield* read(findClaim(story)))?.group
    if (group) yield* (yield* Liveness).endGroup(group)
    yield* write(dropClaim(story))
  })

/** Stops the motor's work on a story, and gives the person what it takes to go on. */
export const takeOverStory = (query: StoryQuery): Effect.Effect<TakenOver, OrqError, MotorServices> =>
  Effect.gen(function* () {
    const story = yield* read(findStory(query))
    const project = yield* (yield* Projects).get(story.project)
    const work = yield* write(
      Effect.gen(function* () {
        const current = yield* getStory(story)
        const found = yield* findWork(story)
        if (current.cancelled) return yield* cancelledProblem(current)
        if (found === undefined || (found.start === null && found.base !== null)) {
          return yield* problem(
            "transicao_invalida",
            `o motor ainda não começou ${story.key}`,
            `\`orq us despachar ${story.key}\` a entrega a você`,
          )
        }
        if (!isDelivered(current, found) && current.status === "wait") yield* changeStatus(current, { status: "exec" })
        yield* amendWork(story, { takenOver: true })
        yield* clearAttempts(current, "uma pessoa assumiu a US")
        if (!found.takenOver) yield* record("us.assumir", current)
        return found
      }),
    )
    yield* untilReleased(story)
    // From here on the files are the person's, and nothing may put earlier ones back over them.
    yield* write(amendWork(story, { restoreTo: null }))

    const { worktree, branch } = checkoutFor(project, story, yield* storyPaths(story), work)
    const turns = yield* read(readTurns([story]))
    const conversation = turns.findLast((turn) => turn.role === "agente" && turn.conversation)?.conversation ?? null
    const argv =
      conversation &&
      (yield* Effect.orElseSucceed((yield* Agents).takeoverCommand(project.agent, conversation), () => undefined))
    const command = [`cd ${shellWord(worktree)}`, ...(argv ? [argv.map(shellWord).join(" ")] : [])].join(" && ")
    return { story: yield* read(getStory(story)), worktree, branch, conversation, command }
  })
