import { chmodSync, lstatSync, rmSync } from "node:fs"
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http"
import { connect } from "node:net"
import { dirname } from "node:path"
import type * as HttpApp from "@effect/platform/HttpApp"
import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import { messageOf, type OrqError, problem } from "../../domain/errors.ts"
import { type Address, formatAddress } from "../../domain/web/address.ts"
import { codeOf, ensureDirectory, onFile } from "../files.ts"

const maxHeaderSize = 16 * 1024
const maxConnections = 512

/** In milliseconds. */
export interface Timeouts {
  /** For a request's headers to arrive. */
  readonly headers: number
  /** For all of it to arrive. */
  readonly request: number
  /** For a connection on which nothing moves, within a request or between two. */
  readonly silence: number
  /** For the requests under way when the server closes. */
  readonly closing: number
}

const usualTimeouts: Timeouts = { headers: 10_000, request: 30_000, silence: 60_000, closing: 5000 }

const cannotListen = (address: Address, why: string): OrqError =>
  problem("web_nao_abriu", `a web não abriu em ${formatAddress(address)}: ${why}`)

const refusesConnections = (path: string): Effect.Effect<boolean> =>
  Effect.async((resume) => {
    const probe = connect(path, () => {
      probe.destroy()
      resume(Effect.succeed(false))
    })
    probe.once("error", (error) => resume(Effect.succeed(codeOf(error) === "ECONNREFUSED")))
  })

/** Removes the socket that a killed daemon left, and nothing else. */
const makeWayFor = (address: Extract<Address, { path: string }>): Effect.Effect<void, OrqError> =>
  Effect.gen(function* () {
    const { path } = address
    yield* ensureDirectory(dirname(path), "web_nao_abriu")
    const found = yield* onFile(path, () => lstatSync(path, { throwIfNoEntry: false }), "web_nao_abriu")
    if (found === undefined) return
    if (!found.isSocket()) return yield* cannotListen(address, "já existe ali algo que não é um socket")
    if (!(yield* refusesConnections(path))) return yield* cannotListen(address, "outro programa atende nesse socket")
    yield* onFile(path, () => rmSync(path), "web_nao_abriu")
  })

/** A client whose request was refused gets a moment to stop sending and read the answer. */
const dropUnreadBody = (request: IncomingMessage): void => {
  if (request.complete) return
  request.resume()
  setTimeout(() => request.complete || request.socket.destroy(), 500).unref()
}

/** Takes no new connection, and lets the requests under way finish. */
const drain = (server: Server, underWay: ReadonlySet<ServerResponse>, { closing }: Timeouts): Effect.Effect<void> =>
  Effect.sync(() => server.close()).pipe(
    Effect.zipRight(
      Effect.repeat(Effect.void, {
        until: () => underWay.size === 0,
        schedule: Schedule.upTo(Schedule.spaced("20 millis"), closing),
      }),
    ),
    Effect.zipRight(Effect.sync(() => server.closeAllConnections())),
  )

/** Serves the app until the scope closes. Gives the address with the port that it got. */
export const listen = (
  address: Address,
  app: HttpApp.Default<never, Scope.Scope>,
  timeouts: Timeouts = usualTimeouts,
): Effect.Effect<Address, OrqError, Scope.Scope> =>
  Effect.gen(function* () {
    if (address._tag === "Socket") yield* makeWayFor(address)
    const handle = yield* NodeHttpServer.makeHandler(app).pipe(Effect.withTracerEnabled(false))
    const underWay = new Set<ServerResponse>()
    const limits = {
      maxHeaderSize,
      headersTimeout: timeouts.headers,
      requestTimeout: timeouts.request,
      keepAliveTimeout: timeouts.silence,
      connectionsCheckingInterval: Math.ceil(timeouts.headers / 5),
    }
    const server = createServer(limits, (request, response) => {
      underWay.add(response)
      response.once("close", () => underWay.delete(response)).once("finish", () => dropUnreadBody(request))
      handle(request, response)
    })
    server.maxConnections = maxConnections
    server.setTimeout(timeouts.silence)

    const options =
      address._tag === "Socket"
        ? { path: address.path }
        : { port: address.port, host: address.host.replace(/[[\]]/g, "") }
    const listening = yield* Effect.mapError(
      NodeHttpServer.make(() => server, options),
      ({ cause }) =>
        cannotListen(address, codeOf(cause) === "EADDRINUSE" ? "o endereço está em uso" : messageOf(cause)),
    )
    yield* Effect.addFinalizer(() => drain(server, underWay, timeouts))
    // Without a listener, a failure to accept one connection would end the daemon.
    server.on("error", () => undefined)
    if (address._tag === "Socket") yield* onFile(address.path, () => chmodSync(address.path, 0o600), "web_nao_abriu")
    return address._tag === "Port" && listening.address._tag === "TcpAddress"
      ? { ...address, port: listening.address.port }
      : address
  })
