import * as Effect from "effect/Effect"
import type { Tracker } from "../../adapters/trackers/tracker.ts"
import { Trackers } from "../../adapters/trackers/trackers.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import type { TicketBefore } from "../../domain/motor/claim.ts"
import { Withdrawn } from "../../domain/motor/failures.ts"
import { holders, type Marks, mentions, signed } from "../../domain/motor/markers.ts"
import type { DeclaredProject } from "../../domain/projects/projects.ts"
import { isSystemic, type SourceFailure } from "../../domain/sources/source-failure.ts"
import type { Ticket } from "../../domain/sources/tracker.ts"
import { usesRepositoryIssues } from "../../domain/trackers/descriptors.ts"
import { Database } from "../../store/db/database.ts"
import { readMotorState } from "../../store/motor/state.ts"
import { type GuardOptions, Suspensions } from "../../store/sources/suspensions.ts"
import { expectIssueClosing } from "../../store/trackers/issue-closings.ts"

type Call<A, E = never> = Effect.Effect<A, E | SourceFailure | OrqError>

/** The motor's dealings with one project's tracker. Each is safe to repeat. */
export interface Tickets {
  readonly offered: Call<ReadonlyArray<number>>
  readonly read: (ref: number) => Call<Ticket>
  /** Why this installation may not work on the ticket; undefined if it may. */
  readonly obstacle: (ticket: Ticket) => Withdrawn | undefined
  /** Fails unless the ticket's text may be worked on with nobody watching. Call it after reading that text. */
  readonly vet: (ticket: Ticket) => Call<void, Withdrawn>
  readonly claim: (ticket: Ticket) => Call<void, Withdrawn>
  readonly release: (ref: number, before: TicketBefore, text: string) => Call<void>
  readonly announce: (ref: number, head: string, text: string) => Call<void>
  /** `about` identifies the comment. */
  readonly tell: (ticket: Ticket, about: string, text: string) => Call<void>
}

/** Undefined for a project without a tracker. */
export const openTickets = (
  project: DeclaredProject,
  options: GuardOptions = {},
): Effect.Effect<Tickets | undefined, SourceFailure | OrqError, Trackers | Suspensions | Database> =>
  Effect.gen(function* () {
    const access = yield* (yield* Trackers).of(project)
    if (access === undefined) return undefined
    const tracker = yield* access.open
    const guard = (yield* Suspensions).guard(access.scope, options)
    const database = yield* Database
    const { id } = yield* database.read(readMotorState)

    const ask = <A>(call: (tracker: Tracker) => Effect.Effect<A, SourceFailure>): Call<A> => guard(tracker(call))
    /** A misspelt project would otherwise cost every one of its stories an attempt. */
    const requireProject: Call<void> = Effect.flatMap(
      ask(({ hasProject }) => hasProject),
      (exists) =>
        exists
          ? Effect.void
          : problem(
              "projetos_invalido",
              `o ${project.tracker} não tem o projeto ${project.slug}, ou a conta não o enxerga`,
            ),
    )
    const read: Tickets["read"] = (ref) =>
      Effect.tapErrorTag(
        ask(({ ticket }) => ticket(ref)),
        "SourceFailure",
        (cause) => (cause.class === "nao_encontrado" ? requireProject : Effect.void),
      )
    const post = (ticket: Ticket, text: string, marks: Marks): Call<void> =>
      ask(({ comment }) => comment(ticket, signed(text, marks)))

    const obstacle: Tickets["obstacle"] = ({ closed, assignee, comments }) => {
      if (closed) return new Withdrawn({ message: "está fechada no tracker" })
      if (assignee === "other") return new Withdrawn({ message: "está atribuída a outra pessoa no tracker" })
      const [holder = id] = assignee === "us" ? holders(comments) : []
      return holder === id ? undefined : new Withdrawn({ message: `está com outro motor (${holder})` })
    }

    const vet: Tickets["vet"] = ({ ref }) =>
      Effect.flatMap(
        ask(({ distrust }) => distrust?.(ref) ?? Effect.succeed(undefined)),
        (message) => (message === undefined ? Effect.void : new Withdrawn({ message })),
      )

    const claim: Tickets["claim"] = (ticket) =>
      Effect.gen(function* () {
        if (usesRepositoryIssues(project.tracker)) {
          yield* database.write(expectIssueClosing({ project: project.slug, ref: ticket.ref }))
        }
        yield* ask(({ take }) => take(ticket))
        const standing = holders(ticket.comments)
        if (standing[0] !== id) {
          // Whoever signed a ticket that a person has since unassigned has lost it.
          yield* post(ticket, "O orq assumiu esta US.", { holds: id, frees: standing })
        }
        const lost = obstacle(yield* read(ticket.ref))
        if (lost) return yield* lost
      })

    const release: Tickets["release"] = (ref, before, text) =>
      Effect.gen(function* () {
        const ticket = yield* read(ref)
        if (ticket.assignee === "us" && !obstacle(ticket)) yield* ask(({ putBack }) => putBack(ticket, before))
        if (holders(ticket.comments).includes(id)) yield* post(ticket, text, { frees: [id] })
      })

    const announce: Tickets["announce"] = (ref, head, text) =>
      Effect.gen(function* () {
        const ticket = yield* read(ref)
        if (!obstacle(ticket)) yield* ask(({ sendToReview }) => sendToReview(ticket))
        const told = mentions(ticket.comments, head) && !holders(ticket.comments).includes(id)
        if (!told) yield* post(ticket, text, { frees: [id], about: head })
      })

    const tell: Tickets["tell"] = (ticket, about, text) =>
      mentions(ticket.comments, about) ? Effect.void : post(ticket, text, { about })

    return { offered: ask(({ offered }) => offered), read, obstacle, vet, claim, release, announce, tell }
  })

/** For news that a ticket which is gone or locked can do without. */
export const unlessRefused = <A>(call: Call<A>): Call<A | undefined> =>
  Effect.catchIf(
    call,
    (error) => error._tag === "SourceFailure" && !isSystemic(error.class),
    ({ message }) => Effect.as(Effect.logWarning(`o tracker recusou: ${message}`), undefined),
  )
