import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { OrqError } from "../../domain/errors.ts"
import { Changes } from "./changes.ts"
import { Database } from "./database.ts"

const isLost = ({ code }: OrqError): boolean =>
  ["banco_somente_leitura", "versao_do_banco", "banco_substituido"].includes(code)

/** For a process that keeps running: fails once the database is replaced, or migrated past what we can write. */
export const untilDatabaseIsLost = (tick: Duration.DurationInput): Effect.Effect<void, OrqError, Database | Changes> =>
  Effect.gen(function* () {
    const { ensureWritable } = yield* Database
    const look = Effect.catchIf(
      ensureWritable,
      (error) => !isLost(error),
      () => Effect.void,
    )
    yield* Stream.runForEach(Stream.merge((yield* Changes).foreign, Stream.tick(tick)), () => look)
  })
