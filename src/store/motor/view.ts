import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { spendingOf } from "../../domain/motor/spending.ts"
import type { MotorStory, MotorView } from "../../domain/motor/state.ts"
import { nextTurn, roundsSpent } from "../../domain/motor/turn.ts"
import { isDelivered } from "../../domain/motor/work.ts"
import { isStoryKey, storyKey } from "../../domain/waves/refs.ts"
import type { Wave } from "../../domain/waves/wave.ts"
import { Liveness } from "../../system/liveness.ts"
import type { Query } from "../db/query.ts"
import { readClaims } from "./claims.ts"
import { type MotorState, readMotorState } from "./state.ts"
import { readCauses, readTurns } from "./turns.ts"
import { readWork } from "./work.ts"

const stateOf = ({ run, outage }: MotorState): Effect.Effect<MotorView["state"]> =>
  Effect.gen(function* () {
    if (run === null || run.endedAt !== null) return "parado"
    if (run.process === null || !(yield* (yield* Liveness).isAlive(run.process))) return "interrompido"
    return outage?.pausedUntil ? "em_pausa" : "rodando"
  })

/** The motor's state, and what it has done with the stories of these waves. */
export const readMotorView = (waves: ReadonlyArray<Wave>): Query<MotorView> =>
  Effect.gen(function* () {
    const stored = yield* readMotorState
    const state = yield* stateOf(stored)
    const all = waves.flatMap(({ stories }) => stories)
    const works = yield* readWork(all)
    const started = all.filter(({ key }) => works.has(key))
    const turnsOf = Arr.groupBy(yield* readTurns(started), ({ story }) => story)
    const causesOf = Arr.groupBy(yield* readCauses(started), ({ story }) => story)
    const claims = (yield* readClaims).filter(({ owner, process }) => owner === "motor" && process !== null)

    const stories = started.flatMap((story): ReadonlyArray<MotorStory> => {
      const work = works.get(story.key)
      const turns = turnsOf[story.key] ?? []
      const claim = claims.find((each) => storyKey(each) === story.key)
      const next = nextTurn(causesOf[story.key] ?? [])
      // A dispatched story has a branch too, and none of these.
      if (work === undefined || (turns.length === 0 && !claim && !next && !work.takenOver)) return []
      const working = state === "rodando" || state === "em_pausa" ? claim : undefined
      const latest = turns.findLast(({ role }) => role === "agente")
      const earlier = turns.filter(({ id }) => latest && id < latest.id)
      return [
        {
          story: story.key,
          step: working?.step ?? null,
          stepSince: working?.stepSince ?? null,
          latestAction: working?.latestAction ?? null,
          cause: latest?.cause ?? null,
          round: latest
            ? (latest.requested || latest.cause === "inicial" ? 0 : roundsSpent(earlier, latest.cause)) + 1
            : 0,
          nextCause: working ? null : (next?.kind ?? null),
          branch: work.branch,
          target: work.target,
          stackedOn: Object.keys(work.parents).filter(isStoryKey),
          delivered: isDelivered(story, work),
          takenOver: work.takenOver && story.status !== "wait",
          ...spendingOf(turns),
        },
      ]
    })
    return {
      enabled: stored.enabled,
      state,
      run: stored.run && { ...stored.run, pid: stored.run.process?.pid ?? null },
      lastOutage: stored.outage,
      stories,
      waves: waves
        .map((wave) => ({ waveId: wave.id, ...spendingOf(wave.stories.flatMap(({ key }) => turnsOf[key] ?? [])) }))
        .filter(({ turns }) => turns > 0),
    }
  })
