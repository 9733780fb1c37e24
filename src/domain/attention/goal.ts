import * as Either from "effect/Either"
import { deliveriesOf, isFinished } from "../deliveries/delivery.ts"
import { MergeState } from "../deliveries/merge-request.ts"
import { invalid, type Parsed, problem } from "../errors.ts"
import type { Question } from "../questions/question.ts"
import { nearest, quoted } from "../text.ts"
import { localTime } from "../time.ts"
import { closingOf } from "../waves/closing.ts"
import type { NextStory } from "../waves/next-story.ts"
import { cancelledProblem, openQuestions, Status, type Story } from "../waves/story.ts"
import { activeStories, isOpen, type Wave } from "../waves/wave.ts"

/** `respondida` means resolved; `resposta`, answered or resolved. */
type QuestionGoal = "respondida" | "resposta"

/** What `orq esperar` waits for. */
export type Goal = QuestionGoal | "proxima" | "pronta" | `status=${Status}` | `mr=${MergeState}`

/** Not a state to reach, but anything new for the wave's coordinator. */
export const anyNews = "atencao"

const goals: ReadonlyArray<Goal | typeof anyNews> = [
  anyNews,
  ...Status.literals.map((status) => `status=${status}` as const),
  ...MergeState.literals.map((state) => `mr=${state}` as const),
  "respondida",
  "resposta",
  "proxima",
  "pronta",
]

export const parseGoal = (text: string): Parsed<Goal | typeof anyNews> => {
  const goal = goals.find((each) => each === text)
  if (goal) return Either.right(goal)
  const meant = nearest(text, goals)
  return invalid(
    `condição desconhecida: ${quoted(text)}`,
    meant ? `você quis dizer ${meant}?` : `use ${goals.join(", ")}`,
  )
}

export interface Watched {
  readonly wave: Wave
  /** Undefined when the whole wave is watched. */
  readonly story: Story | undefined
  readonly next: NextStory
}

/** Something reached the state, and nothing else is still on its way. */
const shortOfState = (stories: ReadonlyArray<Story>, goal: Goal): ReadonlyArray<string> => {
  const deliveries = stories.flatMap(deliveriesOf)
  const behind = deliveries.filter(({ state }) => `mr=${state}` !== goal)
  if (deliveries.length === 0) return ["nenhuma MR ligada"]
  return (behind.length === deliveries.length ? behind : behind.filter((each) => !isFinished(each))).map(
    ({ kind, label, state }) => `${kind} ${label} ${state ?? "sem estado"}`,
  )
}

const shortOfStatus = (stories: ReadonlyArray<Story>, goal: Goal): ReadonlyArray<string> =>
  stories.filter(({ status }) => `status=${status}` !== goal).map(({ key, status }) => `${key} está em ${status}`)

export const shortOfAnswer = (goal: QuestionGoal, { key, state }: Question): ReadonlyArray<string> => {
  if (state === "aberta") return [`${key} segue aberta`]
  return state === "respondida" && goal === "respondida" ? [`${key} tem resposta, e falta resolvê-la`] : []
}

const shortOf = (goal: Goal, { wave, story, next }: Watched): ReadonlyArray<string> => {
  const stories = story ? [story] : activeStories(wave)
  switch (goal) {
    case "respondida":
    case "resposta":
      return stories.flatMap(openQuestions).flatMap((question) => shortOfAnswer(goal, question))
    case "proxima":
      if (story === undefined) return next.story ? [] : [next.reason]
      return next.eligible.includes(story.key) ? [] : [`${story.key} (${story.status}) não está liberada`]
    case "pronta":
      // A wave may be closed the moment that it is ready, before anyone waiting has looked.
      if (!isOpen(wave)) return []
      return closingOf({ ...wave, stories })?.missing ?? shortOfStatus(stories, "status=done")
    default:
      return goal.startsWith("mr=") ? shortOfState(stories, goal) : shortOfStatus(stories, goal)
  }
}

/** What still stands in the way: nothing once the goal holds, and a problem if waiting is pointless. */
export const missingFor = (goal: Goal, watched: Watched): Parsed<ReadonlyArray<string>> => {
  const { wave, story } = watched
  if (story?.cancelled) return Either.left(cancelledProblem(story))
  const missing = shortOf(goal, watched)
  return missing.length > 0 && !isOpen(wave) && (goal === "proxima" || goal.startsWith("status="))
    ? Either.left(problem("onda_encerrada", `a onda ${wave.id} foi encerrada em ${localTime(wave.closedAt ?? "")}`))
    : Either.right(missing)
}
