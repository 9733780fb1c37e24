import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type * as Either from "effect/Either"
import * as Queue from "effect/Queue"
import type * as Scope from "effect/Scope"
import { OrqError } from "../domain/errors.ts"
import type { SourceName } from "../domain/sources/observation.ts"
import type { StoryKey } from "../domain/waves/refs.ts"
import { textOf } from "./draft.ts"
import { frameOf } from "./frame.ts"
import type { Input } from "./input.ts"
import { type CentralFacts, initialView, type Notice, type Prompt, type ScreenState, type View } from "./model.ts"
import { paint } from "./paint.ts"
import { questionOnPage, settled } from "./prompt.ts"
import type { Request } from "./request.ts"
import { withAges } from "./sources.ts"
import { openTerminal, type TerminalEvent } from "./terminal.ts"
import { hasColour, type Theme } from "./theme.ts"
import type { Action } from "./transition.ts"
import { keystrokes, update } from "./update.ts"

/** Either the facts must be loaded again, or only time has passed and the sources have been asked again. */
export type Wakeup =
  | { readonly _tag: "Stale" }
  | { readonly _tag: "Aged"; readonly answeredAt: Readonly<Record<SourceName, string | null>> }

/** All that the screen may do to the world. */
export interface Host {
  readonly coordinator: string | undefined
  /** Until the terminal says what its background is. */
  readonly theme: Theme
  /** Focusing a pane, or Esc, closes a popup. */
  readonly isPopup: boolean
  /** With the journal and the questions' details of this story, if one is given. */
  readonly load: (story: StoryKey | undefined) => Effect.Effect<CentralFacts, OrqError>
  /** Runs for as long as the screen does. */
  readonly watch: (wake: (wakeup: Wakeup) => void) => Effect.Effect<unknown>
  readonly focus: (paneId: string) => Effect.Effect<void, OrqError>
  /** Gives what to tell the person. */
  readonly send: (request: Request, text: string) => Effect.Effect<string, OrqError>
}

type Event =
  | TerminalEvent
  | Wakeup
  | { readonly _tag: "Outcome"; readonly change: (view: View) => View }
  | { readonly _tag: "Settled"; readonly prompt: Prompt; readonly outcome: Either.Either<string, string> }

const noticeMillis = { info: 5000, error: 15_000 }

const storyInDetail = (view: View): StoryKey | undefined =>
  questionOnPage(view)?.story ?? (view.overlay?._tag === "Detail" ? view.overlay.story : undefined)

const describe = (cause: Cause.Cause<OrqError>): string => {
  const thrown = Cause.squash(cause)
  return thrown instanceof OrqError ? [thrown.message, thrown.recovery].filter(Boolean).join("; ") : String(thrown)
}

/** Draws, and redraws after each burst of events, until the person leaves. */
export const runScreen = (host: Host): Effect.Effect<void, never, Scope.Scope> =>
  Effect.gen(function* () {
    const events = yield* Queue.unbounded<Event>()
    const terminal = yield* openTerminal((event) => events.unsafeOffer(event))
    let theme = host.theme
    let view = initialView
    let facts: CentralFacts | undefined
    let readFailure: Notice | undefined
    let hasTerminal = true

    const load = Effect.suspend(() =>
      Effect.match(host.load(storyInDetail(view)), {
        onSuccess: (loaded) => {
          facts = loaded
          readFailure = undefined
        },
        onFailure: ({ code, message }) => {
          readFailure = { kind: "error", text: `leitura falhou: ${code}: ${message}` }
        },
      }),
    )

    const screenState: Effect.Effect<ScreenState> = Effect.map(Clock.currentTimeMillis, (now) => ({
      facts,
      coordinator: host.coordinator,
      view: { ...view, notice: readFailure && !view.prompt ? readFailure : view.notice },
      size: terminal.size(),
      now,
      coloured: hasColour(theme),
    }))

    const draw = Effect.map(screenState, (current) =>
      terminal.show(frameOf(current).lines.map((line) => paint(line, theme))),
    )

    const later = (change: (view: View) => View): Effect.Effect<unknown> => events.offer({ _tag: "Outcome", change })

    const tell = (kind: Notice["kind"], text: string): Effect.Effect<unknown> =>
      later((then) => ({ ...then, notice: { kind, text } }))

    const leave = later((then) => ({ ...then, isLeaving: true }))

    /** Herdr or the database may be slow to answer, so nothing here is waited for. */
    const perform = (action: Exclude<Action, { _tag: "Quit" }>): Effect.Effect<unknown> => {
      const leavePopup = host.isPopup ? leave : Effect.void
      switch (action._tag) {
        case "Dismiss":
          return leavePopup
        case "Reload":
          return Effect.zipRight(events.offer({ _tag: "Stale" }), tell("info", "banco relido"))
        case "Focus":
          return Effect.matchEffect(host.focus(action.paneId), {
            onSuccess: () => leavePopup,
            onFailure: ({ message }) => tell("error", `foco em ${action.paneId} falhou: ${message}`),
          })
        case "Send": {
          const { prompt } = action
          return host.send(prompt.request, textOf(prompt.draft)).pipe(
            Effect.sandbox,
            Effect.mapError(describe),
            Effect.either,
            Effect.flatMap((outcome) => events.offer({ _tag: "Settled", prompt, outcome })),
          )
        }
      }
    }

    const onInput = (received: Input): Effect.Effect<void, never, Scope.Scope> =>
      Effect.gen(function* () {
        for (const input of keystrokes(view, received)) {
          const seen = yield* screenState
          const { view: next, action } = update(seen, frameOf(seen), input)
          // Quitting waits for what was sent, unless it is asked for twice.
          if (action?._tag === "Quit") view = { ...next, isLeaving: true, sent: view.isLeaving ? [] : view.sent }
          else view = next
          if (action && action._tag !== "Quit") yield* Effect.forkScoped(perform(action))
        }
      })

    const handle = (event: Event): Effect.Effect<void, never, Scope.Scope> =>
      Effect.gen(function* () {
        if (event._tag === "Closed") hasTerminal = false
        else if (event._tag === "Outcome") view = event.change(view)
        else if (event._tag === "Aged") facts = facts && withAges(facts, event.answeredAt)
        else if (event._tag === "Background") theme = { ...theme, background: event.rgb }
        else if (event._tag === "SchemeChanged") terminal.askBackground()
        else if (event._tag === "Settled") {
          // The next key may come before the news of this write.
          yield* load
          view = settled(view, event.prompt, event.outcome)
        } else if (event._tag !== "Resized" && event._tag !== "Stale") yield* onInput(event)
      })

    const expire = (notice: Notice): Effect.Effect<unknown> =>
      Effect.delay(
        later((then) => (then.notice === notice ? { ...then, notice: undefined } : then)),
        noticeMillis[notice.kind],
      )

    if (hasColour(theme)) terminal.askBackground()
    yield* Effect.zipRight(load, draw)
    yield* Effect.forkScoped(host.watch((wakeup) => events.unsafeOffer(wakeup)))
    while ((hasTerminal && !view.isLeaving) || view.sent?.length) {
      const before = view
      const burst = [...(yield* events.takeBetween(1, Number.MAX_SAFE_INTEGER))]
      yield* Effect.forEach(burst, handle)
      if (burst.some(({ _tag }) => _tag === "Stale") || storyInDetail(view) !== storyInDetail(before)) yield* load
      if (view.notice && view.notice !== before.notice) yield* Effect.forkScoped(expire(view.notice))
      if (hasTerminal) yield* draw
    }
  })
