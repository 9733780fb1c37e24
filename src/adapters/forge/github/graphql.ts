import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { MergeRequestRef } from "../../../domain/deliveries/merge-request.ts"
import { maybe } from "../../../domain/schema.ts"
import { failure } from "../../../domain/sources/source-failure.ts"
import { type Api, maxPages, type Request } from "../api.ts"

const PageInfo = Schema.Struct({ hasNextPage: Schema.Boolean, endCursor: maybe(Schema.String) })

export interface Connection<A> {
  readonly pageInfo?: typeof PageInfo.Type | undefined
  /** A node that the token may not read is null. */
  readonly nodes?: ReadonlyArray<A | null> | undefined
}

export const connection = <A, I>(node: Schema.Schema<A, I>) =>
  maybe(Schema.Struct({ pageInfo: maybe(PageInfo), nodes: maybe(Schema.Array(Schema.NullOr(node))) }))

export const nodesOf = <A>(found: Connection<A> | undefined): ReadonlyArray<A> =>
  (found?.nodes ?? []).filter((node) => node !== null)

export const pageInfo = "pageInfo { hasNextPage endCursor }"

/** Asks for a selection on a PR once for each page of the connection in it that takes `$after`. */
export const pagesOfPull = <A, I>(
  api: Api,
  { path, number }: MergeRequestRef,
  selection: string,
  pullRequest: Schema.Schema<A, I>,
  paged: (pull: A) => Connection<unknown> | undefined,
): Request<Arr.NonEmptyReadonlyArray<A>> =>
  Effect.gen(function* () {
    const [owner, name] = path.split("/")
    const query = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
      repository(owner: $owner, name: $name) { pullRequest(number: $number) { ${selection} } }
    }`
    const Data = Schema.Struct({ repository: Schema.Struct({ pullRequest }) })
    const earlier: Array<A> = []
    let after: string | undefined
    while (earlier.length < maxPages) {
      const pull = (yield* api.graphql(query, { owner, name, number, after }, Data)).repository.pullRequest
      const page = paged(pull)?.pageInfo
      if (!page?.hasNextPage) return Arr.append(earlier, pull)
      earlier.push(pull)
      after = page.endCursor
    }
    return yield* failure("proibido", `gh: ${path}#${number} passa do limite de ${maxPages} páginas`)
  })
