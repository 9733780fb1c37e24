import { questionUrl } from "../domain/questions/question.ts"
import { commandHints } from "./commands.ts"
import { agentMarks, explained, hints, motorMarks } from "./marks.ts"
import type { Item, ScreenState } from "./model.ts"
import { questionOnPage } from "./prompt.ts"
import { inputLine, promptLines } from "./prompt-lines.ts"
import { wordingOf } from "./request.ts"
import { sourceChoices } from "./sources.ts"
import { firstFitting, gap, joined, type Line, muted, over, sized, span, spread, widthOf, wrapWithin } from "./text.ts"
import { type Colour, tints, wash } from "./theme.ts"

const hintChoices = ({ view: { overlay }, facts }: ScreenState, item: Item | undefined): ReadonlyArray<Line> => {
  if (overlay?._tag === "Help") return [hints("↑↓ rola", "Esc volta"), hints("Esc")]
  const commands = facts && item ? commandHints(facts.snapshot, item) : []
  const enter = item?.fold ? ["Enter mostra"] : item?.paneId ? ["Enter foca"] : []
  if (overlay)
    return [
      hints("↑↓ rola", ...enter, ...commands, "Esc volta"),
      hints(...commands, "Esc volta"),
      hints("Esc volta"),
      hints("Esc"),
    ]
  const most = item ? [...enter, ...commands, "d detalhes"] : ["↑↓ escolhe", "a responde", "d detalhes"]
  const all = [...most, "/ filtra", "z recolhe"]
  return [
    ...all.map((_, dropped) => hints(...all.slice(0, all.length - dropped), "? ajuda", "q sai")),
    hints("? ajuda", "q sai"),
    hints("? ajuda"),
    hints("?"),
  ]
}

const legendChoices = ({ facts }: ScreenState): ReadonlyArray<Line> => {
  const marks = [...(facts?.snapshot.motor.run ? Object.values(motorMarks) : []), ...Object.values(agentMarks)]
  return [9, 8, 7, 6, 5, 4, 3, 2, 0].map((count) => joined(gap(2), marks.slice(0, count).map(explained)))
}

export const legendLine = (screenState: ScreenState): Line => [
  gap(1),
  ...firstFitting(screenState.size.columns - 2, legendChoices(screenState)),
]

/** How many lines of the page are out of sight. */
export interface Hidden {
  readonly above: number
  readonly below: number
}

const moreLine = ({ above, below }: Hidden): Line =>
  joined(
    gap(1),
    [above > 0 && `▲${above}`, below > 0 && `▼${below}`].flatMap((text) =>
      text ? [[span(text, { colour: "blue" })]] : [],
    ),
  )

/** For a page under a prompt, whose arrows are taken. */
export const scrollHint = (hidden: Hidden, width: number): Line =>
  spread([], [...moreLine(hidden), gap(2), ...hints("PgUp/PgDn rola"), gap(1)], width)

/** `item` is what the keys would act on. With one, they count for more than the ages of healthy sources. */
export const statusBar = (
  screenState: ScreenState,
  item: Item | undefined,
  hidden: Hidden,
  withLegend: boolean,
): Line => {
  const { facts, size, now } = screenState
  const width = size.columns - 2
  const keys = (size.rows === undefined ? [[]] : hintChoices(screenState, item)).map((choice) =>
    joined(gap(2), [moreLine(hidden), choice]),
  )
  const wordings = facts ? sourceChoices(facts, now) : []
  const [fullest = []] = wordings
  const isCrowded = item !== undefined && widthOf(fullest) + widthOf(keys[2] ?? []) + 2 > width
  const sources = firstFitting(width - widthOf(keys.at(-1) ?? []) - 1, wordings.slice(isCrowded ? 1 : 0))
  const right = firstFitting(width - widthOf(sources) - 2, keys)
  const legend = !withLegend
    ? []
    : firstFitting(width - widthOf(sources) - widthOf(right) - 6, legendChoices(screenState))
  return over({ fill: tints.bar }, [gap(1), ...spread(joined(gap(3), [sources, legend]), right, width), gap(1)])
}

const banner = (colour: Colour, width: number, line: Line): Line =>
  over({ fill: wash(colour), colour }, sized([gap(1), ...line], width))

const daemonChoices: ReadonlyArray<Line> = [
  [span("⚠ o daemon está parado, e as fontes não se atualizam: "), span("orq daemon --detach", { bold: true })],
  [span("⚠ daemon parado: "), span("orq daemon --detach", { bold: true })],
  [span("⚠ daemon parado")],
]

/** A prompt or the filter's input takes the status bar's place. */
export const hasStatusBar = ({ view }: ScreenState): boolean => !view.prompt && !view.filter?.isEditing

const busyLines = ({ view: { sent = [], isLeaving }, size }: ScreenState): ReadonlyArray<Line> => {
  const doing = sent.map(({ request }) => wordingOf(request).doing).join(", ")
  const line = [span(`◐ ${doing}…`), muted(isLeaving ? " sai ao terminar; q de novo interrompe" : "")]
  return sent.length > 0 ? [banner("blue", size.columns, line)] : []
}

const pageLines = ({ facts, size }: ScreenState, item: Item | undefined): ReadonlyArray<Line> => {
  const url = facts?.webUrl && item?.question && questionUrl(facts.webUrl, item.question)
  return url ? [banner("cyan", size.columns, [span(url, { link: url })])] : []
}

/** What stands between the page and the status bar, or in the bar's place. */
export const footerLines = (screenState: ScreenState, item: Item | undefined): ReadonlyArray<Line> => {
  const { facts, view, size } = screenState
  const { notice, prompt, filter } = view
  const { columns, rows = Number.POSITIVE_INFINITY } = size
  const said = notice
    ? wrapWithin(notice.text, columns - 2, Math.max(1, Math.min(4, Math.floor(rows / 6)))).map((line) =>
        banner(notice.kind === "error" ? "red" : "green", columns, line),
      )
    : []
  const news = [...said, ...busyLines(screenState)]
  if (prompt) return [...news, ...promptLines(prompt, questionOnPage(view) !== undefined, columns, rows)]
  if (filter?.isEditing)
    return [...news, inputLine("/", filter.draft, [muted("filtra; Enter mantém, Esc limpa")], columns)]
  if (news.length > 0) return news
  return [
    ...(rows < 12 ? [] : pageLines(screenState, item)),
    ...(facts?.daemonRunning === false ? [banner("yellow", columns, firstFitting(columns - 2, daemonChoices))] : []),
  ]
}
