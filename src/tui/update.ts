import * as Either from "effect/Either"
import { parsePaneTarget } from "../domain/herdr/pane-link.ts"
import { commanding, isCommandKey, sentAbout } from "./commands.ts"
import { emptyDraft, textOf, typed } from "./draft.ts"
import type { Frame, Placed } from "./frame.ts"
import { type Input, keyOf } from "./input.ts"
import { folds, type Item, type ScreenState, type View } from "./model.ts"
import { isTyping, onPrompt, questionOnPage } from "./prompt.ts"
import { widthOf } from "./text.ts"
import { complain, type Transition } from "./transition.ts"

const wheelLines = 3

const aliases: Readonly<Record<string, string>> = {
  j: "down",
  k: "up",
  g: "home",
  G: "end",
  d: "right",
  " ": "pagedown",
}

/** Enter or a click: folded stories unfold, and a pane takes the focus. */
const entering = (view: View, { paneId, story, fold }: Item): Transition => {
  if (fold) return { view: { ...view, folded: view.folded?.filter((each) => each !== fold) } }
  if (paneId) return { view, action: { _tag: "Focus", paneId } }
  return complain(
    view,
    story ? `${story} não tem pane para focar; d mostra os detalhes` : "este item não tem pane para focar",
  )
}

const inSight = ({ items, height }: Frame, scroll: number): ReadonlyArray<Placed> =>
  items.filter(({ first, last }) => first >= scroll && last < scroll + height)

/** A selection that would be left behind comes along. */
const scrolled = (view: View, frame: Frame, by: number): Transition => {
  const scroll = Math.max(0, Math.min(frame.scroll + by, frame.maxScroll))
  if (view.prompt && questionOnPage(view)) return { view: { ...view, prompt: { ...view.prompt, scroll } } }
  if (view.overlay) return { view: { ...view, overlay: { ...view.overlay, scroll } } }
  const visible = inSight(frame, scroll)
  const stays = view.selected === undefined || visible.some(({ item }) => item.key === view.selected)
  return { view: { ...view, scroll, selected: stays ? view.selected : visible.at(by > 0 ? 0 : -1)?.item.key } }
}

/** Landing on the first item of a table brings its headings into view, and the last its closing rule. */
const selecting = (view: View, frame: Frame, index: number): Transition => {
  const at = Math.max(0, Math.min(index, frame.items.length - 1))
  const placed = frame.items[at]
  if (placed === undefined) return { view }
  const top = (frame.items[at - 1]?.last ?? -1) + 1
  const bottom = at === frame.items.length - 1 ? frame.maxScroll : placed.last + 2 - frame.height
  return { view: { ...view, selected: placed.item.key, scroll: Math.min(top, Math.max(frame.scroll, bottom)) } }
}

const onBoard = (view: View, frame: Frame, key: string): Transition => {
  const { items, height } = frame
  const index = items.findIndex(({ item }) => item.key === view.selected)
  const item = items[index]?.item
  const firstInSight = Math.max(
    0,
    items.findIndex(({ first }) => first >= frame.scroll),
  )
  const page = Math.max(1, inSight(frame, frame.scroll).length)
  const moved = (by: number): Transition =>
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
      return item ? entering(view, item) : moved(0)
    case "right": {
      const { key: selected, story } = item ?? items[firstInSight]?.item ?? {}
      return story ? { view: { ...view, selected, overlay: { _tag: "Detail", story, scroll: 0 } } } : { view }
    }
    case "z":
      return { view: { ...view, folded: view.folded?.length === folds.length ? [] : folds } }
    case "/":
      return { view: { ...view, filter: { draft: view.filter?.draft ?? emptyDraft, isEditing: true } } }
    case "escape":
      return view.filter
        ? { view: { ...view, filter: undefined } }
        : { view: { ...view, selected: undefined }, action: { _tag: "Dismiss" } }
    default:
      return { view }
  }
}

const firstUnanswered = (view: View, { items }: Frame): Item | undefined =>
  items.find(({ item: { question } }) => question?.state === "aberta" && !sentAbout(view, question.key))?.item

const onOverlay = (view: View, frame: Frame, key: string): Transition => {
  const { height, maxScroll } = frame
  const distances = new Map(
    Object.entries({ up: -1, down: 1, pageup: -height, pagedown: height, home: -maxScroll, end: maxScroll }),
  )
  const distance = distances.get(key)
  if (distance !== undefined) return scrolled(view, frame, distance)
  if (["escape", "left", "backspace"].includes(key)) return { view: { ...view, overlay: undefined } }
  return key === "enter" && frame.current ? entering(view, frame.current) : { view }
}

const onKey = (screenState: ScreenState, frame: Frame, pressed: string): Transition => {
  const { view, facts } = screenState
  if (pressed === "q") return { view, action: { _tag: "Quit" } }
  if (pressed === "r") return { view, action: { _tag: "Reload" } }
  if (pressed === "?")
    return { view: { ...view, overlay: view.overlay?._tag === "Help" ? undefined : { _tag: "Help", scroll: 0 } } }
  if (facts && isCommandKey(pressed))
    return commanding(
      view,
      pressed,
      facts.snapshot,
      frame.current ?? (pressed === "a" ? firstUnanswered(view, frame) : undefined),
    )
  const key = aliases[pressed] ?? pressed
  return view.overlay ? onOverlay(view, frame, key) : onBoard(view, frame, key)
}

/** In the popup Herdr runs no link handler, so a pane's link is followed here too. */
const onClick = (view: View, frame: Frame, column: number, row: number): Transition => {
  if (row >= frame.height) return { view }
  const line = frame.lines[row] ?? []
  const link = line.find((_, index) => widthOf(line.slice(0, index + 1)) > column)?.style.link
  const paneId = link ? Either.getOrUndefined(parsePaneTarget(link)) : undefined
  const item = frame.items.find(({ first, last }) => first <= frame.scroll + row && frame.scroll + row <= last)?.item
  if (item) return entering({ ...view, selected: item.key }, item)
  return paneId ? { view, action: { _tag: "Focus", paneId } } : { view }
}

/** The board follows each letter. Enter and the arrows keep the filter, and Esc drops it. */
const whileFiltering = (view: View, { draft }: NonNullable<View["filter"]>, input: Input): Transition => {
  const key = input._tag === "Key" ? input.name : undefined
  if (key === "escape") return { view: { ...view, filter: undefined } }
  if (key === "enter" || key === "down" || key === "up")
    return { view: { ...view, filter: textOf(draft) === "" ? undefined : { draft, isEditing: false } } }
  return { view: { ...view, scroll: 0, filter: { draft: typed(draft, input), isEditing: true } } }
}

/**
 * A command line sent to the pane by mistake must not be obeyed letter by letter: `a` and Enter answer a question.
 * What follows a slash only filters.
 */
export const keystrokes = (view: View, input: Input): ReadonlyArray<Input> => {
  if (input._tag !== "Text" || isTyping(view)) return [input]
  const texts = (pieces: ReadonlyArray<string>): ReadonlyArray<Input> => pieces.map((text) => ({ _tag: "Text", text }))
  if (input.text.startsWith("/") && !view.prompt && !view.overlay) return texts(["/", input.text.slice(1)])
  return new Set(input.text).size <= 3 ? texts(Array.from(input.text)) : [input]
}

/** What one input does, given the frame that the person was looking at. Any key puts a notice away. */
export const update = (screenState: ScreenState, frame: Frame, input: Input): Transition => {
  const isBoard = !screenState.view.overlay && !questionOnPage(screenState.view)
  const view = { ...screenState.view, notice: undefined, scroll: isBoard ? frame.scroll : screenState.view.scroll }
  const key = keyOf(input)
  if (key === "ctrl+c") return { view, action: { _tag: "Quit" } }
  if (input._tag === "Wheel") return scrolled(view, frame, input.direction * Math.min(wheelLines, frame.height))
  if (view.prompt) {
    const page = key === "pageup" ? -1 : Number(key === "pagedown")
    return page === 0 ? onPrompt(view, view.prompt, input) : scrolled(view, frame, page * frame.height)
  }
  if (view.filter?.isEditing) return whileFiltering(view, view.filter, input)
  if (input._tag === "Click") return onClick(view, frame, input.column, input.row)
  return key === undefined ? { view } : onKey({ ...screenState, view }, frame, key)
}
