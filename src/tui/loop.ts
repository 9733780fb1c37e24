import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { OrqError } from "../domain/errors.ts"
import type { Question } from "../domain/questions/question.ts"
import { frameOf } from "./frame.ts"
import { type Facts, initialView, type Notice, type Scene, type View } from "./model.ts"
import { paint } from "./paint.ts"
import { openTerminal, type TerminalEvent } from "./terminal.ts"
import type { Theme } from "./theme.ts"
import { type Action, keystrokes, update } from "./update.ts"

/** All that the screen may do to the world. */
export interface Host {
  readonly coordinator: string | undefined
  /** Until the terminal says what its background is. */
  readonly theme: Theme
  /** Focusing a pane, or Esc, closes a popup. */
  readonly isPopup: boolean
  /** With the journal of this story, if one is given. */
  readonly load: (story: string | undefined) => Effect.Effect<Facts, OrqError>
  /** Each element is a reason to load again. */
  readonly wakeups: Stream.Stream<unknown>
  readonly focus: (paneId: string) => Effect.Effect<void, OrqError>
  readonly answer: (question: Question, text: string) => Effect.Effect<unknown, OrqError>
}

type Event =
  TerminalEvent | { readonly _tag: "Stale" } | { readonly _tag: "Outcome"; readonly change: (view: View) => View }

const noticeMillis = { info: 3000, error: 15_000 }

const storyInDetail = ({ overlay }: View): string | undefined =>
  overlay?._tag === "Detail" ? overlay.story : undefined

/** Draws, and redraws after each burst of events, until the person leaves. */
export const runScreen = (host: Host): Effect.Effect<void, never, Scope.Scope> =>
  Effect.gen(function* () {
    const events = yield* Queue.unbounded<Event>()
    const terminal = yield* openTerminal((event) => events.unsafeOffer(event))
    let theme = host.theme
    let view = initialView
    let facts: Facts | undefined
    let readFailure: Notice | undefined
    let running = true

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

    const scene: Effect.Effect<Scene> = Effect.map(Clock.currentTimeMillis, (now) => ({
      facts,
      coordinator: host.coordinator,
      view: { ...view, notice: readFailure && !view.answer ? readFailure : view.notice },
      size: terminal.size(),
      now,
      colour: theme.depth === "colour",
    }))

    const draw = Effect.map(scene, (current) => terminal.show(frameOf(current).lines.map((line) => paint(line, theme))))

    const later = (change: (view: View) => View): Effect.Effect<unknown> => events.offer({ _tag: "Outcome", change })

    const tell = (kind: Notice["kind"], text: string): Effect.Effect<unknown> =>
      later((then) => ({ ...then, notice: { kind, text } }))

    /** Herdr or the database may be slow to answer, so nothing here is waited for. */
    const perform = (action: Exclude<Action, { _tag: "Answer" }>): Effect.Effect<unknown> => {
      const leave = events.offer({ _tag: "Closed" })
      const leavePopup = host.isPopup ? leave : Effect.void
      switch (action._tag) {
        case "Quit":
          return leave
        case "Dismiss":
          return leavePopup
        case "Reload":
          return Effect.zipRight(events.offer({ _tag: "Stale" }), tell("info", "banco relido"))
        case "Focus":
          return Effect.matchEffect(host.focus(action.paneId), {
            onSuccess: () => leavePopup,
            onFailure: ({ message }) => tell("error", `foco em ${action.paneId} falhou: ${message}`),
          })
      }
    }

    /**
     * Waited for, so that a second Enter cannot send it again and no exit can lose it. A failure keeps the draft.
     * The facts are loaded here, since the next key may arrive before the news of this write.
     */
    const answer = (question: Question, text: string): Effect.Effect<void> =>
      Effect.match(host.answer(question, text), {
        onSuccess: () => {
          view = { ...view, answer: undefined, notice: { kind: "info", text: `${question.id} respondida` } }
        },
        onFailure: ({ message }) => {
          view = { ...view, notice: { kind: "error", text: `a resposta não foi gravada: ${message}` } }
        },
      }).pipe(Effect.zipRight(load))

    const handle = (event: Event): Effect.Effect<void, never, Scope.Scope> =>
      Effect.gen(function* () {
        if (event._tag === "Closed") running = false
        else if (event._tag === "Outcome") view = event.change(view)
        else if (event._tag === "Background") theme = { ...theme, background: event.rgb }
        else if (event._tag === "SchemeChanged") terminal.askBackground()
        else if (event._tag !== "Resized" && event._tag !== "Stale") {
          for (const input of keystrokes(view, event)) {
            const seen = yield* scene
            const { view: next, action } = update(seen, frameOf(seen), input)
            view = next
            if (action?._tag === "Answer") yield* answer(action.question, action.text)
            else if (action) yield* Effect.forkScoped(perform(action))
          }
        }
      })

    const expire = (notice: Notice): Effect.Effect<unknown> =>
      Effect.delay(
        later((then) => (then.notice === notice ? { ...then, notice: undefined } : then)),
        noticeMillis[notice.kind],
      )

    if (theme.depth === "colour") terminal.askBackground()
    yield* Effect.zipRight(load, draw)
    yield* Effect.forkScoped(Stream.runForEach(host.wakeups, () => events.offer({ _tag: "Stale" })))
    while (running) {
      const before = view
      const burst = [...(yield* events.takeBetween(1, Number.MAX_SAFE_INTEGER))]
      yield* Effect.forEach(burst, handle)
      if (burst.some(({ _tag }) => _tag === "Stale") || storyInDetail(view) !== storyInDetail(before)) yield* load
      if (view.notice && view.notice !== before.notice) yield* Effect.forkScoped(expire(view.notice))
      yield* draw
    }
  })
