import { once } from "node:events"
import { connect } from "node:net"
import { join } from "node:path"
import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as Response from "@effect/platform/HttpServerResponse"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Logger from "effect/Logger"
import * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { expect, onTestFinished, test } from "vitest"
import { listen, type Timeouts } from "../../src/system/web/http-server.ts"
import { readForm } from "../../src/web/form.ts"
import { scratchDir } from "../support/orq.ts"

// Each test shortens some timeouts and leaves the others far beyond its own deadline, so only those can end it.
const never = 3_600_000
const short = 100

const beats = Response.stream(Stream.map(Stream.tick("10 millis"), () => Buffer.from("beat")))

const app = Effect.gen(function* () {
  const request = yield* HttpServerRequest
  if (request.method === "POST") yield* Effect.ignore(readForm(request))
  return request.url === "/stream" ? beats : Response.text("served")
})

async function serverWith(timeouts: Partial<Timeouts>) {
  const path = join(scratchDir(), "web.sock")
  const scope = Effect.runSync(Scope.make())
  const close = () => Effect.runPromise(Scope.close(scope, Exit.void))
  onTestFinished(close)
  await listen({ _tag: "Socket", path }, app, {
    ...{ headers: never, request: never, silence: never, closing: never },
    ...timeouts,
  }).pipe(Scope.extend(scope), Effect.provide(Logger.remove(Logger.defaultLogger)), Effect.runPromise)

  /** Sends `start`, and then `drip` again and again. `ended` gives all that came before the server hung up. */
  function send(start: string, drip?: string) {
    const socket = connect(path).on("error", () => {})
    let received = ""
    socket.on("data", (chunk) => {
      received += chunk
    })
    socket.write(start)
    const dripping = setInterval(() => drip && socket.write(drip), 10)
    const ended = new Promise((resolve) => socket.once("close", resolve)).then(() => {
      clearInterval(dripping)
      return received
    })
    onTestFinished(() => void socket.destroy())
    return { socket, ended }
  }
  return { send, close }
}

const get = (path: string) => `GET ${path} HTTP/1.1\r\nHost: orq\r\n\r\n`
const endlessHeader = "GET / HTTP/1.1\r\nHost: orq\r\nSlow: "
const longPost =
  "POST / HTTP/1.1\r\nHost: orq\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: 60000\r\n\r\n"

/** A client that is still writing may find the connection broken before it reads the refusal. */
const timedOut = /^(HTTP\/1.1 408|$)/

test.each([
  ["headers that never end", { headers: short }, endlessHeader, undefined, /^HTTP\/1.1 408/],
  ["headers that trickle in", { headers: short }, endlessHeader, "a", timedOut],
  ["a body that trickles in", { headers: short, request: 2 * short }, longPost, "a", timedOut],
  ["a connection that says nothing", { silence: short }, "", undefined, /^$/],
  ["a body that stops halfway", { silence: short }, `${longPost}texto=`, undefined, /^$/],
  ["a connection left open after its reply", { silence: 5 * short }, get("/"), undefined, /served$/],
])("the server hangs up on %s", async (_, timeouts, start, drip, received) => {
  const { send } = await serverWith(timeouts)
  expect(await send(start, drip).ended).toMatch(received)
})

test("a stream of events outlives the time for a request, and is cut when the server closes", async () => {
  const { send, close } = await serverWith({ headers: 5 * short, request: 5 * short, closing: short })
  const stream = send(get("/stream"))
  await once(stream.socket, "data")
  expect(await send(longPost, "a").ended).toMatch(timedOut)
  await once(stream.socket, "data")
  await close()
  expect(await stream.ended).toMatch(/^HTTP\/1.1 200.*beat/s)
})

test("a request under way when the server closes gets its reply", async () => {
  const { send, close } = await serverWith({})
  const { socket, ended } = send(longPost.replace("Content-Length", "Expect: 100-continue\r\nContent-Length"))
  await once(socket, "data")
  const closed = close()
  socket.write("a".repeat(60_000))
  await closed
  expect(await ended).toMatch(/served$/)
})
