import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import type { MergeRequestRef, ObservedMergeRequest } from "../../domain/deliveries/merge-request.ts"
import { type SourceFailure, unreadable } from "../../domain/sources/source-failure.ts"
import { excerpt } from "../../domain/text.ts"
import type { GraphqlError } from "./reply.ts"

export type Reading<A> = Either.Either<A, SourceFailure>

/** One API call, and how to read its JSON. With a body it is a POST. */
export interface Call<A> {
  readonly endpoint: string
  readonly body?: object
  readonly read: (json: unknown) => Reading<A>
}

export interface NewMergeRequest {
  readonly source: string
  readonly target: string
  readonly title: string
  readonly body: string
}

export interface Numbered {
  readonly number: number
  readonly observed: ObservedMergeRequest
}

export interface BatchAnswer {
  readonly data: Readonly<Record<string, unknown>>
  readonly errors: ReadonlyArray<GraphqlError>
}

export interface BatchQuery {
  readonly query: string
  readonly variables: object
  /** One reading for each MR that was asked for, by URL. */
  readonly read: (answer: BatchAnswer) => ReadonlyMap<string, Reading<ObservedMergeRequest>>
  /** Calls without which the next batch would know no more than this one. */
  readonly nudges?: (answer: BatchAnswer) => ReadonlyArray<Call<unknown>>
}

/** What differs between forges, as pure descriptions of calls. */
export interface Dialect {
  /** What stands between the project and the number in an MR's URL. */
  readonly urlSegment: string
  readonly batch: (refs: ReadonlyArray<MergeRequestRef>) => BatchQuery
  readonly get: (ref: MergeRequestRef) => Call<Numbered>
  /** MRs in any state from a branch of the project itself, never from a fork's. */
  readonly fromBranch: (path: string, branch: string) => Call<ReadonlyArray<Numbered>>
  readonly create: (path: string, request: NewMergeRequest) => Call<Numbered>
}

export const decoding =
  <A, I, B>(schema: Schema.Schema<A, I>, convert: (decoded: A) => B) =>
  (json: unknown): Reading<B> =>
    Either.mapBoth(Schema.decodeUnknownEither(schema)(json), {
      onRight: convert,
      onLeft: (error) => {
        const [issue] = ParseResult.ArrayFormatter.formatErrorSync(error)
        return unreadable(`resposta inesperada da forja: ${excerpt(`${issue?.path.join(".")} ${issue?.message}`)}`)
      },
    })

export const describeErrors = (errors: ReadonlyArray<GraphqlError>): string =>
  excerpt(errors.map(({ message }) => message).join("; "))
