import * as Schema from "effect/Schema"
import { deliveriesOf } from "../deliveries/delivery.ts"
import { key, Strings } from "../schema.ts"
import { Timestamp } from "../time.ts"
import { unreadMergeRequest } from "./following.ts"
import type { Decided } from "./slots.ts"

/** An event in which a run said what it had done: on exiting, or on finding that only people can move the rest. */
export const NightEnd = Schema.Struct({
  id: Schema.Int,
  at: key("ts", Timestamp),
  type: key("tipo", Schema.Literal("motor.fim", "motor.ocioso")),
  delivered: key("entregues", Schema.parseJson(Strings)),
  failed: key("falhas", Schema.parseJson(Strings)),
})
export type NightEnd = typeof NightEnd.Type

const storiesOf = ({ delivered, failed }: NightEnd): ReadonlyArray<string> => [...delivered, ...failed]

/** Those that finish a night, given oldest first. One that tells of no story beyond its run's last idle spell does not. */
export const finishedNights = (ends: ReadonlyArray<NightEnd>): ReadonlyArray<NightEnd> =>
  ends.filter((end, index) => {
    const before = ends[index - 1]
    const told = before?.type === "motor.ocioso" ? storiesOf(before) : []
    return storiesOf(end).some((story) => !told.includes(story))
  })

/** A pipeline that fails would give the motor another turn. */
const awaitsPipeline = ({ facts: { story, project } }: Decided): boolean =>
  project?.reactTo.includes("ci") === true &&
  deliveriesOf(story).some(({ state, pipeline }) => (state === "aberta" || state === "draft") && pipeline === "rodando")

/** Whether nothing more will happen to the story until a person answers, reviews or merges something. */
export const waitsForPeople = (decided: Decided): boolean =>
  decided.decision.action === "wait" &&
  !decided.facts.claimed &&
  unreadMergeRequest(decided.facts) === undefined &&
  !awaitsPipeline(decided)
