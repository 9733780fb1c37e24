import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { identity } from "effect/Function"
import * as Schema from "effect/Schema"
import type {
  ForgeProject,
  ForgeTool,
  MergeRequestRef,
  ObservedMergeRequest,
} from "../../domain/deliveries/merge-request.ts"
import { parseMergeRequestUrl } from "../../domain/deliveries/merge-request-url.ts"
import { maybe } from "../../domain/schema.ts"
import { failure, type SourceFailure, unreadable } from "../../domain/sources/source-failure.ts"
import { excerpt } from "../../domain/text.ts"
import { Settings } from "../../system/settings.ts"
import { Tools } from "../../system/tools.ts"
import { Credentials } from "../secrets.ts"
import type { Batch } from "./batches.ts"
import {
  type BatchAnswer,
  type Call,
  type Dialect,
  decoding,
  describeErrors,
  type NewMergeRequest,
  type Numbered,
  type Reading,
} from "./dialect.ts"
import { aimAt, type ForgeHost, withholdsToken } from "./environment.ts"
import { github } from "./github.ts"
import { gitlab } from "./gitlab.ts"
import { GraphqlError, readReply } from "./reply.ts"

export type { NewMergeRequest } from "./dialect.ts"

export interface FoundMergeRequest {
  readonly ref: MergeRequestRef
  readonly observed: ObservedMergeRequest
}

const dialects: Record<ForgeTool, Dialect> = { gh: github, glab: gitlab }

/** Just under what the stricter forge accepts. */
const maxTitleLength = 250
const maxBodyLength = 65_000

const GraphqlAnswer = Schema.Struct({
  data: maybe(Schema.Record({ key: Schema.String, value: Schema.Unknown })),
  errors: maybe(Schema.Array(GraphqlError)),
})

const readAnswer = ({ tool, host }: ForgeHost, json: unknown): Reading<BatchAnswer> =>
  Either.flatMap(decoding(GraphqlAnswer, identity)(json), ({ data, errors }) => {
    if (data) return Either.right({ data, errors: errors ?? [] })
    return Either.left(
      errors?.length
        ? failure("indisponivel", `${tool}: ${host} recusou a consulta: ${describeErrors(errors)}`)
        : unreadable(`${tool}: a resposta de ${host} não traz dados nem erros`),
    )
  })

/** The ref names the host that was called, which is the one known to work, whatever the forge calls itself. */
const located = ({ tool, host, path }: ForgeProject, { number, observed }: Numbered): Reading<FoundMergeRequest> => {
  const scheme = observed.webUrl.startsWith("http://") ? "http" : "https"
  return Either.mapBoth(parseMergeRequestUrl(`${scheme}://${host}/${path}/${dialects[tool].urlSegment}/${number}`), {
    onLeft: ({ message }) => unreadable(message),
    onRight: (ref) => ({ ref, observed }),
  })
}

const isOpen = ({ observed }: Numbered): boolean => observed.state !== "mesclada" && observed.state !== "fechada"

const clipped = (body: string): string =>
  body.length > maxBodyLength ? `${body.slice(0, maxBodyLength).replace(/[\ud800-\udbff]$/, "")}…` : body

/** The forge refused a duplicate, or may have acted on a request whose answer was lost. */
const mayExist = (cause: SourceFailure): boolean =>
  cause.class === "indisponivel" || cause.reason === "http_409" || cause.reason === "http_422"

/** GitHub and GitLab through their own clients, which hold the logins. It keeps no cache and no suspension. */
export class Forge extends Effect.Service<Forge>()("Forge", {
  effect: Effect.gen(function* () {
    const tools = yield* Tools
    const settings = yield* Settings

    const explained = (target: ForgeHost, cause: SourceFailure): SourceFailure =>
      cause.class === "autenticacao" && withholdsToken(settings, target)
        ? failure(cause.class, `${cause.message} (o token do ambiente só vai a ${target.host} com ele em ORQ_FORJAS)`, {
            reason: cause.reason,
          })
        : cause

    const send = <A>(target: ForgeHost, { endpoint, body, read }: Call<A>): Effect.Effect<A, SourceFailure> =>
      Effect.gen(function* () {
        const { args, env } = aimAt(settings, target)
        const posting = body ? ["-X", "POST", "-H", "Content-Type: application/json", "--input", "-"] : []
        const result = yield* tools.run(target.tool, ["api", "-i", ...args, ...posting, endpoint], {
          env: { ...(yield* Credentials), ...env },
          stdin: body && JSON.stringify(body),
          // Inside a repository, glab may take its host from the remote.
          cwd: "/",
        })
        const reply = readReply(target, result, yield* Clock.currentTimeMillis)
        return yield* read(yield* Either.mapLeft(reply, (cause) => explained(target, cause)))
      })

    /** It fails only if the whole query does; what concerns a single MR is that MR's reading. */
    const observe = (
      batch: Batch,
    ): Effect.Effect<ReadonlyMap<string, Reading<ObservedMergeRequest>>, SourceFailure> => {
      if (batch.refs.length === 0) return Effect.succeed(new Map())
      const { read, nudges, ...body } = dialects[batch.tool].batch(batch.refs)
      return send(batch, { endpoint: "graphql", body, read: (json) => readAnswer(batch, json) }).pipe(
        // A nudge that fails spoils no reading, and the next batch repeats it.
        Effect.tap((answer) => Effect.ignore(Effect.forEach(nudges?.(answer) ?? [], (call) => send(batch, call)))),
        Effect.map(read),
      )
    }

    /** One REST call, which servers of any age answer. It rarely tells the approval, and never GitHub's pipeline. */
    const get = (ref: MergeRequestRef): Effect.Effect<ObservedMergeRequest, SourceFailure> =>
      Effect.map(send(ref, dialects[ref.tool].get(ref)), ({ observed }) => observed)

    const newestFrom = (project: ForgeProject, branch: string): Effect.Effect<ReadonlyArray<Numbered>, SourceFailure> =>
      Effect.map(send(project, dialects[project.tool].fromBranch(project.path, branch)), (listed) =>
        listed.filter(({ observed }) => observed.sourceBranch === branch).toSorted((a, b) => b.number - a.number),
      )

    /** The branch's open MR or, failing that, its latest merged or closed one. */
    const findByBranch = (
      project: ForgeProject,
      branch: string,
    ): Effect.Effect<FoundMergeRequest | undefined, SourceFailure> =>
      Effect.gen(function* () {
        const listed = yield* newestFrom(project, branch)
        const chosen = listed.find(isOpen) ?? listed[0]
        return chosen && (yield* located(project, chosen))
      })

    /** Safe to repeat: an MR that is already open between the two branches is the result. */
    const create = (
      project: ForgeProject,
      { source, target, title, body }: NewMergeRequest,
    ): Effect.Effect<FoundMergeRequest, SourceFailure> => {
      const request = { source, target, title: excerpt(title, maxTitleLength), body: clipped(body) }
      const existing = Effect.flatMap(newestFrom(project, source), (listed) =>
        Effect.fromNullable(listed.find((mr) => isOpen(mr) && mr.observed.targetBranch === target)),
      )
      return send(project, dialects[project.tool].create(project.path, request)).pipe(
        Effect.catchIf(mayExist, (cause) => Effect.orElseFail(existing, () => cause)),
        Effect.flatMap((created) => located(project, created)),
      )
    }

    return { observe, get, findByBranch, create }
  }),
  dependencies: [Tools.Default, Settings.Default],
}) {}
