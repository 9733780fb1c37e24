import type { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import { toIncomingMessage } from "@effect/platform-node/NodeHttpServerRequest"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { OrqError } from "../domain/errors.ts"
import { localPerson, relayedInChat } from "../domain/questions/answer.ts"
import { byteLength, isSafe } from "../domain/text.ts"
import { loopbackHosts } from "../domain/web/address.ts"
import type { Backend, Call } from "./backend.ts"
import { type Refusal, refusal } from "./responses.ts"

/** Only its owner and root can open the socket, so the proxy's header is trusted. */
interface Proxy {
  readonly _tag: "Proxy"
  readonly header: string
  /** Empty lets everyone in. */
  readonly users: ReadonlyArray<string>
}

/** Any local user can reach a port, so it takes a login. */
interface Login {
  readonly _tag: "Login"
  /** The address of a proxy that keeps `Host`. */
  readonly publicUrl: Call<string | undefined>
}

export type Gate = Proxy | Login

/** Who may use a route: anyone who reaches the server, a browser that has yet to log in, or a known person. */
export type Audience = "anyone" | "beforeLogin" | "person"

type Check<A> = Effect.Effect<A, Refusal | OrqError>

const maxUserBytes = 100

const proxiedUser = ({ header, users }: Proxy, { headers }: HttpServerRequest): Either.Either<string, Refusal> => {
  // Node reads a header's bytes as Latin-1.
  const user = Buffer.from(headers[header.toLowerCase()] ?? "", "latin1")
    .toString()
    .trim()
  if (user === "" || byteLength(user) > maxUserBytes || !isSafe(user)) {
    return Either.left(refusal(401, "O proxy não disse quem é você."))
  }
  if (users.length > 0 && !users.some((each) => each.toLowerCase() === user.toLowerCase())) {
    return Either.left(refusal(403, "Você não está na lista de quem pode usar esta Central."))
  }
  // An answer signed with that word is taken as known to the coordinator already.
  return Either.right(user === relayedInChat ? `${user} (web)` : user)
}

const portOf = (request: HttpServerRequest): number | undefined => toIncomingMessage(request).socket.localPort

/** A page on another site can point its own name at the loopback address, but cannot change `Host`. */
const checkHost = ({ publicUrl }: Login, request: HttpServerRequest): Check<void> =>
  Effect.gen(function* () {
    const host = request.headers.host?.toLowerCase()
    if (loopbackHosts.some((name) => host === `${name}:${portOf(request)}`)) return
    const url = yield* publicUrl
    if (url === undefined || host !== new URL(url).host) {
      return yield* Effect.fail(refusal(421, "Esta Central não atende por esse nome."))
    }
  })

/** Browsers share cookies between ports, so each server names its own. */
export const cookieName = (request: HttpServerRequest): string => `orq_${portOf(request)}`

/** The name that the request's writes are signed with; empty on a route that needs none. */
export const identify = (gate: Gate, backend: Backend, request: HttpServerRequest, audience: Audience): Check<string> =>
  Effect.gen(function* () {
    if (gate._tag === "Proxy") return audience === "anyone" ? "" : yield* proxiedUser(gate, request)
    yield* checkHost(gate, request)
    if (audience !== "person") return ""
    if (yield* backend.isValidToken("session", request.cookies[cookieName(request)] ?? "")) return localPerson
    return yield* Effect.fail(refusal(401, "Rode `orq web` no terminal e abra o link que ele mostra."))
  })

const isSameOrigin = ({ headers }: HttpServerRequest): boolean => {
  const { origin, host, "sec-fetch-site": site, "x-forwarded-host": forwardedHost } = headers
  // First, because a plain form under `no-referrer` sends `Origin: null`.
  if (site) return site === "same-origin" || site === "none"
  return !origin || (URL.canParse(origin) && [host, forwardedHost].includes(new URL(origin).host))
}

export const checkOrigin = (request: HttpServerRequest): Check<void> =>
  ["GET", "HEAD", "OPTIONS"].includes(request.method) || isSameOrigin(request)
    ? Effect.void
    : Effect.fail(refusal(403, "O pedido veio de outro site, e foi recusado."))
