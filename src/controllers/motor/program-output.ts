import { stripVTControlCharacters } from "node:util"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import type * as Scope from "effect/Scope"
import { Secrets } from "../../adapters/secrets.ts"
import type { OrqError } from "../../domain/errors.ts"
import { OutputTail } from "../../domain/motor/output-tail.ts"
import { excerpt, withoutUnsafe } from "../../domain/text.ts"
import { currentTimestamp } from "../../domain/time.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import { Settings } from "../../system/settings.ts"
import { openStoryLog } from "../../system/story-log.ts"

/** Where one program's output goes. Everything that passes through it is redacted. */
export interface ProgramOutput {
  /** The text without colours and secrets. */
  readonly clean: (text: string) => string
  /** Adds lines to the log and the tail. */
  readonly write: (text: string) => void
  /** Adds a line of orq's own to the log alone. */
  readonly note: (text: string) => void
  readonly reportAction: (action: string) => void
  readonly tail: OutputTail
}

const actionInterval = "2 seconds"

/** Starts a section of the story's log. `onAction` hears the latest action when it changes, at a bounded pace. */
export const openOutput = (
  story: StoryRef,
  step: string,
  onAction: (action: string) => Effect.Effect<void> = () => Effect.void,
): Effect.Effect<ProgramOutput, OrqError, Secrets | Settings | Scope.Scope> =>
  Effect.gen(function* () {
    const { redact } = yield* Secrets
    const append = yield* openStoryLog(yield* (yield* Settings).stateDir, story)
    append(`== ${yield* currentTimestamp} ${step}\n`)

    // Colours would garble a question, and could split a secret.
    const clean = (text: string): string => redact(stripVTControlCharacters(text))
    const tail = new OutputTail()
    const write = (raw: string): void => {
      const text = clean(raw).replace(/\r$/, "").replace(/\r\n?/g, "\n")
      append(`${text}\n`)
      for (const line of text.split("\n")) tail.add(line)
    }

    let latest = ""
    let reported = ""
    const changes = yield* Queue.dropping<void>(1)
    const report = Effect.suspend(() => {
      const action = withoutUnsafe(excerpt(clean(latest), 160))
      if (action === reported) return Effect.void
      reported = action
      return Effect.zipRight(onAction(action), Effect.sleep(actionInterval))
    })
    yield* Effect.forkScoped(Effect.forever(Effect.zipRight(Queue.take(changes), report)))
    const reportAction = (action: string): void => {
      if (action.trim() === "") return
      latest = action
      Queue.unsafeOffer(changes, undefined)
    }
    return { clean, write, note: (text) => append(`${clean(text)}\n`), reportAction, tail }
  })

/** Logs the output of something that ran elsewhere, such as a git hook. */
export const appendToLog = (
  story: StoryRef,
  step: string,
  text: string,
): Effect.Effect<void, OrqError, Secrets | Settings> =>
  Effect.scoped(Effect.map(openOutput(story, step), ({ write }) => write(text.trimEnd())))
