import type { SourceFailure } from "../sources/source-failure.ts"
import type { Usage } from "./usage.ts"

export type AgentEnding =
  | { readonly _tag: "Finished" }
  /** `error` is what the client said of it. With none, the program's output has to explain `exit`. */
  | { readonly _tag: "Failed"; readonly exit?: string | undefined; readonly error?: string | undefined }
  /** It reached the story's own cap on money or on steps. */
  | { readonly _tag: "Capped"; readonly error: string }
  | { readonly _tag: "TimedOut" }
  /** The account, the service or the host is at fault, and any story would have ended so. */
  | { readonly _tag: "Outage"; readonly failure: SourceFailure }

/** How one run of an agent went, as its client tells it. Nothing in it is redacted. */
export interface AgentResult {
  readonly ending: AgentEnding
  readonly lastWords: string | undefined
  /** The calls that the client did not permit. */
  readonly denials: ReadonlyArray<string>
  readonly conversation: string | undefined
  /** Whether it continued the conversation that it was given. */
  readonly resumed: boolean
  /** The totals of the whole conversation. */
  readonly usage: Usage
}
