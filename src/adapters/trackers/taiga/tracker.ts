import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { DeclaredProject } from "../../../domain/projects/projects.ts"
import { maybe } from "../../../domain/schema.ts"
import { failure } from "../../../domain/sources/source-failure.ts"
import { motorLabel, type Phase, stateFor, type Ticket } from "../../../domain/sources/tracker.ts"
import { quoted } from "../../../domain/text.ts"
import type { Tools } from "../../../system/tools.ts"
import { type Call, isFound, type Tracker } from "../tracker.ts"
import { type Taiga, taigaClient } from "./client.ts"

const Listed = Schema.Struct({
  ref: Schema.Int,
  is_closed: Schema.Boolean,
  is_blocked: maybe(Schema.Boolean),
  assigned_to: maybe(Schema.Int),
  assigned_users: maybe(Schema.Array(Schema.Int)),
  backlog_order: maybe(Schema.Number),
})

const Detailed = Schema.Struct({
  ...Listed.fields,
  id: Schema.Int,
  subject: Schema.String,
  description: maybe(Schema.String),
  status: Schema.Int,
  url: maybe(Schema.String),
})

const Comments = Schema.Array(Schema.Struct({ comment: Schema.String, delete_comment_date: maybe(Schema.String) }))
const Statuses = Schema.Array(Schema.Struct({ id: Schema.Int, name: Schema.String }))
const User = Schema.Struct({ id: Schema.Int })

const assigneesOf = ({ assigned_to, assigned_users }: typeof Listed.Type): ReadonlyArray<number> =>
  assigned_to ? [assigned_to] : (assigned_users ?? [])

type TaigaProject = Pick<DeclaredProject, "slug" | "states">

const trackerOver = (taiga: Taiga, { slug, states }: TaigaProject): Tracker => {
  const call: Taiga["call"] = (args, schema, options) => taiga.call([...args, "--project", slug], schema, options)

  /** `write_applied` is a write that was saved, and could not be read back. */
  const save = (args: ReadonlyArray<string>, stdin?: string): Call<void> =>
    Effect.catchIf(
      Effect.asVoid(call(args, Schema.Unknown, { stdin })),
      ({ reason }) => reason === "write_applied",
      () => Effect.void,
    )

  const allStatuses = call(["status", "list", "--kind", "story"], Statuses)

  const update = ({ ref }: Ticket, flags: ReadonlyArray<string>): Call<void> =>
    flags.length === 0 ? Effect.void : save(["story", "update", String(ref), ...flags])

  const statusFlags = (phase: Phase): Call<ReadonlyArray<string>> =>
    Effect.flatMap(allStatuses, (statuses) => {
      const wanted = states[phase]
      const status = stateFor(phase, statuses, wanted)
      return status === undefined && wanted !== undefined
        ? failure("indisponivel", `taiga: o projeto ${slug} não tem o status ${quoted(wanted)}`)
        : Effect.succeed(status ? ["--status", String(status.id)] : [])
    })

  const storyAt = (ref: number): Call<typeof Detailed.Type> => call(["story", "get", String(ref)], Detailed)

  /** The CLI's "not found" is the same for a story and for a member, and the second would strike every story. */
  const take: Tracker["take"] = (ticket) =>
    Effect.flatMap(statusFlags("working"), (flags) => update(ticket, ["--owner-assignee", "me", ...flags])).pipe(
      Effect.catchIf(
        (cause) => cause.class === "nao_encontrado",
        ({ message }) =>
          Effect.zipRight(
            storyAt(ticket.ref),
            failure("indisponivel", `${message} (a conta é membro do projeto ${slug}?)`),
          ),
      ),
    )

  return {
    scope: { tool: "taiga" },

    stories: (refs) => taiga.stories(slug, refs),

    offered: Effect.map(
      call(["story", "list", "--tag", motorLabel, "--closed=false"], Schema.Array(Listed)),
      (listed) =>
        listed
          .filter((story) => !story.is_blocked && assigneesOf(story).length === 0)
          .sort((a, b) => (a.backlog_order ?? 0) - (b.backlog_order ?? 0) || a.ref - b.ref)
          .map(({ ref }) => ref),
    ),

    hasProject: isFound(allStatuses),

    ticket: (ref) =>
      Effect.gen(function* () {
        // Comments first: a claim assigns before it signs, so no signature is seen without its assignment.
        const comments = yield* call(["story", "comments", String(ref)], Comments)
        const story = yield* storyAt(ref)
        const assignees = assigneesOf(story)
        const me = assignees.length > 0 ? yield* taiga.call(["api", "GET", "users/me"], User) : undefined
        return {
          id: String(story.id),
          ref,
          title: story.subject,
          description: story.description ?? "",
          url: story.url ?? "",
          stateId: String(story.status),
          closed: story.is_closed,
          assignee: me === undefined ? "nobody" : assignees.includes(me.id) ? "us" : "other",
          comments: comments
            .flatMap(({ comment, delete_comment_date }) => (delete_comment_date ? [] : comment))
            .reverse(),
        }
      }),

    take,

    putBack: (ticket, { stateId, assigned }) =>
      update(ticket, ["--status", stateId, ...(assigned ? [] : ["--clear-owner-assignee", "--remove-assignee", "me"])]),

    sendToReview: (ticket) => Effect.flatMap(statusFlags("review"), (flags) => update(ticket, flags)),

    comment: ({ ref }, text) => save(["story", "comment", String(ref), "--body-file", "-"], text),
  }
}

export const taigaTracker = (project: TaigaProject): Effect.Effect<Tracker, never, Tools> =>
  Effect.map(taigaClient, (taiga) => trackerOver(taiga, project))
