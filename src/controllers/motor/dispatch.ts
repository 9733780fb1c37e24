import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Herdr } from "../../adapters/herdr/herdr.ts"
import { agentPane, launchAgent } from "../../adapters/herdr/launch.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import { presentId } from "../../domain/herdr/pane-moves.ts"
import type { HerdrSession } from "../../domain/herdr/session.ts"
import { briefOf, dispatchRules } from "../../domain/motor/texts.ts"
import { key } from "../../domain/schema.ts"
import { limitInstruction } from "../../domain/waves/next-story.ts"
import { type StoryQuery, storyKey } from "../../domain/waves/refs.ts"
import { isInProgress, Story } from "../../domain/waves/story.ts"
import { isOpen, type Wave } from "../../domain/waves/wave.ts"
import { read, write } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { movesUpTo } from "../../store/herdr/session-cache.ts"
import { dropClaim, findClaim, isClaimAlive, isHolderAlive, readClaims, takeClaim } from "../../store/motor/claims.ts"
import { findWork } from "../../store/motor/motor.ts"
import { Projects } from "../../store/projects/projects.ts"
import { findCoordinator } from "../../store/waves/caller.ts"
import { record } from "../../store/waves/journal.ts"
import { findStory, getStory } from "../../store/waves/stories.ts"
import { changeStatus } from "../../store/waves/story-status.ts"
import { findWave, getWave, nextStoryOf } from "../../store/waves/waves.ts"
import { writeAtomically } from "../../system/files.ts"
import { Liveness } from "../../system/liveness.ts"
import { setbackOf } from "./cycle.ts"
import { letGo, releaseTicket } from "./release.ts"
import type { MotorServices, Task } from "./services.ts"
import { openSite, type Site, textOf, untitled } from "./site.ts"
import { claimTicket, setUpBench } from "./steps.ts"

export const Dispatch = Schema.Struct({
  /** False if its agent was already there. */
  started: key("despachada", Schema.Boolean),
  story: key("us", Story),
  agent: key("agente", Schema.String),
  paneId: key("pane_id", Schema.String),
  worktree: Schema.String,
  branch: Schema.String,
  tmpdir: Schema.String,
  brief: Schema.String,
})
export type Dispatch = typeof Dispatch.Type

export type Choice = { readonly story: StoryQuery } | { readonly nextIn: number | undefined }

const notReleased = (message: string): OrqError => problem("us_nao_liberada", message)

/** A dispatch that was killed comes before any new one. */
const chooseNext = (wave: Wave): Query<Story> =>
  Effect.gen(function* () {
    for (const claim of yield* readClaims) {
      const story = wave.stories.find(({ key }) => key === storyKey(claim))
      const unfinished = claim.owner === "despacho" && story?.status === "exec" && !story.cancelled
      if (unfinished && !(yield* isHolderAlive(claim))) return story
    }
    const { story, reason } = yield* nextStoryOf(wave)
    return story ?? (yield* notReleased(`a onda ${wave.id} não tem US para despachar: ${reason}`))
  })

const checkChosen = (story: Story): Query<Story> =>
  Effect.gen(function* () {
    const wave = yield* getWave(story.waveId)
    if (story.cancelled) return yield* problem("us_cancelada", `${story.key} foi cancelada`)
    if (!isOpen(wave)) return yield* problem("onda_encerrada", `a onda ${wave.id} foi encerrada em ${wave.closedAt}`)
    if (story.status === "wait") {
      const { eligible, blocked, reason } = yield* nextStoryOf(wave)
      const why =
        blocked.find(({ id }) => id === story.id)?.reason || reason || `ordem estrita; ${eligible[0]} vem antes`
      return eligible.includes(story.key) ? story : yield* notReleased(`${story.key} não está liberada: ${why}`)
    }
    const wasDispatched = (yield* findClaim(story)) ?? (yield* findWork(story))
    return isInProgress(story) && wasDispatched ? story : yield* notReleased(`${story.key} já está em ${story.status}`)
  })

/** Choosing and claiming share a transaction, so two callers never get the same story. */
const claimChosen = (choice: Choice, projects: Projects): Query<Story> =>
  Effect.gen(function* () {
    const story = yield* "story" in choice
      ? Effect.flatMap(findStory(choice.story), checkChosen)
      : Effect.flatMap(findWave(choice.nextIn), chooseNext)
    yield* projects.get(story.project)
    const before = yield* findClaim(story)
    if (before?.owner === "motor" && (yield* isClaimAlive(before))) {
      return yield* problem("us_reivindicada", `${story.key} está com o motor`)
    }
    yield* takeClaim(story, "despacho")
    if (story.status === "wait") yield* changeStatus(story, { status: "exec", paneId: story.paneId ? "" : undefined })
    return story
  })

/** Herdr takes 32 characters, starting with a letter. */
const agentName = ({ ref, project }: Story): string => `tg-${ref}_${project}`.slice(0, 32)

/** Where the coordinator's pane is now, or else where it registered. The active workspace may well be the Central. */
const workspaceOf = (name: string, session: HerdrSession): Query<string | undefined> =>
  Effect.gen(function* () {
    const coordinator = yield* findCoordinator(name)
    const pane = session.panes.get(presentId(yield* movesUpTo(session), coordinator?.paneId))
    return pane?.workspaceId ?? coordinator?.workspaceId ?? undefined
  })

const start = (site: Site, kind: string | undefined): Task<Dispatch> =>
  Effect.gen(function* () {
    const { story, project, paths, bench, tickets } = site
    const wave = yield* read(getWave(story.waveId))
    const agent = agentName(story)
    const brief = join(paths.workFolder, "brief.md")

    const session = yield* (yield* Herdr).session
    const launch = Effect.gen(function* () {
      const ticket = tickets && (yield* tickets.read(story.ref))
      // A coordinator may well dispatch a story that the tracker gives to a teammate.
      if (ticket && !tickets?.obstacle(ticket)) yield* claimTicket(site, ticket)
      yield* setUpBench({ ...site, work: { ...site.work, stage: "inicio", head: null } }, [agent])
      const rules = dispatchRules(story, project, bench.branch, limitInstruction[wave.limit])
      yield* writeAtomically(brief, briefOf(story, (yield* textOf(story, ticket)) ?? untitled(story), rules))
      return yield* launchAgent({
        name: agent,
        kind: kind ?? (project.agent.kind === "comando" ? "claude" : project.agent.kind),
        label: story.key,
        workspaceId: yield* read(workspaceOf(wave.coordinator, session)),
        cwd: bench.worktree,
        env: { TMPDIR: paths.tmpFolder, ORQ_US: story.key },
        prompt: `Leia ${brief} e siga as instruções.`,
      })
    })
    const running = agentPane(session, agent)
    const paneId = running ?? (yield* launch)

    const dispatched = yield* write(
      Effect.gen(function* () {
        const current = yield* getStory(story)
        const role = current.role ?? (wave.limit === "plano" ? "planejamento" : "implementacao")
        const changed = yield* changeStatus(current, { status: current.status, paneId, role })
        if (changed || !running)
          yield* record("us.despachar", current, { agente: agent, pane_id: paneId, branch: bench.branch })
        yield* dropClaim(story)
        return yield* getStory(story)
      }),
    )
    const { worktree, branch } = bench
    return { started: !running, story: dispatched, agent, paneId, worktree, branch, tmpdir: paths.tmpFolder, brief }
  })

/** The first half of a cycle, ending in an agent that a person can talk to. A failure leaves the story waiting. */
export const dispatch = (choice: Choice, kind: string | undefined): Effect.Effect<Dispatch, OrqError, MotorServices> =>
  Effect.gen(function* () {
    const story = yield* write(claimChosen(choice, yield* Projects))
    const group = (yield* read(findClaim(story)))?.group
    if (group) yield* (yield* Liveness).endGroup(group)
    // One that was already under way stays as it was.
    const undo = write(
      story.status === "wait" || !story.paneId ? letGo(story, "o despacho não terminou") : dropClaim(story),
    )
    return yield* openSite(story, { force: true }).pipe(
      Effect.tapError(() => undo),
      Effect.flatMap((site) =>
        Effect.tapError(start(site, kind), () =>
          Effect.zipRight(undo, Effect.ignore(releaseTicket(story, site.tickets, "O despacho desta US não terminou."))),
        ),
      ),
      Effect.onInterrupt(() => Effect.ignore(undo)),
      Effect.catchAll((error) =>
        error._tag === "OrqError"
          ? error
          : Effect.flatMap(setbackOf(error), ({ message }) => problem("despacho_falhou", `${story.key}: ${message}`)),
      ),
    )
  })
