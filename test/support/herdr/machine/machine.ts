import { failure, HerdrError, isObject, type Json, type Response, refuse } from "../protocol.ts"
import { agentMethods } from "./methods/agents.ts"
import { layoutMethods } from "./methods/layouts.ts"
import { expireTokens, metadataMethods } from "./methods/metadata.ts"
import { moveMethods } from "./methods/move.ts"
import { paneMethods } from "./methods/panes.ts"
import { serverMethods } from "./methods/server.ts"
import { workspaceMethods } from "./methods/workspaces.ts"
import type { Pane } from "./model.ts"
import { Params, text } from "./params.ts"
import { Session, type SessionOptions } from "./session.ts"
import { Subscription } from "./subscription.ts"
import { finishLaunchIfDue } from "./terminal.ts"

const METHODS = new Map(
  [serverMethods, workspaceMethods, paneMethods, moveMethods, layoutMethods, agentMethods, metadataMethods].flatMap(
    (methods) => Object.entries(methods),
  ),
)

/** `subscription` comes with the acknowledgement of an `events.subscribe`. */
export interface Outcome {
  response: Response
  subscription?: Subscription
}

const asOnTheWire = (result: Json): Json => JSON.parse(JSON.stringify(result))

/** Herdr as a state machine: a request goes in and a response comes out, with no socket, timer or process. */
export class HerdrMachine {
  readonly #session: Session
  readonly #subscriptions = new Set<Subscription>()
  #lastFocused: Pane | undefined

  constructor(options: Partial<SessionOptions> = {}) {
    this.#session = new Session({ now: Date.now, home: "/home/user", launchMs: 100, ...options })
  }

  get prompts() {
    return this.#session.prompts
  }

  get notifications() {
    return this.#session.notifications
  }

  handle(request: unknown): Outcome {
    const id = isObject(request) && text(request.id) ? request.id : ""
    this.tick()
    try {
      const envelope = new Params(request)
      envelope.required("id", text)
      return this.#apply(id, envelope.required("method", text), envelope.nested("params"))
    } catch (error) {
      if (error instanceof HerdrError) return { response: failure(id, error) }
      throw error
    } finally {
      this.#publish()
    }
  }

  /** Does what the passing of time does: tokens expire and launched agents become ready. */
  tick() {
    expireTokens(this.#session)
    for (const place of this.#session.places()) finishLaunchIfDue(this.#session, place)
    this.#publish()
  }

  unsubscribe(subscription: Subscription) {
    this.#subscriptions.delete(subscription)
  }

  uninstall(kind: string) {
    this.#session.uninstalled.add(kind)
  }

  environmentOf(paneId: string) {
    return this.#session.pane(paneId).pane.terminal.env ?? {}
  }

  restart() {
    this.#subscriptions.clear()
    this.#session.restart()
  }

  #apply(id: string, method: string, params: Params): Outcome {
    if (method === "events.subscribe") {
      const subscription = new Subscription(this.#session, params)
      this.#subscriptions.add(subscription)
      return { response: { id, result: { type: "subscription_started" } }, subscription }
    }
    const apply = METHODS.get(method) ?? refuse("invalid_request", `unknown method \`${method}\``)
    return { response: { id, result: asOnTheWire(apply(this.#session, params)) } }
  }

  #publish() {
    this.#announceFocus()
    const emitted = this.#session.outbox.splice(0)
    for (const subscription of this.#subscriptions) subscription.observe(emitted)
  }

  /** All three events fire whenever the focus lands on another pane, whatever moved it. */
  #announceFocus() {
    const focused = this.#session.focused()
    if (focused && focused.pane !== this.#lastFocused) {
      const workspace_id = focused.workspace.id
      this.#session.emit("workspace_focused", { workspace_id })
      this.#session.emit("tab_focused", { workspace_id, tab_id: focused.tab.id })
      this.#session.emit("pane_focused", { workspace_id, pane_id: focused.pane.id })
    }
    this.#lastFocused = focused?.pane
  }
}
