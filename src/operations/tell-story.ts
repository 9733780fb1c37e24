import * as Effect from "effect/Effect"
import type { Herdr } from "../adapters/herdr/herdr.ts"
import { deliverInstructions } from "../controllers/notices/instructions.ts"
import type { Condition } from "../domain/attention/condition.ts"
import { purposeOf } from "../domain/dispatch/assignment.ts"
import { type Instruction, maxInstructionBytes } from "../domain/dispatch/instruction.ts"
import { type OrqError, problem } from "../domain/errors.ts"
import type { StoryQuery } from "../domain/waves/refs.ts"
import type { Story } from "../domain/waves/story.ts"
import { type Database, write } from "../store/db/database.ts"
import { addInstruction } from "../store/dispatch/instructions.ts"
import { findStory } from "../store/waves/stories.ts"
import { getOpenWave } from "../store/waves/waves.ts"
import type { Settings } from "../system/settings.ts"
import { storableNonEmptyText } from "./storable-text.ts"

export interface TellResult {
  readonly instruction: Instruction
  /** Why the agent does not have it yet. The daemon then delivers it. */
  readonly condition: Condition | undefined
}

const noAgent = ({ key, managed }: Story): OrqError =>
  problem(
    "us_sem_agente",
    `${key} não tem um agente num pane`,
    managed
      ? `se ela é do motor, use \`orq us refazer ${key} '…'\``
      : `despache-a com \`orq us despachar ${key} --instrucoes '…'\``,
  )

/** Stores an instruction for the agent that has the story, and delivers it now if that is safe. */
export const tellStory = (
  ref: StoryQuery,
  typed: string,
): Effect.Effect<TellResult, OrqError, Database | Herdr | Settings> =>
  Effect.gen(function* () {
    const text = yield* storableNonEmptyText(typed, maxInstructionBytes)
    const [story, instruction] = yield* write(
      Effect.gen(function* () {
        const story = yield* findStory(ref)
        yield* getOpenWave(story.waveId)
        if (!story.paneId) return yield* noAgent(story)
        return [story, yield* addInstruction(story, purposeOf(story.role), text)] as const
      }),
    )
    return { instruction, condition: yield* deliverInstructions(story) }
  })
