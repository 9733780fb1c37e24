import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { parseScreen, type Screen } from "../../domain/herdr/screen.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { Herdr } from "./herdr.ts"

const Read = Schema.Struct({ read: Schema.Struct({ text: Schema.String }) })

/**
 * The last lines of a pane, wherever the person has scrolled it. Asked for plain text, Herdr would scroll a full-screen
 * agent to gather them.
 */
export const readScreen = (paneId: string): Effect.Effect<Screen, SourceFailure, Herdr> =>
  Effect.flatMap(Herdr, (herdr) =>
    herdr.request("pane.read", { pane_id: paneId, source: "recent_unwrapped", format: "ansi", lines: 200 }, Read),
  ).pipe(Effect.map(({ read }) => parseScreen(read.text)))
