import type { Condition } from "../attention/condition.ts"
import type { DeclaredProject } from "../projects/projects.ts"
import type { Story } from "../waves/story.ts"
import type { WaveHeader } from "../waves/wave.ts"
import type { DayUse } from "./budget.ts"
import type { Parent } from "./stack.ts"
import type { Cause, Turn } from "./turn.ts"
import type { Work } from "./work.ts"

/** A story's failed attempts, and the one question that holds the latest cause. */
export interface Attempts {
  readonly failures: number
  readonly question: number
  readonly needsAnswer: boolean
  readonly answered: boolean
}

/** What the database knows of a story that the motor may work on. */
export interface StoredFacts {
  readonly story: Story
  readonly wave: WaveHeader
  readonly parents: ReadonlyArray<Parent>
  readonly work: Work | undefined
  readonly turns: ReadonlyArray<Turn>
  readonly causes: ReadonlyArray<Cause>
  readonly attempts: Attempts | undefined
  /** A motor claimed it and has not released it. */
  readonly hasClaim: boolean
}

/** Every input of `decide`. */
export interface Facts extends StoredFacts {
  readonly project: DeclaredProject | undefined
  readonly dayUse: DayUse
  /** This run holds the claim. */
  readonly claimed: boolean
  /** It has failed in this run. */
  readonly failedInRun: boolean
  /** The run goes through a list once, at a person's request, which lifts the limit on attempts. */
  readonly isManualRun: boolean
  /** Why it may not start: its wave's order, or a reason that this run found, such as another assignee. */
  readonly notYet: Condition | undefined
  /** Why no turn may start. */
  readonly paused: Condition | undefined
}
