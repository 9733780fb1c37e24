import { once } from "node:events"
import { chmod } from "node:fs/promises"
import { createServer, type Socket } from "node:net"
import type { HerdrMachine, Outcome } from "./machine/machine.ts"
import type { Subscription } from "./machine/subscription.ts"
import { failure, HerdrError, isObject, type Json, type Response } from "./protocol.ts"

const MAX_LINE_BYTES = 1024 * 1024
const LINE_DEADLINE_MS = 5_000
const PASS_INTERVAL_MS = 10

export interface LoggedRequest {
  method: string
  params: Json
}

/**
 * Called before a request is applied, and again after it but before the reply. Throw a `HerdrError` to answer with
 * that error, or return `"drop"` to close the connection with no reply; either one, before, keeps it from applying.
 */
export type RequestHook = (request: LoggedRequest & { phase: "before" | "after"; response?: Response }) => unknown

const lineOf = (message: unknown) => `${JSON.stringify(message)}\n`

function parse(line: string): Json {
  try {
    const request: unknown = JSON.parse(line)
    return isObject(request) ? request : {}
  } catch {
    return {}
  }
}

/** Whatever is not one timely line of UTF-8 gets the connection closed with no reply. */
function onFirstLine(socket: Socket, receive: (line: string) => void) {
  const deadline = setTimeout(() => socket.destroy(), LINE_DEADLINE_MS).unref()
  const giveUp = () => socket.destroy()
  let received = Buffer.alloc(0)
  socket.once("end", giveUp).on("data", function collect(chunk) {
    received = Buffer.concat([received, chunk])
    const end = received.indexOf("\n")
    if ((end < 0 ? received.length : end) > MAX_LINE_BYTES) return giveUp()
    if (end < 0) return
    clearTimeout(deadline)
    socket.off("data", collect).off("end", giveUp)
    const bytes = received.subarray(0, end)
    const line = bytes.toString()
    if (line.trim() === "" || !bytes.equals(Buffer.from(line))) return giveUp()
    receive(line)
  })
}

/** Puts a machine on a Unix socket, one request per connection, with the faults that a test can switch on. */
export class SocketServer {
  readonly requests: LoggedRequest[] = []
  readonly hooks = new Set<RequestHook>()
  readonly #machine: HerdrMachine
  readonly #path: string
  readonly #server = createServer({ allowHalfOpen: true }, (socket) => this.#accept(socket))
  readonly #connections = new Set<Socket>()
  readonly #streams = new Map<Socket, { id: string; subscription: Subscription }>()
  #muted = false
  #held: (() => void)[] | undefined
  #passes: NodeJS.Timeout | undefined

  constructor(machine: HerdrMachine, path: string) {
    this.#machine = machine
    this.#path = path
  }

  async open() {
    if (this.#server.listening) return
    await once(this.#server.listen(this.#path), "listening")
    await chmod(this.#path, 0o600)
    this.#passes = setInterval(() => this.#deliverEvents(), PASS_INTERVAL_MS).unref()
  }

  async close() {
    clearInterval(this.#passes)
    this.#held &&= []
    for (const socket of this.#connections) socket.destroy()
    await new Promise((closed) => this.#server.close(closed))
  }

  /** Requests wait while the server hangs and are applied when it recovers, even if their client has left. */
  hang(hanging: boolean) {
    const held = this.#held ?? []
    this.#held = hanging ? held : undefined
    if (!hanging) for (const release of held) release()
  }

  /** Events still queued when the muting starts or ends belong to the time before it. */
  muteEvents(muted: boolean) {
    this.#deliverEvents()
    this.#muted = muted
  }

  loseEvents() {
    for (const [socket, { id }] of this.#streams) {
      this.#endStream(socket)
      socket.end(lineOf(failure(id, new HerdrError("events_lost"))))
    }
  }

  #accept(socket: Socket) {
    this.#connections.add(socket)
    // Tests kill clients in mid-call on purpose.
    socket.on("error", () => socket.destroy())
    socket.on("close", () => {
      this.#connections.delete(socket)
      this.#endStream(socket)
    })
    onFirstLine(socket, (line) => this.#serve(socket, parse(line)))
  }

  async #serve(socket: Socket, request: Json) {
    const logged = { method: String(request.method ?? ""), params: isObject(request.params) ? request.params : {} }
    this.requests.push(logged)
    if (this.#held) await new Promise<void>((release) => this.#held?.push(release))

    let outcome: Outcome | undefined
    try {
      if (await this.#hooksDrop({ ...logged, phase: "before" })) return socket.destroy()
      outcome = this.#machine.handle(request)
      if (await this.#hooksDrop({ ...logged, phase: "after", response: outcome.response })) return socket.destroy()
      if (outcome.subscription) this.#startStream(socket, outcome.response, outcome.subscription)
      else reply(socket, outcome.response)
    } catch (error) {
      const refusal = error instanceof HerdrError ? error : new HerdrError("internal_error", String(error))
      reply(socket, failure(String(request.id ?? ""), refusal))
    } finally {
      if (outcome?.subscription && !this.#streams.has(socket)) this.#machine.unsubscribe(outcome.subscription)
    }
  }

  async #hooksDrop(request: Parameters<RequestHook>[0]) {
    for (const hook of [...this.hooks]) if ((await hook(request)) === "drop") return true
    return false
  }

  #startStream(socket: Socket, acknowledgement: Response, subscription: Subscription) {
    if (socket.destroyed) return
    socket.write(lineOf(acknowledgement))
    this.#streams.set(socket, { id: acknowledgement.id, subscription })
    // A subscriber that sends anything more, or half-closes, is taken to have left.
    const leave = () => socket.destroySoon()
    if (socket.readableEnded) leave()
    socket.once("data", leave).once("end", leave)
  }

  #endStream(socket: Socket) {
    const stream = this.#streams.get(socket)
    if (stream) this.#machine.unsubscribe(stream.subscription)
    this.#streams.delete(socket)
  }

  #deliverEvents() {
    if (this.#streams.size === 0) return
    this.#machine.tick()
    for (const [socket, { subscription }] of this.#streams) {
      const events = subscription.drain()
      if (events.length > 0 && !this.#muted && socket.writable) socket.write(events.map(lineOf).join(""))
    }
  }
}

function reply(socket: Socket, response: Response) {
  socket.end(lineOf(response), () => socket.destroy())
}
