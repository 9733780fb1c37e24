import * as Effect from "effect/Effect"
import type { ForgeTool } from "../../domain/deliveries/merge-request.ts"
import { failure } from "../../domain/sources/source-failure.ts"
import { motorLabel, type Phase, type Ticket } from "../../domain/sources/tracker.ts"
import { type IssueHistory, type Person, responsibleFor } from "../../domain/trackers/vetting.ts"
import type { Api } from "../forge/api.ts"
import { Forge } from "../forge/forge.ts"
import { type Call, isFound, type MakeTracker, type Tracker } from "./tracker.ts"

export interface Issue extends Pick<Ticket, "title" | "description" | "url" | "closed"> {
  readonly assignees: ReadonlyArray<Person>
}

export interface IssueComment {
  readonly authorId: string | undefined
  readonly body: string
}

/** One repository's issues, in its forge's own calls. */
export interface Issues {
  readonly stories: Tracker["stories"]
  readonly offered: Tracker["offered"]
  readonly me: Call<Person>
  readonly mayPush: (person: Person) => Call<boolean>
  readonly get: (ref: number) => Call<Issue>
  /** Oldest first. */
  readonly comments: (ref: number) => Call<ReadonlyArray<IssueComment>>
  readonly history: (ref: number) => Call<IssueHistory>
  /** Gives the assignees that it ends with. */
  readonly assign: (ref: number, person: Person) => Call<ReadonlyArray<Person>>
  readonly unassign: (ref: number, person: Person) => Call<void>
  readonly relabel: (ref: number, add: ReadonlyArray<string>, remove: ReadonlyArray<string>) => Call<void>
  readonly comment: (ref: number, text: string) => Call<void>
  readonly close: (ref: number) => Call<void>
}

/** Unlike `Effect.cached`, it tries again after a failure. */
const keepingSuccess = <A>(call: Call<A>): Call<A> => {
  let kept: Call<A> | undefined
  return Effect.suspend(
    () =>
      kept ??
      Effect.tap(call, (value) => {
        kept = Effect.succeed(value)
      }),
  )
}

const distrustOf = (issues: Issues, ref: number): Call<string | undefined> =>
  Effect.gen(function* () {
    const history = yield* issues.history(ref)
    if (!history.hasLabel) return `não tem mais o rótulo ${motorLabel}`
    for (const { person, act } of responsibleFor(history)) {
      if (person && (yield* issues.mayPush(person))) continue
      const advice = `quem pode deve lê-la, tirar o rótulo ${motorLabel} e pô-lo de novo`
      return `foi ${act} por ${person?.login ?? "alguém desconhecido"}, que não pode fazer push; ${advice}`
    }
    return undefined
  })

/** The tracker whose stories are the issues of the repository that gets the project's MRs. */
export const repositoryIssues =
  (tool: ForgeTool, issuesOf: (api: Api, path: string) => Issues): MakeTracker =>
  ({ slug, repo, remote, states }) =>
    Effect.gen(function* () {
      const forge = yield* Forge
      const clone = { repo, remote, tool }
      const noForge = failure("indisponivel", `${slug} usa as issues do repositório, mas ${remote} não é de uma forja`)
      const { host } = (yield* forge.locate(clone)) ?? (yield* noForge)

      const repository = keepingSuccess(
        Effect.flatMap(forge.resolveProject(clone), (found) =>
          found ? Effect.succeed(issuesOf(forge.api(found), found.path)) : noForge,
        ),
      )
      const use = <A>(call: (issues: Issues) => Call<A>): Call<A> => Effect.flatMap(repository, call)
      const me = keepingSuccess(use((issues) => issues.me))

      /** An issue has no state between open and closed, so `estados` names labels. */
      const moveTo = (ref: number, phase?: Phase): Call<void> => {
        const add = [phase && states[phase]].filter((label) => label !== undefined)
        const all = [states.working, states.review].filter((label) => label !== undefined)
        const remove = all.filter((label) => !add.includes(label))
        return all.length === 0 ? Effect.void : use(({ relabel }) => relabel(ref, add, remove))
      }

      const reported = new Set<string>()
      const isTrusted = (ref: number): Call<boolean> =>
        Effect.gen(function* () {
          const why = yield* use((issues) => distrustOf(issues, ref))
          const message = why && `${slug}/${ref} não será pega: ${why}`
          if (message && !reported.has(message)) yield* Effect.logWarning(message)
          if (message) reported.add(message)
          return why === undefined
        })

      return {
        scope: { tool, host },

        stories: (refs) => use(({ stories }) => stories(refs)),

        offered: use(({ offered }) => Effect.flatMap(offered, Effect.filter(isTrusted))),

        hasProject: isFound(repository),

        ticket: (ref) =>
          Effect.gen(function* () {
            const issues = yield* repository
            // Comments first: a claim assigns before it signs, so no signature is seen without its assignment.
            const comments = yield* issues.comments(ref)
            const { assignees, ...issue } = yield* issues.get(ref)
            const us = yield* me
            // Anybody may comment on a public issue, and could imitate a motor's signature.
            const signers = [us, ...assignees].map(({ id }) => id)
            return {
              ...issue,
              id: String(ref),
              ref,
              stateId: issue.closed ? "closed" : "open",
              assignee: assignees.length === 0 ? "nobody" : assignees.some(({ id }) => id === us.id) ? "us" : "other",
              comments: comments.filter(({ authorId = "" }) => signers.includes(authorId)).map(({ body }) => body),
            }
          }),

        distrust: (ref) => use((issues) => distrustOf(issues, ref)),

        take: ({ ref, assignee }) =>
          Effect.gen(function* () {
            const us = yield* me
            const assignees = assignee === "us" ? [us] : yield* use(({ assign }) => assign(ref, us))
            // Both forges answer with success when they ignore an assignment.
            if (!assignees.some(({ id }) => id === us.id)) {
              return yield* failure("indisponivel", `${tool}: a conta ${us.login} não pode assumir issues de ${slug}`)
            }
            yield* moveTo(ref, "working")
          }),

        putBack: ({ ref }, { assigned }) =>
          Effect.zipRight(
            moveTo(ref),
            assigned ? Effect.void : Effect.flatMap(me, (us) => use(({ unassign }) => unassign(ref, us))),
          ),

        sendToReview: ({ ref }) => moveTo(ref, "review"),

        comment: ({ ref }, text) => use(({ comment }) => comment(ref, text)),

        close: ({ ref }) =>
          Effect.zipRight(
            moveTo(ref),
            use(({ close }) => close(ref)),
          ),
      }
    })
