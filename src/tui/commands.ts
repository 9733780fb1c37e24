import * as Either from "effect/Either"
import { motorStoryOf } from "../domain/attention/motor.ts"
import { type Delivery, deliveriesOf } from "../domain/deliveries/delivery.ts"
import { needsOption } from "../domain/questions/answer.ts"
import type { Question } from "../domain/questions/question.ts"
import { openStories, openWaves, type Snapshot } from "../domain/snapshot.ts"
import type { Story } from "../domain/waves/story.ts"
import { emptyDraft } from "./draft.ts"
import { deliveryLine, optionLabel } from "./marks.ts"
import type { Choice, Item, Prompt, View } from "./model.ts"
import { type Request, subjectOf, wordingOf } from "./request.ts"
import { muted, span } from "./text.ts"
import { complain, type Transition } from "./transition.ts"

const promptFor = (request: Request, choices: ReadonlyArray<Choice> = [], cursor?: number): Prompt => ({
  request,
  choices,
  stage: choices.length > 0 ? "choose" : "finish",
  cursor,
  draft: emptyDraft,
  scroll: 0,
})

/** No option starts highlighted but an earlier answer's, so that a stray Enter authorises nothing. */
const answering = (question: Question): Prompt => {
  const request: Request = { _tag: "Answer", question }
  const options = question.options.map((option) => ({
    id: option.id,
    label: optionLabel(option),
    request: { ...request, optionId: option.id },
  }))
  const other =
    options.length > 0 && !needsOption(question) ? [{ id: 0, label: [muted("outra resposta")], request }] : []
  const earlier = options.findIndex(({ id }) => id === question.optionId)
  return promptFor(request, [...options, ...other], earlier < 0 ? undefined : earlier)
}

/** The prompt that a key opens, or why it opens none. */
type Opening = Either.Either<Prompt, string>

/** A merged one too, since the cleanup waits for its approval. */
const approvable = (story: Story): ReadonlyArray<Delivery> =>
  deliveriesOf(story).filter(({ kind, state }) => kind === "MR" && state !== "fechada")

const approving = (story: Story): Opening => {
  const choices = approvable(story).map(
    (mergeRequest, index): Choice => ({
      id: index + 1,
      label: [...deliveryLine(mergeRequest, false), muted(` ${mergeRequest.title ?? ""}`)],
      request: { _tag: "Approve", story, mergeRequest },
    }),
  )
  const [first, second] = choices
  return first
    ? Either.right(promptFor(first.request, second ? choices : [], 0))
    : Either.left(`${story.key} não tem MR para aprovar`)
}

const dispatching = (story: Story): Prompt => {
  const request: Request = { _tag: "Dispatch", story }
  const choices: ReadonlyArray<Choice> = [
    { id: 1, label: [span("um revisor")], request: { ...request, role: "revisao" } },
    { id: 2, label: [span("de novo o agente da US, se ele morreu")], request },
  ]
  return promptFor(request, story.status === "rev" ? choices : [], 0)
}

const aboutStory = (key: string, story: Story, snapshot: Snapshot): Opening => {
  if (key === "A") return approving(story)
  if (key === "D") return Either.right(dispatching(story))
  if (key === "R") return Either.right(promptFor({ _tag: "Redo", story }))
  if (key === "x") return Either.right(promptFor({ _tag: story.cancelled ? "Restore" : "Cancel", story }))
  const wave = openWaves(snapshot).find(({ id }) => id === story.waveId)
  return wave ? Either.right(promptFor({ _tag: "Message", wave })) : Either.left("a onda foi encerrada")
}

const storyOf = (snapshot: Snapshot, item: Item | undefined): Story | undefined =>
  item && openStories(snapshot).find(({ key }) => key === item.story)

const opening = (key: string, snapshot: Snapshot, item: Item | undefined): Opening => {
  if (key === "a")
    return item?.question ? Either.right(answering(item.question)) : Either.left("nenhuma pendência aberta aqui")
  const story = storyOf(snapshot, item)
  return story ? aboutStory(key, story, snapshot) : Either.left("escolha antes uma US")
}

export const isCommandKey = (key: string): boolean => ["a", "A", "D", "R", "x", "m"].includes(key)

export const sentAbout = ({ sent }: View, subject: string): Prompt | undefined =>
  sent?.find(({ request }) => subjectOf(request) === subject)

/** Opens the prompt of a command key. Whether the request is allowed is for its operation to say. */
export const commanding = (view: View, key: string, snapshot: Snapshot, item: Item | undefined): Transition =>
  Either.match(opening(key, snapshot, item), {
    onLeft: (why) => complain(view, why),
    onRight: (prompt) => {
      const subject = subjectOf(prompt.request)
      const underWay = sentAbout(view, subject)
      if (underWay) return complain(view, `ainda ${wordingOf(underWay.request).doing}`)
      const earlier = view.failed?.find(
        ({ request }) => request._tag === prompt.request._tag && subjectOf(request) === subject,
      )
      const failed = view.failed?.filter((each) => each !== earlier)
      return { view: { ...view, failed, prompt: { ...prompt, draft: earlier?.draft ?? prompt.draft } } }
    },
  })

/** The keys worth naming for an item, each with what it does. */
export const commandHints = (snapshot: Snapshot, item: Item): ReadonlyArray<string> => {
  const story = storyOf(snapshot, item)
  if (story?.cancelled) return ["x retoma"]
  const isMotors = story && motorStoryOf(snapshot.motor, story) !== undefined
  const hasNoAgent = story?.status === "wait" || (story?.status !== "done" && story?.pane?.agent === null)
  return [
    item.question && "a responde",
    isMotors ? "R refaz" : (hasNoAgent || story?.status === "rev") && "D despacha",
    story && approvable(story).length > 0 && "A aprova",
    story && "x cancela",
  ].filter((hint) => typeof hint === "string")
}
