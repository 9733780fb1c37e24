// What the server and the page's script agree on. It imports nothing, since both load it.

/** `data` moves when any page may have changed, and `logs` when only a log has grown. */
export interface Revision {
  readonly data: number
  readonly logs: number
}

export const eventsPath = "/eventos"

/** The longest that the server lets pass without telling the revision. */
export const heartbeatMillis = 30_000

/** Asks for a page's content without the document around it. The name is htmx's, which the Go orq's clients send. */
export const fragmentHeader = "hx-request"

export const askingForFragment = { [fragmentHeader]: "true" }

/** Names the rows that a page holds, which the reply then leaves out. */
export const heldRowsHeader = "orq-rows"

/** An item of `/avisos`. */
export interface Announcement {
  readonly id: string
  readonly tipo: "pendencia" | "resposta"
  readonly chave: string
  readonly titulo: string
  readonly projeto?: string
  readonly href: string
}
