import * as Either from "effect/Either"
import { parsePaneTarget } from "../domain/herdr/pane-link.ts"
import type { Question } from "../domain/questions/question.ts"
import { openStories } from "../domain/snapshot.ts"
import { edited, emptyDraft, inserted, textOf } from "./draft.ts"
import type { Frame, Placed } from "./frame.ts"
import type { Input } from "./input.ts"
import type { Item, Scene, View } from "./model.ts"
import { widthOf } from "./text.ts"

export type Action =
  | { readonly _tag: "Quit" }
  /** Esc with nothing left to close. */
  | { readonly _tag: "Dismiss" }
  | { readonly _tag: "Reload" }
  | { readonly _tag: "Focus"; readonly paneId: string }
  | { readonly _tag: "Answer"; readonly question: Question; readonly text: string }

export interface Step {
  readonly view: View
  readonly action?: Action
}

const wheelLines = 3

const aliases: Readonly<Record<string, string>> = {
  j: "down",
  k: "up",
  g: "home",
  G: "end",
  d: "right",
  " ": "pagedown",
}

const complain = (view: View, text: string): Step => ({ view: { ...view, notice: { kind: "error", text } } })

const focusing = (view: View, { paneId, question, story }: Item): Step =>
  paneId
    ? { view, action: { _tag: "Focus", paneId } }
    : complain(view, `${story ?? question?.id ?? "este item"} não tem pane para focar`)

const answering = (view: View, question: Question | undefined): Step =>
  question
    ? { view: { ...view, answer: { question, draft: emptyDraft } } }
    : complain(view, "nenhuma pendência aberta aqui")

const whileAnswering = (view: View, { question, draft }: NonNullable<View["answer"]>, input: Input): Step => {
  if (input._tag === "Text" || input._tag === "Paste")
    return { view: { ...view, answer: { question, draft: inserted(draft, input.text) } } }
  if (input._tag !== "Key") return { view }
  if (input.name === "escape") return { view: { ...view, answer: undefined } }
  if (input.name !== "enter") return { view: { ...view, answer: { question, draft: edited(draft, input.name) } } }
  const text = textOf(draft).trim()
  return text === ""
    ? complain(view, "escreva a resposta, ou cancele com Esc")
    : { view, action: { _tag: "Answer", question, text } }
}

const inSight = ({ items, height }: Frame, scroll: number): ReadonlyArray<Placed> =>
  items.filter(({ first, last }) => first >= scroll && last < scroll + height)

/** A selection that would be left behind comes along. */
const scrolled = (view: View, frame: Frame, by: number): Step => {
  const scroll = Math.max(0, Math.min(frame.scroll + by, frame.maxScroll))
  if (view.overlay) return { view: { ...view, overlay: { ...view.overlay, scroll } } }
  const visible = inSight(frame, scroll)
  const stays = view.selected === undefined || visible.some(({ item }) => item.key === view.selected)
  return { view: { ...view, scroll, selected: stays ? view.selected : visible.at(by > 0 ? 0 : -1)?.item.key } }
}

/** Landing on the first item of a table brings its headings into view, and the last its closing rule. */
const selecting = (view: View, frame: Frame, index: number): Step => {
  const at = Math.max(0, Math.min(index, frame.items.length - 1))
  const placed = frame.items[at]
  if (placed === undefined) return { view }
  const top = (frame.items[at - 1]?.last ?? -1) + 1
  const bottom = at === frame.items.length - 1 ? frame.maxScroll : placed.last + 2 - frame.height
  return { view: { ...view, selected: placed.item.key, scroll: Math.min(top, Math.max(frame.scroll, bottom)) } }
}

const onBoard = (view: View, frame: Frame, key: string): Step => {
  const { items, height } = frame
  const index = items.findIndex(({ item }) => item.key === view.selected)
  const item = items[index]?.item
  const firstInSight = Math.max(
    0,
    items.findIndex(({ first }) => first >= frame.scroll),
  )
  const page = Math.max(1, inSight(frame, frame.scroll).length)
  const moved = (by: number): Step =>
    items.length === 0
      ? scrolled(view, frame, Math.sign(by) * height)
      : selecting(view, frame, item ? index + by : firstInSight)
  switch (key) {
    case "up":
      return moved(-1)
    case "down":
      return moved(1)
    case "pageup":
      return item ? moved(-page) : scrolled(view, frame, -height)
    case "pagedown":
      return item ? moved(page) : scrolled(view, frame, height)
    case "home":
      return selecting(view, frame, 0)
    case "end":
      return selecting(view, frame, items.length)
    case "enter":
      return item ? focusing(view, item) : moved(0)
    case "right": {
      const { key: selected, story } = item ?? items[firstInSight]?.item ?? {}
      return story ? { view: { ...view, selected, overlay: { _tag: "Detail", story, scroll: 0 } } } : { view }
    }
    case "a":
      return answering(view, item ? item.question : items.find((each) => each.item.question)?.item.question)
    case "escape":
      return { view: { ...view, selected: undefined }, action: { _tag: "Dismiss" } }
    default:
      return { view }
  }
}

const onOverlay = ({ view, facts }: Scene, frame: Frame, key: string): Step => {
  const { height, maxScroll } = frame
  const distances = new Map(
    Object.entries({ up: -1, down: 1, pageup: -height, pagedown: height, home: -maxScroll, end: maxScroll }),
  )
  const distance = distances.get(key)
  if (distance !== undefined) return scrolled(view, frame, distance)
  if (["escape", "left", "backspace"].includes(key)) return { view: { ...view, overlay: undefined } }
  if (view.overlay?._tag !== "Detail" || facts === undefined) return { view }

  const { story } = view.overlay
  const paneId = openStories(facts.snapshot).find((each) => each.key === story)?.paneId ?? null
  const questions = facts.snapshot.openQuestions.filter((question) => question.story === story)
  // The question from which the details were opened, if there was one.
  const question = questions.find(({ number }) => view.selected?.endsWith(`#P${number}`)) ?? questions[0]
  if (key === "a") return answering(view, question)
  return key === "enter" ? focusing(view, { key: story, story, paneId, question }) : { view }
}

const onKey = (scene: Scene, frame: Frame, typed: string): Step => {
  const { view } = scene
  if (typed === "q") return { view, action: { _tag: "Quit" } }
  if (typed === "r") return { view, action: { _tag: "Reload" } }
  if (typed === "?")
    return { view: { ...view, overlay: view.overlay?._tag === "Help" ? undefined : { _tag: "Help", scroll: 0 } } }
  const key = aliases[typed] ?? typed
  return view.overlay ? onOverlay(scene, frame, key) : onBoard(view, frame, key)
}

/** In the popup Herdr runs no link handler, so a pane's link is followed here too. */
const onClick = (view: View, frame: Frame, column: number, row: number): Step => {
  if (row >= frame.height) return { view }
  const line = frame.lines[row] ?? []
  const link = line.find((_, index) => widthOf(line.slice(0, index + 1)) > column)?.style.link
  const paneId = link ? Either.getOrUndefined(parsePaneTarget(link)) : undefined
  const item = frame.items.find(({ first, last }) => first <= frame.scroll + row && frame.scroll + row <= last)?.item
  if (item) return focusing({ ...view, selected: item.key }, item)
  return paneId ? { view, action: { _tag: "Focus", paneId } } : { view }
}

/** A command line sent to the pane by mistake must not be obeyed letter by letter: `a` and Enter answer a question. */
export const keystrokes = (view: View, input: Input): ReadonlyArray<Input> =>
  input._tag === "Text" && !view.answer && new Set(input.text).size <= 3
    ? Array.from(input.text, (text) => ({ _tag: "Text", text }))
    : [input]

/** What one input does, given the frame that the person was looking at. Any key puts a notice away. */
export const update = (scene: Scene, frame: Frame, input: Input): Step => {
  const view = { ...scene.view, notice: undefined, scroll: scene.view.overlay ? scene.view.scroll : frame.scroll }
  if (input._tag === "Key" && input.name === "ctrl+c") return { view, action: { _tag: "Quit" } }
  if (view.answer) return whileAnswering(view, view.answer, input)
  switch (input._tag) {
    case "Key":
      return onKey({ ...scene, view }, frame, input.name)
    case "Text":
      return input.text.length === 1 ? onKey({ ...scene, view }, frame, input.text) : { view }
    case "Wheel":
      return scrolled(view, frame, input.direction * Math.min(wheelLines, frame.height))
    case "Click":
      return onClick(view, frame, input.column, input.row)
    default:
      return { view }
  }
}
