import * as Effect from "effect/Effect"
import { Credentials } from "../../../adapters/secrets.ts"
import type { ResolvedProject } from "../../../domain/deliveries/remote.ts"
import { problem } from "../../../domain/errors.ts"
import { lacksFirstCause, wantsTurn } from "../../../domain/motor/decide.ts"
import type { Facts } from "../../../domain/motor/facts.ts"
import { Outage, storyFailure } from "../../../domain/motor/failures.ts"
import { CauseKind, nextTurn, offeredEvidence } from "../../../domain/motor/turn.ts"
import { isDelivered, lacksOnlyAnnouncement, type Work } from "../../../domain/motor/work.ts"
import { describeRefused } from "../../../domain/projects/check-item.ts"
import type { Ticket } from "../../../domain/sources/tracker.ts"
import type { Story } from "../../../domain/waves/story.ts"
import { read, write } from "../../../store/db/database.ts"
import type { Query } from "../../../store/db/query.ts"
import { findClaim, takeClaim, touchClaim } from "../../../store/motor/claims.ts"
import { factsOf } from "../../../store/motor/facts.ts"
import { addCause, closeTurns, dropOpenCauses } from "../../../store/motor/turns.ts"
import { findWork, saveWork } from "../../../store/motor/work.ts"
import { getStory } from "../../../store/waves/stories.ts"
import { changeStatus } from "../../../store/waves/story-status.ts"
import { reopenStory } from "../../cleanup/reopen.ts"
import { checkProject } from "../../projects/check.ts"
import { forgeProjectFor } from "../../projects/forge.ts"
import { decideInRun } from "../read-decisions.ts"
import { addClaim, heldByPause, pause, type Run } from "../run-state.ts"
import type { Task } from "../services.ts"
import { setbackOf } from "../setbacks.ts"
import { loadWorkspace, type StoryWorkspace, textOf } from "../workspace.ts"
import { closeAbandonedTurn } from "./agent.ts"

const findForge = ({ project, credentials, guardOptions }: StoryWorkspace): Task<ResolvedProject | undefined> =>
  Effect.gen(function* () {
    if (project.delivery === "branch") return undefined
    const { slug, remote } = project
    const found = yield* forgeProjectFor(project, guardOptions)
    return (
      found ??
      (yield* problem("projetos_invalido", `${slug} tem \`entrega: pr\`, mas o remoto ${remote} não é o de uma forja`))
    )
  }).pipe(Effect.provideService(Credentials, credentials))

/** Finds set-up faults before a turn is paid for. Each project is checked once in a run. */
const checkOnce = (run: Run, { project, guardOptions }: StoryWorkspace): Task<void> =>
  Effect.gen(function* () {
    if (run.checkedProjects.has(project.slug)) return
    const message = describeRefused(yield* checkProject(project, guardOptions))
    if (message) return yield* new Outage({ reason: "projeto_inapto", message })
    run.checkedProjects.add(project.slug)
  })

/** One story at a time, so that a vault or a forge that is down is asked once, and not once per slot. */
const loadInTurn = (
  run: Run,
  facts: Facts,
): Task<readonly [StoryWorkspace, Work, ResolvedProject | undefined] | undefined> =>
  Effect.gen(function* () {
    const { story } = facts
    if ((yield* heldByPause(run))(facts)) return undefined
    // Mode A ignores a login suspension, since the user may have just logged in.
    const [workspace, work] = yield* loadWorkspace(story, { force: run.scope._tag !== "Released" })
    if (wantsTurn(facts)) yield* checkOnce(run, workspace)
    const forge = run.forges.get(story.project) ?? (yield* findForge(workspace))
    if (forge) run.forges.set(story.project, forge)
    return [workspace, work, forge] as const
  }).pipe(
    Effect.tapError((error) =>
      Effect.flatMap(setbackOf(error), (setback) =>
        setback._tag === "Outage" ? pause(run, setback, facts.story.key, "claim") : Effect.void,
      ),
    ),
    run.oneAtATime,
  )

/** What the ticket looked like is stored first, so that whoever releases the claim can put it back. */
export const claimTicket = (story: Story, { tickets }: StoryWorkspace, ticket: Ticket): Task<void> =>
  Effect.gen(function* () {
    const earlier = ticket.assignee === "us" ? (yield* read(findClaim(story)))?.ticketBefore : undefined
    const ticketBefore = earlier ?? { stateId: ticket.stateId, assigned: ticket.assignee === "us" }
    yield* write(touchClaim(story, { ticketBefore }))
    yield* tickets?.claim(ticket) ?? Effect.void
  })

/** Without this, the cleanup would judge a new branch's delivery together with those that have ended. */
export const reopenResources = (story: Story, work: Work): Task<void> =>
  Effect.gen(function* () {
    if (work.round <= ((yield* read(findWork(story)))?.round ?? 1)) return
    yield* Effect.catchIf(
      reopenStory(story),
      (error) => error._tag === "OrqError" && (error.code === "reabrir_recusado" || error.code === "uso"),
      ({ message }) => Effect.logWarning(`recursos não reabertos: ${message}`),
    )
  })

/** Stores the work as a new holder finds it: anyone may have touched the worktree or the remote since the last. */
export const resumeWork = (story: Story, work: Work): Query<void> =>
  Effect.gen(function* () {
    const stored = yield* findWork(story)
    if (stored && stored.round !== work.round) {
      yield* closeTurns(story)
      yield* dropOpenCauses(
        story,
        CauseKind.literals.filter((kind) => kind !== "pedido"),
      )
    }
    const latest = stored?.branch === work.branch && stored.start !== null ? stored : work
    const announcedHead = story.status === "wait" ? null : latest.announcedHead
    yield* saveWork(story, {
      ...latest,
      announcedHead,
      opened: false,
      prepared: false,
      tree: null,
      syncedWith: null,
      takenOver: false,
    })
  })

/** Decides again inside the claim's transaction, so that two stories cannot take one slot. */
const takeSlot = (run: Run, ref: Story, work: Work): Task<boolean> =>
  Effect.flatMap(decideInRun(run), (deciding) =>
    write(
      Effect.gen(function* () {
        if ((yield* deciding).stories.get(ref.key)?.decision.action !== "claim") return false
        const story = yield* getStory(ref)
        const wasDelivered = isDelivered(story, work)
        yield* takeClaim(story, "motor")
        yield* resumeWork(story, work)
        if (!wasDelivered)
          yield* changeStatus(story, { status: "exec", role: "implementacao", paneId: story.paneId ? "" : undefined })
        if (lacksFirstCause(yield* factsOf(yield* getStory(story)))) {
          const kind = work.pushedHead === null ? "inicial" : "pedido"
          const text = kind === "pedido" ? "Uma pessoa devolveu esta US, cuja entrega segue aberta." : ""
          yield* addCause(story, { kind, evidence: `${kind} ${story.statusSince}`, summary: "a US foi liberada", text })
        }
        return true
      }),
    ),
  )

export const claim = (run: Run, facts: Facts): Task<void> =>
  Effect.gen(function* () {
    const { story, turns, causes } = facts
    const loaded = yield* loadInTurn(run, facts)
    if (loaded === undefined) return
    const [workspace, work, forge] = loaded
    const { project, tickets } = workspace

    const ticket = tickets && (yield* tickets.read(story.ref))
    const isOnlyToAnnounce = lacksOnlyAnnouncement(work) && nextTurn(causes) === undefined
    const takesTicket = ticket !== undefined && !isDelivered(story, work) && !isOnlyToAnnounce
    const obstacle = takesTicket && tickets?.obstacle(ticket)
    if (obstacle) return yield* obstacle
    if (ticket && causes.some(({ evidence }) => evidence === offeredEvidence))
      yield* tickets?.vet(ticket) ?? Effect.void
    // A `comando` agent may need only the story's key, but a model needs a title or a description.
    const untitled = project.agent.kind === "comando" ? { title: story.id, description: "", url: undefined } : undefined
    const text = (yield* textOf(story, ticket)) ?? untitled
    if (text === undefined) {
      return yield* storyFailure("nao_encontrada", "a US não tem título nem descrição; declare-os no arquivo da onda")
    }

    for (const turn of turns.filter(({ endedAt }) => endedAt === null))
      yield* closeAbandonedTurn(facts, workspace.paths, turn)
    yield* reopenResources(story, work)
    const taken = yield* takeSlot(run, story, work).pipe(
      Effect.tap((taken) => taken && addClaim(run, story.key, { ...workspace, text, forge })),
      Effect.uninterruptible,
    )
    if (!taken) return
    yield* Effect.log(`reivindicada: ${text.title}`)
    if (takesTicket) yield* claimTicket(story, workspace, ticket)
  })
