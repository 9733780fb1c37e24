import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Herdr } from "../../adapters/herdr/herdr.ts"
import { alertText } from "../../domain/attention/alert.ts"
import { attentionList, idsSetAside } from "../../domain/attention/attention.ts"
import { again, type Controller, settled } from "../../reconcile/controller.ts"
import { dropNotices, putNotice } from "../../store/attention/notices.ts"
import { Changes } from "../../store/db/changes.ts"
import { Database } from "../../store/db/database.ts"
import { currentSnapshot } from "../../store/snapshot.ts"
import type { MakeController } from "../services.ts"

const Reply = Schema.Struct({ shown: Schema.Boolean, reason: Schema.optional(Schema.String) })

/** Herdr shows one notification a second, and none while another is up; it drops the rest. */
const tooSoon = ["rate_limited", "busy"]

/** One key for the whole attention list, since its new items must reach Herdr in turn. */
export const alerts: MakeController = (pace) =>
  Effect.gen(function* () {
    const database = yield* Database
    const herdr = yield* Herdr

    const reconcile: Controller["reconcile"] = () =>
      Effect.gen(function* () {
        const snapshot = yield* database.read(currentSnapshot)
        const items = attentionList(snapshot, yield* Clock.currentTimeMillis)
        const raised = new Set(snapshot.notices.filter(({ kind }) => kind === "atencao").map(({ key }) => key))
        const standing = new Set([...items.map(({ id }) => id), ...idsSetAside(snapshot)])
        // An item that leaves the list is new again if it comes back.
        const gone = [...raised].filter((id) => !standing.has(id))
        if (gone.length > 0) yield* database.writeQuietly(dropNotices("atencao", gone))

        for (const item of items.filter(({ id }) => !raised.has(id))) {
          // Recorded afterwards: a crash may show it twice, which harms nobody, but cannot lose it.
          const params = { ...alertText(item), sound: "request" }
          const { shown, reason = "" } = yield* herdr.request("notification.show", params, Reply)
          if (tooSoon.includes(reason)) return again("1 second")
          const state = shown ? "entregue" : "oculto"
          yield* database.writeQuietly(putNotice({ kind: "atencao", key: item.id, paneId: null, state }))
        }
        return settled
      })

    return {
      name: "notificacoes",
      every: pace.tick,
      wakeups: (yield* Changes).any,
      maxBackoff: "30 seconds",
      targets: Effect.succeed([{ key: "atencao" }]),
      reconcile,
    }
  })
