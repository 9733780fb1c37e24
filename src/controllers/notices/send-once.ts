import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Herdr } from "../../adapters/herdr/herdr.ts"
import type { Notice } from "../../domain/attention/notice.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import type { ReconcileError } from "../../reconcile/controller.ts"
import { dropNotices, putNotice } from "../../store/attention/notices.ts"
import { Database } from "../../store/db/database.ts"

type SendOnce = <A>(
  notice: Pick<Notice, "kind" | "key" | "paneId">,
  send: Effect.Effect<A, SourceFailure>,
) => Effect.Effect<A, ReconcileError>

/**
 * Records a notice as `incerto`, then sends it. Only a refusal by Herdr, which proves that nothing went out, takes the
 * record back: after a crash or a lost reply, the notice may be missing but is never repeated.
 */
export const onceSender: Effect.Effect<SendOnce, never, Database | Herdr> = Effect.map(
  Effect.all([Database, Herdr]),
  ([database, herdr]): SendOnce =>
    (notice, send) =>
      Effect.gen(function* () {
        // A Herdr that is down must fail here, before the notice counts as perhaps sent.
        yield* herdr.request("ping", {}, Schema.Unknown)
        yield* database.writeQuietly(putNotice({ ...notice, state: "incerto" }))
        return yield* Effect.tapError(send, ({ reason }) =>
          reason === undefined ? Effect.void : database.writeQuietly(dropNotices(notice.kind, [notice.key])),
        )
      }),
)
