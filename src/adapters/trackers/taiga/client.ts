import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { maybe, orNull } from "../../../domain/schema.ts"
import {
  type FailureClass,
  failure,
  isSystemic,
  type SourceFailure,
  unreadable,
} from "../../../domain/sources/source-failure.ts"
import type { TrackedStory } from "../../../domain/sources/tracker.ts"
import { excerpt } from "../../../domain/text.ts"
import { storyKey } from "../../../domain/waves/refs.ts"
import { describeExit, type ProcessResult } from "../../../system/process.ts"
import { Tools } from "../../../system/tools.ts"
import { Credentials } from "../../secrets.ts"

type Reading = Either.Either<TrackedStory, SourceFailure>

const Epic = Schema.Struct({ ref: Schema.Int, subject: Schema.String, project: maybe(Schema.Unknown) })
const hasSlug = Schema.is(Schema.Struct({ slug: Schema.String }))

const Story = Schema.Struct({
  subject: Schema.NonEmptyString,
  status_extra_info: maybe(Schema.Struct({ name: Schema.String })),
  url: Schema.optional(Schema.String),
  is_closed: maybe(Schema.Boolean),
  epics: Schema.optional(orNull(Schema.Array(Epic))),
})

/** The rest of each story is decoded only if it was asked for, so that an odd one spoils no other. */
const Listing = Schema.Array(Schema.Struct({ ref: Schema.Int }, { key: Schema.String, value: Schema.Unknown }))

const ToolError = Schema.Struct({ code: Schema.String, cause: Schema.optional(Schema.String) })
type ToolError = typeof ToolError.Type

const decodeEnvelope = Schema.decodeUnknownOption(Schema.parseJson(Schema.Struct({ error: ToolError })))

const authenticationExit = 3
const authenticationCode = /^(auth|session|secret|keyring|password_file)_|_secret_/
const defaultWaitSeconds = 60

/** Refusals of one request, which say nothing about the next. */
const classOfCode: Readonly<Record<string, FailureClass>> = {
  not_found: "nao_encontrado",
  forbidden: "proibido",
  invalid_request: "proibido",
  version_conflict: "proibido",
  assignees_postcondition_failed: "proibido",
}

/** The envelope starts a line, and warnings may surround it. */
const errorIn = (output: string): ToolError | undefined =>
  Option.getOrUndefined(decodeEnvelope(output.slice(output.search(/^\{/m), output.lastIndexOf("}") + 1)))?.error

const classify = (result: ProcessResult, now: number): SourceFailure => {
  const error = errorIn(result.stdout) ?? errorIn(result.stderr)
  const { code = "", cause = "" } = error ?? {}
  const message = error ? excerpt(`taiga: ${code}${cause && `: ${cause}`}`) : describeExit("taiga", result)
  const reason = error?.code
  // HTTP 429 has no code of its own, even when it is the login that was throttled; only Taiga's words tell it apart.
  if (/\bwas throttled/i.test(cause)) {
    const seconds = Number(/available in (\d{1,5}) second/i.exec(cause)?.[1] ?? defaultWaitSeconds)
    return failure("limite_de_taxa", message, { reason, retryAt: now + seconds * 1000 })
  }
  const lacksLogin = result.exitCode === authenticationExit || authenticationCode.test(code)
  return failure(lacksLogin ? "autenticacao" : (classOfCode[code] ?? "indisponivel"), message, { reason })
}

/** The CLI gives an address only for the story. Its epic may be another project's. */
const epicUrl = (storyUrl: string, { ref, project }: typeof Epic.Type): string => {
  const [, site, slug] = /^(.+\/project)\/([^/]+)\/us\/\d+\/?$/.exec(storyUrl) ?? []
  return site ? `${site}/${hasSlug(project) ? project.slug : slug}/epic/${ref}` : ""
}

const readStory = (key: string, json: unknown): Reading =>
  Either.mapBoth(Schema.decodeUnknownEither(Story)(json), {
    onLeft: () => unreadable(`taiga: a US ${key} veio sem título ou em outro formato`),
    onRight: ({ subject, status_extra_info, url = "", is_closed, epics }) => ({
      title: subject,
      status: status_extra_info?.name ?? "",
      url,
      ...(is_closed && { closed: true }),
      ...(epics?.length && {
        epics: epics.map((epic) => ({ ref: epic.ref, title: epic.subject, url: epicUrl(url, epic) })),
      }),
    }),
  })

export interface Taiga {
  /** Runs one command, adding `--output json`. A failure's `reason` is the CLI's own error code. */
  readonly call: <A, I>(
    args: ReadonlyArray<string>,
    schema: Schema.Schema<A, I>,
    options?: { readonly stdin?: string | undefined },
  ) => Effect.Effect<A, SourceFailure>
  readonly stories: (
    project: string,
    refs: ReadonlyArray<number>,
  ) => Effect.Effect<ReadonlyMap<number, Reading>, SourceFailure>
}

/** Taiga through its CLI, which holds the login. It keeps no cache and no suspension. */
export const taigaClient: Effect.Effect<Taiga, never, Tools> = Effect.map(Tools, (tools) => {
  const call: Taiga["call"] = (args, schema, { stdin } = {}) =>
    Effect.gen(function* () {
      const result = yield* tools.run("taiga", [...args, "--output", "json"], { stdin, env: yield* Credentials })
      if (result.exitCode !== 0) return yield* classify(result, yield* Clock.currentTimeMillis)
      return yield* Either.mapLeft(Schema.decodeUnknownEither(Schema.parseJson(schema))(result.stdout), () =>
        unreadable(`taiga: resposta inesperada: ${excerpt(result.stdout)}`),
      )
    })

  const readOne = (project: string, ref: number): Effect.Effect<ReadonlyMap<number, unknown>, SourceFailure> =>
    Effect.map(
      call(["story", "get", String(ref), "--project", project], Schema.Unknown),
      (story) => new Map([[ref, story]]),
    )

  const readAll = (project: string): Effect.Effect<ReadonlyMap<number, unknown>, SourceFailure> =>
    Effect.map(
      call(["story", "list", "--project", project], Listing),
      (listed) => new Map(listed.map((story) => [story.ref, story])),
    )

  /**
   * One process: the CLI takes one ref or none, so several stories come from the project's whole list.
   * Only a systemic failure fails the call; a missing or forbidden project is each story's reading.
   */
  const stories: Taiga["stories"] = (project, refs) =>
    Effect.gen(function* () {
      const [first, ...others] = new Set(refs)
      if (first === undefined) return new Map()
      const answer = yield* Effect.either(others.length === 0 ? readOne(project, first) : readAll(project))
      if (Either.isLeft(answer) && isSystemic(answer.left.class)) return yield* answer.left
      const pick = (found: ReadonlyMap<number, unknown>, ref: number): Reading => {
        const key = storyKey({ project, ref })
        return found.has(ref)
          ? readStory(key, found.get(ref))
          : Either.left(failure("nao_encontrado", `taiga: a US ${key} não existe`, { reason: "not_found" }))
      }
      return new Map(refs.map((ref) => [ref, Either.flatMap(answer, (found) => pick(found, ref))]))
    })

  return { call, stories }
})
