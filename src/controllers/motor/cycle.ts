import * as Effect from "effect/Effect"
import { Agents } from "../../adapters/agents/agents.ts"
import { Secrets } from "../../adapters/secrets.ts"
import { areMerged, deliveriesOf } from "../../domain/deliveries/delivery.ts"
import { messageOf, type OrqError, problem } from "../../domain/errors.ts"
import { type CycleError, classify, type Setback, storyFailure, Withdrawn } from "../../domain/motor/failures.ts"
import { fenced } from "../../domain/motor/markdown.ts"
import { isStillMotors } from "../../domain/motor/queue.ts"
import type { CycleResult } from "../../domain/motor/report.ts"
import { hasReached } from "../../domain/motor/work.ts"
import { failure } from "../../domain/sources/source-failure.ts"
import type { Story } from "../../domain/waves/story.ts"
import { type Database, read, write } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { dropClaim, findClaim, readClaims, takeClaim } from "../../store/motor/claims.ts"
import { chargeAttempt, clearAttempts, findWork, saveWork } from "../../store/motor/motor.ts"
import type { GuardOptions } from "../../store/sources/suspensions.ts"
import { record } from "../../store/waves/journal.ts"
import { getStory } from "../../store/waves/stories.ts"
import { changeStatus } from "../../store/waves/story-status.ts"
import { getWave } from "../../store/waves/waves.ts"
import { Liveness } from "../../system/liveness.ts"
import { commitWork, requireOwnBranch } from "./commit.ts"
import { forgeOf, handOver } from "./delivery.ts"
import { runAgent } from "./jobs.ts"
import { letGo, releaseTicket } from "./release.ts"
import type { MotorServices, Task } from "./services.ts"
import { openSite, type Site, textOf, untitled } from "./site.ts"
import { begin, claimTicket, setUpBench } from "./steps.ts"
import { unlessRefused } from "./tickets.ts"

/** Ends whatever an earlier motor left running, so that there is never more than one agent. */
export const endOrphans: Effect.Effect<void, OrqError, Database> = Effect.gen(function* () {
  const { isGroupAlive, endGroup } = yield* Liveness
  for (const { owner, group } of yield* read(readClaims)) {
    if (owner !== "motor" || group === null || !(yield* isGroupAlive(group))) continue
    yield* Effect.log(`encerrando o grupo ${group.pid}, que um motor anterior deixou`)
    yield* endGroup(group)
  }
})

const claim = (ref: Story): Query<void, CycleError> =>
  Effect.gen(function* () {
    const story = yield* getStory(ref)
    const resumed = (yield* findClaim(story))?.owner === "motor" && isStillMotors(story)
    if (!resumed && (story.status !== "wait" || story.cancelled)) {
      return yield* new Withdrawn({ message: story.cancelled ? "foi cancelada" : `passou para ${story.status}` })
    }
    yield* takeClaim(story, "motor")
    yield* changeStatus(story, { status: "exec", role: "implementacao", paneId: story.paneId ? "" : undefined })
  })

/** Tells the tracker, and takes the story to its wave's limit. Gives where the delivery is. */
const conclude = (site: Site): Task<string> =>
  Effect.gen(function* () {
    const { story, bench, tickets } = site
    yield* begin(site, "avisar")
    const work = (yield* read(findWork(story))) ?? site.work
    const delivery = deliveriesOf(yield* read(getStory(story))).findLast((each) => each.sourceBranch === bench.branch)
    const where = delivery?.url ?? `branch ${bench.branch}`
    const head = work.head ?? ""
    if (tickets) yield* unlessRefused(tickets.announce(story.ref, head, `O orq entregou esta US: ${where}`))
    yield* write(
      Effect.gen(function* () {
        const current = yield* getStory(story)
        const awaitsMerge = (yield* getWave(current.waveId)).limit === "merge" && !areMerged(deliveriesOf(current))
        if (isStillMotors(current)) yield* changeStatus(current, { status: awaitsMerge ? "rev" : "done" })
        yield* clearAttempts(current, `entregue: ${where}`)
        yield* saveWork(story, { ...work, stage: "fim" })
        yield* dropClaim(story)
        yield* record("motor.entrega", current, { entrega: where, head })
      }),
    )
    return where
  })

const deliver = (site: Site): Task<string> =>
  Effect.gen(function* () {
    const { story, project, tickets } = site
    if (hasReached(site.work, "entrega")) return yield* Effect.zipRight(write(claim(story)), conclude(site))

    const checks = yield* (yield* Agents).check(project.agent, { cwd: project.repo, env: site.env })
    const unmet = checks.find(({ ok }) => !ok)
    if (unmet) return yield* failure(unmet.name === "login" ? "autenticacao" : "ferramenta_ausente", unmet.message)
    const forge = yield* forgeOf(site)
    const ticket = tickets && (yield* tickets.read(story.ref))
    const obstacle = ticket && tickets?.obstacle(ticket)
    if (obstacle) return yield* obstacle
    // A command may know what to do from the key alone; a model would only guess.
    const text = (yield* textOf(story, ticket)) ?? (project.agent.kind === "comando" ? untitled(story) : undefined)
    if (text === undefined) {
      return yield* storyFailure("nao_encontrada", "a US não tem título nem descrição; declare-os no arquivo da onda")
    }

    yield* write(claim(story))
    yield* Effect.log(`${story.key}: reivindicada: ${text.title}`)
    if (ticket) yield* claimTicket(site, ticket)
    let work = yield* setUpBench(site)
    if (!hasReached(work, "agente")) {
      yield* begin(site, "agente")
      yield* requireOwnBranch(site)
      yield* runAgent(site, text)
      work = yield* write(saveWork(story, { ...work, stage: "agente" }))
    }
    yield* handOver(site, forge, work, work.head ?? (yield* commitWork(site, work, text)), text)
    return yield* conclude(site)
  })

const letGoOfOurs = (story: Story, reason: string): Query<void> =>
  Effect.flatMap(findClaim(story), (held) =>
    held?.owner === "motor" && held.process !== null ? letGo(story, reason) : Effect.void,
  )

/** A story's own failure costs an attempt and starts the work over; any other setback keeps what was achieved. */
const recordSetback = (ref: Story, setback: Setback): Query<void> =>
  Effect.gen(function* () {
    if (setback._tag === "StoryFailure") {
      const work = yield* findWork(ref)
      if (work && !hasReached(work, "entrega")) yield* saveWork(ref, { ...work, stage: "inicio", head: null })
      yield* chargeAttempt(yield* getStory(ref), setback)
    }
    yield* letGoOfOurs(ref, setback.message)
  })

/** The one door through which a failure's words leave the cycle, and so where secrets are taken out of them. */
export const setbackOf = (error: CycleError): Effect.Effect<Setback, never, Secrets> =>
  Effect.map(Secrets, ({ redact }) => Object.assign(classify(error), { message: redact(error.message) }))

const recover = (
  story: Story,
  site: Site | undefined,
  error: CycleError,
): Effect.Effect<Setback, never, MotorServices> =>
  Effect.gen(function* () {
    const setback = yield* setbackOf(error)
    if (site === undefined && setback._tag === "Outage") return setback
    const unrecorded = yield* Effect.either(write(recordSetback(story, setback)))
    if (unrecorded._tag === "Left") return yield* setbackOf(unrecorded.left)

    const work = yield* Effect.orElseSucceed(read(findWork(story)), () => undefined)
    if (work?.stage === "entrega") return setback
    yield* releaseTicket(story, site?.tickets, `O orq devolveu esta US:\n\n${fenced(setback.message)}`).pipe(
      Effect.catchAll((cause) =>
        Effect.flatMap(setbackOf(cause), ({ message }) =>
          Effect.logWarning(`${story.key}: segue com o motor no tracker: ${message}`),
        ),
      ),
    )
    return setback
  })

const describe = (result: CycleResult): string => {
  if (result._tag === "Delivered") return `entregue: ${result.where}`
  return `${{ StoryFailure: "falhou", Withdrawn: "pulada", Outage: "falha sistêmica" }[result._tag]}: ${result.message}`
}

/** Takes one story as far as a delivery. Killed at any point, the next cycle on the story goes on from there. */
export const runCycle = (story: Story, options: GuardOptions = {}): Effect.Effect<CycleResult, never, MotorServices> =>
  Effect.matchEffect(openSite(story, options), {
    onFailure: (error) => recover(story, undefined, error),
    onSuccess: (site) =>
      deliver(site).pipe(
        Effect.map((where): CycleResult => ({ _tag: "Delivered", where })),
        Effect.catchAllDefect((defect) => problem("inesperado", messageOf(defect))),
        Effect.catchAll((error) => recover(story, site, error)),
        Effect.onInterrupt(() => Effect.ignore(write(letGoOfOurs(story, "o motor foi parado")))),
      ),
  }).pipe(Effect.tap((result) => Effect.log(`${story.key}: ${describe(result)}`)))
