import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { sendToPhone } from "../../adapters/phone.ts"
import { attentionList, idsSetAside } from "../../domain/attention/attention.ts"
import { channelName, channels, type PhoneChannel } from "../../domain/phone/channel.ts"
import { messageFor } from "../../domain/phone/message.ts"
import { burstDelay, isForPhone, noticeOfItem, noticeOfNight, type StandingNotices } from "../../domain/phone/notice.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { isWithin } from "../../domain/time.ts"
import { again, type Outcome, type ReconcileError, settled, waiting } from "../../reconcile/controller.ts"
import { Changes } from "../../store/db/changes.ts"
import { Database } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { readFinishedNights } from "../../store/motor/nights.ts"
import { markSent, queueChanges, unsentNotices } from "../../store/phone/queue.ts"
import { currentSnapshot } from "../../store/snapshot.ts"
import { Settings } from "../../system/settings.ts"
import { servedUrl } from "../../system/web/files.ts"
import type { MakeController } from "../services.ts"

/** An older night is no longer news, so setting a channel up does not replay the motor's history. */
const nightLifetime = "24 hours"

const standingNotices: Query<StandingNotices> = Effect.gen(function* () {
  const now = yield* Clock.currentTimeMillis
  const snapshot = yield* currentSnapshot
  const notices = [
    ...(yield* readFinishedNights).filter(({ at }) => isWithin(nightLifetime, at, now)).map(noticeOfNight),
    ...attentionList(snapshot, now).filter(isForPhone).map(noticeOfItem),
  ]
  return { notices, setAside: idsSetAside(snapshot) }
})

/** A refusal needs a person, and a rate limit says when to come back. An outage is left to the engine's backoff. */
const afterFailure = (channel: PhoneChannel, error: SourceFailure): Effect.Effect<Outcome, SourceFailure> =>
  Effect.gen(function* () {
    const { message, retryAt } = error
    if (retryAt) return waiting({ reason: error.class, message, after: retryAt - (yield* Clock.currentTimeMillis) })
    if (error.class !== "proibido") return yield* error
    const recovery = `corrija ${channel} e rode \`orq daemon parar && orq daemon --detach\``
    return waiting({ reason: "envio_recusado", message, recovery, after: "5 minutes" })
  })

/** Apart from the channels, so that the queue stays true while one of them waits to try again. */
const queueKey = "fila"

/** Per channel: the person's phone has heard of all that needs them, and of each finished night. */
export const phoneNotices: MakeController = (pace) =>
  Effect.gen(function* () {
    const database = yield* Database
    const { value, env } = yield* Settings
    const configured = channels.flatMap((channel) => {
      const url = value(channel)
      return url === undefined ? [] : [{ name: channelName(channel), channel, url }]
    })

    const updateQueues = Effect.gen(function* () {
      const changes = yield* database.read(
        Effect.flatMap(standingNotices, (standing) =>
          Effect.forEach(configured, ({ name }) => queueChanges(name, standing)),
        ),
      )
      if (changes.flat().length > 0) yield* database.write(Effect.all(changes.flat()))
      return settled
    })

    const send = ({ name, channel, url }: (typeof configured)[number]): Effect.Effect<Outcome, ReconcileError> =>
      Effect.gen(function* () {
        const queued = yield* database.read(unsentNotices(name))
        if (queued.length === 0) return settled
        const delay = burstDelay(queued, yield* Clock.currentTimeMillis)
        if (delay > 0) return again(delay)
        yield* database.ensureWritable
        const webUrl = value("ORQ_WEB_URL") ?? (yield* servedUrl(database.stateDir))
        yield* sendToPhone(channel, url, messageFor(queued, webUrl), env)
        // Recorded afterwards: a crash in between repeats a message, but none can lose one.
        yield* database.writeQuietly(markSent(queued))
        return settled
      }).pipe(Effect.catchTag("SourceFailure", (error) => afterFailure(channel, error)))

    return {
      name: "celular",
      every: pace.tick,
      wakeups: (yield* Changes).any,
      maxBackoff: "1 minute",
      targets: Effect.succeed([queueKey, ...configured.map(({ name }) => name)].map((key) => ({ key }))),
      reconcile: (key) => {
        const target = configured.find(({ name }) => name === key)
        return target ? send(target) : updateQueues
      },
    }
  })
