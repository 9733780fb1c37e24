import type { Epic } from "./observation.ts"

/** What a tracker says about a story. */
export interface TrackedStory {
  readonly title: string
  readonly status: string
  readonly url: string
  /** Only Taiga tells these two. */
  readonly closed?: boolean | undefined
  readonly epics?: ReadonlyArray<Epic> | undefined
}

/** A story as the motor needs it from its tracker. */
export interface Ticket {
  readonly id: string
  readonly ref: number
  readonly title: string
  readonly description: string
  readonly url: string
  readonly stateId: string
  readonly closed: boolean
  /** `us` is the account that orq acts as, which other motors and its owner may share. */
  readonly assignee: "nobody" | "us" | "other"
  /** Oldest first. */
  readonly comments: ReadonlyArray<string>
}

/** The label that offers an issue to the motor. */
export const motorLabel = "own:motor"

export type Phase = "working" | "review"

const usualNames: Record<Phase, RegExp> = {
  working: /^(in progress|em andamento|em progresso|doing|fazendo)$/i,
  review: /review|revis|ready for test|para teste/i,
}

/** The workflow state for a phase: the one that was configured, or else one that is usually called so. */
export const stateFor = <State extends { readonly name: string }>(
  phase: Phase,
  states: ReadonlyArray<State>,
  configured: string | undefined,
): State | undefined =>
  states.find(({ name }) =>
    configured === undefined ? usualNames[phase].test(name) : name.toLowerCase() === configured.toLowerCase(),
  )
