import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { type PhoneChannel, requestFor } from "../domain/phone/channel.ts"
import type { PhoneMessage } from "../domain/phone/message.ts"
import { failure, type SourceFailure, timedOut } from "../domain/sources/source-failure.ts"
import { codeOf } from "../system/files.ts"
import type { Variables } from "../system/settings.ts"
import { type HttpReply, post } from "./http.ts"

const longestWaitMillis = 3600_000

const retryAtOf = ({ headers }: HttpReply, now: number): number | undefined => {
  const header = headers.get("retry-after") ?? ""
  const at = /^\d+$/.test(header) ? now + Number(header) * 1000 : Date.parse(header)
  return at > now ? Math.min(at, now + longestWaitMillis) : undefined
}

const refusal = (channel: PhoneChannel, reply: HttpReply, now: number): SourceFailure => {
  const { status } = reply
  const message = `o servidor de ${channel} respondeu HTTP ${status}`
  if (status === 429) return failure("limite_de_taxa", message, { retryAt: retryAtOf(reply, now) })
  return failure(status >= 500 || status === 408 ? "indisponivel" : "proibido", message)
}

/** Any 2xx is a delivery. A failure gives a status or an error code only: servers and clients both quote the URL. */
export const sendToPhone = (
  channel: PhoneChannel,
  address: string,
  message: PhoneMessage,
  env: Variables,
): Effect.Effect<void, SourceFailure> =>
  Effect.gen(function* () {
    const { url, ...request } = requestFor(channel, address, message)
    const reply = yield* Effect.tryPromise({
      try: (signal) => post(url, { ...request, signal }, env),
      catch: (thrown) => {
        const code = codeOf(thrown instanceof Error ? thrown.cause : thrown) || "erro de rede, ou redirecionamento"
        return failure("indisponivel", `o servidor de ${channel} não foi alcançado (${code})`)
      },
    }).pipe(
      Effect.timeoutFail({
        duration: "15 seconds",
        onTimeout: () => timedOut(`o servidor de ${channel} não respondeu`),
      }),
    )
    if (reply.status < 200 || reply.status > 299) return yield* refusal(channel, reply, yield* Clock.currentTimeMillis)
  })
