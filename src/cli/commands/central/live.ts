import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { OrqError } from "../../../domain/errors.ts"
import { type Question, questionRef } from "../../../domain/questions/question.ts"
import { resolve } from "../../../operations/answer-question.ts"
import { Changes } from "../../../store/db/changes.ts"
import { Database } from "../../../store/db/database.ts"
import { Caller } from "../../../store/waves/caller.ts"
import { stayLight } from "../../../system/footprint.ts"
import { Settings } from "../../../system/settings.ts"
import { type Host, runScreen } from "../../../tui/loop.ts"
import { loadFacts, watchFacts } from "./facts.ts"

/** Loaded on first use, so that the first frame does not wait for it. */
const focus: Host["focus"] = (paneId) =>
  Effect.flatMap(
    Effect.promise(() => import("../../../operations/focus-pane.ts")),
    ({ focusPane }) => focusPane(paneId),
  )

/** Signed by the wave's owner: the pane that shows a question need not be the one it belongs to. */
const answer = (question: Question, typed: string): Effect.Effect<Question, OrqError, Database> =>
  Effect.provideService(resolve(questionRef(question), typed), Caller, {})

/** Writes come in bursts, and one read after a moment serves them all. */
const burstMillis = 25

export const runLive = (
  screen: Pick<Host, "coordinator" | "theme">,
  interval: Duration.Duration,
): Effect.Effect<void, OrqError, Database | Settings> =>
  Effect.gen(function* () {
    yield* stayLight
    const database = yield* Database
    const changes = Stream.unwrap(Effect.map(Changes, ({ any }) => any)).pipe(
      Stream.tap(() => Effect.sleep(burstMillis)),
      Stream.provideLayer(Changes.DefaultWithoutDependencies),
      Stream.provideService(Database, database),
    )
    const haveChanged = watchFacts(database)
    yield* runScreen({
      ...screen,
      isPopup: (yield* Settings).env.HERDR_PLUGIN_ENTRYPOINT_ID === "todos",
      load: (story) => Effect.provideService(loadFacts(story), Database, database),
      wakeups: Stream.filterEffect(Stream.merge(changes, Stream.tick(interval)), () => haveChanged),
      focus,
      answer: (question, text) => Effect.provideService(answer(question, text), Database, database),
    })
  }).pipe(Effect.scoped)
