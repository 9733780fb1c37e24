import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Mailbox from "effect/Mailbox"
import * as Stream from "effect/Stream"
import { HerdrMachine } from "../../support/herdr/machine/machine.ts"
import type { Subscription } from "../../support/herdr/machine/subscription.ts"
import { Kernel } from "../kernel.ts"
import { Link } from "./link.ts"

export const workspace = "w1"
export const coordinatorPane = "w1:p1"
/** Another board's idle agent, under a name that story 1 also records. */
export const strangerPane = "w1:p2"
export const strangerName = "revisor"

/** A Herdr with a coordinator's agent and a stranger's, behind orq's socket. */
export class SimulatedHerdr {
  readonly machine: HerdrMachine
  readonly link: Link
  /** While set, subscriptions stay open and their events are thrown away. */
  muted = false
  /** Requests from orq that change something. */
  writes = 0
  /** Called with each such request, just before it is applied. */
  onWrite = (_method: string, _params) => {}
  readonly #subscribers = new Map<Subscription, Mailbox.Mailbox<string>>()

  constructor(kernel: Kernel, home: string) {
    this.machine = new HerdrMachine({ now: () => kernel.now, home })
    this.link = new Link(kernel, "herdr")
    this.ask("workspace.create", { label: "loja" })
    this.setAgent(coordinatorPane, "idle")
    this.openAgent(strangerName, home)
  }

  /** A person's request, which no fault touches. Undefined if Herdr refuses it. */
  ask(method: string, params = {}) {
    const { response } = this.machine.handle({ id: "person", method, params })
    this.#deliver()
    return response.result
  }

  pane = (pane_id: string) => this.ask("pane.get", { pane_id })?.pane

  paneNamed = (target: string): string | undefined => this.ask("agent.get", { target })?.agent.pane_id

  tokens = (id: string): Record<string, string> =>
    (id === workspace ? this.ask("workspace.get", { workspace_id: id })?.workspace : this.pane(id))?.tokens ?? {}

  openAgent(name: string, cwd: string) {
    const paneId: string = this.ask("tab.create", { workspace_id: workspace, cwd }).root_pane.pane_id
    this.setAgent(paneId, "idle")
    this.ask("agent.rename", { target: paneId, name })
    return paneId
  }

  setAgent(pane_id: string, state: string) {
    if (!this.pane(pane_id)?.agent) this.ask("pane.send_input", { pane_id, text: "claude", keys: ["Enter"] })
    this.ask("pane.report_agent", { pane_id, source: "person", agent: "claude", state })
  }

  /** Ends every subscription, with this error if there is one. */
  disconnect(code?: string) {
    for (const [subscription, mailbox] of this.#subscribers) {
      if (code) mailbox.unsafeOffer(JSON.stringify({ id: "orq", error: { code, message: code } }))
      mailbox.unsafeDone(Exit.void)
      this.#unsubscribe(subscription)
    }
  }

  restart() {
    this.disconnect()
    this.machine.restart()
  }

  readonly exchange = (line: string) =>
    Stream.unwrapScoped(
      Effect.gen(this, function* () {
        const request = JSON.parse(line)
        const { response, subscription } = yield* this.link.call(request.method, () =>
          Effect.succeed(this.#apply(request)),
        )
        if (!subscription) return Stream.make(JSON.stringify(response))
        const mailbox = yield* Mailbox.make<string>()
        const leave = () => this.#unsubscribe(subscription)
        mailbox.unsafeOffer(JSON.stringify(response))
        this.#subscribers.set(subscription, mailbox)
        Kernel.running?.resources.set(subscription, leave)
        yield* Effect.addFinalizer(() => Effect.sync(leave))
        return Mailbox.toStream(mailbox)
      }),
    )

  #apply(request) {
    if (!/^(ping|session\.snapshot|events\.subscribe)$|\.(get|list|read|process_info)$/.test(request.method)) {
      this.writes++
      const params = JSON.stringify(request.params)
      this.link.carry(`${request.method} ${params.slice(0, 100)}`, params)
      this.onWrite(request.method, request.params)
    }
    const outcome = this.machine.handle(request)
    this.#deliver()
    return outcome
  }

  #unsubscribe(subscription: Subscription) {
    this.#subscribers.delete(subscription)
    this.machine.unsubscribe(subscription)
  }

  #deliver() {
    for (const [subscription, mailbox] of this.#subscribers) {
      for (const event of subscription.drain()) if (!this.muted) mailbox.unsafeOffer(JSON.stringify(event))
    }
  }
}
