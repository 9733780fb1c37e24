import type { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type * as Scope from "effect/Scope"
import type { OrqError } from "../../domain/errors.ts"
import { parsePositive } from "../../domain/text.ts"
import { parseProject, type StoryRef } from "../../domain/waves/refs.ts"
import type { Backend } from "../backend.ts"
import type { Audience, Gate } from "../guard.ts"
import type { Live } from "../live.ts"
import type { Page, View } from "../pages/layout.ts"
import { notFound, type Refusal, type Reply } from "../responses.ts"

export type Handling<A> = Effect.Effect<A, Refusal | OrqError, HttpServerRequest | Scope.Scope>

/** A request that has passed the guard. */
export interface Visit {
  readonly request: HttpServerRequest
  readonly params: Readonly<Record<string, string | undefined>>
  readonly query: URLSearchParams
  readonly user: string
  /** The page's own script sent it. */
  readonly isScripted: boolean
  readonly backend: Backend
  readonly live: Live
  readonly gate: Gate
  /** Renders a page on one snapshot. */
  readonly show: (page: (view: View) => Page, status?: number) => Handling<Reply>
}

export interface Route {
  readonly pattern: `/${string}`
  readonly method?: "POST"
  readonly audience?: Audience
  /** Open pages ask for it after every change, so one reply serves them all until the next. */
  readonly refreshed?: "onData" | "onDataOrLogs"
  /** It is never a whole document. */
  readonly fragment?: boolean
  readonly handle: (visit: Visit) => Handling<Reply>
}

export const numberIn = (text: string | null | undefined): Effect.Effect<number, Refusal> =>
  Either.mapLeft(parsePositive(text ?? ""), () => notFound)

export const storyIn = ({ params: { projeto = "", ref } }: Visit): Effect.Effect<StoryRef, Refusal> =>
  Either.getOrUndefined(parseProject(projeto)) === projeto
    ? Effect.map(numberIn(ref), (number) => ({ project: projeto, ref: number }))
    : Effect.fail(notFound)

export const pageNumberIn = ({ query }: Visit): number => Number.parseInt(query.get("pagina") ?? "", 10) || 1
