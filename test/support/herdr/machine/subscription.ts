import { type HerdrEvent, isObject } from "../protocol.ts"
import { type Place, statusOf } from "./model.ts"
import { listOf, oneOf, Params, text } from "./params.ts"
import type { Session } from "./session.ts"

const STATUS_CHANGED = "pane.agent_status_changed"

const LIFECYCLE_TYPES = Object.entries({
  workspace: ["created", "updated", "metadata_updated", "closed", "renamed", "focused", "moved", "reordered"],
  worktree: ["created", "opened", "removed"],
  tab: ["created", "closed", "focused", "renamed", "moved"],
  pane: ["created", "updated", "closed", "exited", "focused", "moved", "agent_detected"],
  layout: ["updated"],
}).flatMap(([subject, verbs]) => verbs.map((verb) => `${subject}.${verb}`))

/** Given what the session has just emitted, returns the events that one entry owes its subscriber. */
type Entry = (emitted: HerdrEvent[]) => HerdrEvent[]

/** Asked for with a dot, delivered with an underscore. */
const lifecycleEntry =
  (type: string): Entry =>
  (emitted) =>
    emitted.filter(({ event }) => event === type.replace(".", "_"))

/** Unlike lifecycle events, this one keeps its dot and has no `data.type`. */
const statusEvent = ({ workspace, pane }: Place): HerdrEvent => ({
  event: STATUS_CHANGED,
  data: {
    pane_id: pane.id,
    workspace_id: workspace.id,
    agent_status: statusOf(pane),
    agent: pane.terminal.agent?.kind,
  },
})

function statusEntry(session: Session, params: Params): Entry {
  const wanted = params.optional("agent_status", oneOf("working", "blocked", "idle", "done", "unknown"))
  const { pane } = session.pane(params.required("pane_id", text))
  // With a filter, a status that already holds is reported once.
  let last = wanted ? undefined : statusOf(pane)
  return () => {
    const place = session.findPane(pane.id)
    const status = statusOf(pane)
    if (place?.pane !== pane || status === last) return []
    last = status
    return wanted === undefined || wanted === status ? [statusEvent(place)] : []
  }
}

export class Subscription {
  readonly #entries: { observe: Entry; queue: HerdrEvent[] }[]

  /** One bad entry refuses the whole request. */
  constructor(session: Session, params: Params) {
    this.#entries = params.required("subscriptions", listOf(isObject)).map((fields) => {
      const entry = new Params(fields)
      const type = entry.required("type", oneOf(STATUS_CHANGED, ...LIFECYCLE_TYPES))
      return { observe: type === STATUS_CHANGED ? statusEntry(session, entry) : lifecycleEntry(type), queue: [] }
    })
  }

  observe(emitted: HerdrEvent[]) {
    for (const { observe, queue } of this.#entries) queue.push(...observe(emitted))
  }

  /** Entry by entry, as Herdr does, so events of different types do not come in the order in which they happened. */
  drain(): HerdrEvent[] {
    return this.#entries.flatMap(({ queue }) => queue.splice(0))
  }
}
