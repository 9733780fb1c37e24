import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Changes } from "./changes.ts"

/** For a command that follows the database. The timer covers a file system that reports no changes. */
export const writesByOthers: Stream.Stream<void, never, Changes> = Stream.unwrap(
  Effect.map(Changes, ({ foreign }) => Stream.merge(foreign, Stream.tick("1 second"))),
)
