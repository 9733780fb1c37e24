import type * as Effect from "effect/Effect"
import type * as Stream from "effect/Stream"
import type { WaveFacts } from "../domain/attention/explain.ts"
import type { OrqError } from "../domain/errors.ts"
import type { NightReport } from "../domain/motor/night-report.ts"
import type { Answer, PastAnswer } from "../domain/questions/answer.ts"
import type { Question } from "../domain/questions/question.ts"
import type { Snapshot } from "../domain/snapshot.ts"
import type { SpecContent } from "../domain/specs/files.ts"
import type { PublicSpec } from "../domain/specs/link.ts"
import type { JournalEvent } from "../domain/waves/journal.ts"
import type { StoryRef } from "../domain/waves/refs.ts"
import type { Story } from "../domain/waves/story.ts"
import type { Wave } from "../domain/waves/wave.ts"
import type { TokenKind } from "../domain/web/tokens.ts"

export type Call<A> = Effect.Effect<A, OrqError>

/** One page of a long list. `page` counts from 1. */
export interface Paged<A> {
  readonly items: ReadonlyArray<A>
  readonly page: number
  readonly pages: number
}

export interface QuestionInContext {
  readonly question: Question
  readonly story: Story
  /** Markdown. */
  readonly detail: string | null
  /** Oldest first, the present one included. */
  readonly answers: ReadonlyArray<PastAnswer>
}

/** Each differs from its last value when there is something new to show. */
export interface Marks {
  readonly data: string
  readonly logs: string
}

/** All that the web can read and do. */
export interface Backend {
  readonly snapshot: Call<Snapshot>
  readonly question: (story: StoryRef, number: number) => Call<QuestionInContext>
  /** Latest first. A page out of range gives the nearest. */
  readonly resolvedQuestions: (page: number, size: number) => Call<Paged<Question>>
  readonly story: (story: StoryRef) => Call<{ readonly story: Story; readonly waveFacts: WaveFacts }>
  /** Without a commit, the current version. */
  readonly spec: (story: StoryRef, sha?: string) => Call<SpecContent>
  readonly wave: (id: number) => Call<Wave>
  readonly diary: (waveId: number, page: number, size: number) => Call<Paged<JournalEvent>>
  readonly report: (waveId: number | undefined) => Call<NightReport>
  readonly logTail: (story: StoryRef, maxBytes: number) => Call<string>
  readonly ensureWritable: Call<void>

  /** Emits after a write. It is only a hint: `marks` is asked on a timer too. */
  readonly changes: Stream.Stream<void>
  readonly marks: Call<Marks>

  readonly answer: (story: StoryRef, number: number, answer: Answer) => Call<void>
  readonly sendMessage: (waveId: number, text: string, by: string) => Call<void>
  readonly redo: (story: StoryRef, text: string) => Call<void>
  readonly switchMotorOff: Call<unknown>
  readonly stopMotor: Call<unknown>

  readonly issueToken: (kind: TokenKind) => Call<string>
  readonly isValidToken: (kind: TokenKind, token: string) => Call<boolean>
}

/** All that the public server can do. */
export type OpenLink = (code: string) => Call<PublicSpec | undefined>
