import type { Snapshot } from "../domain/snapshot.ts"
import { SourceName } from "../domain/sources/observation.ts"
import { age } from "../domain/time.ts"
import { draftLine } from "./draft.ts"
import { agentMarks, explained, kindLabel } from "./marks.ts"
import type { Scene, View } from "./model.ts"
import { firstFitting, gap, joined, type Line, muted, over, sized, span, spread, widthOf, wrapWithin } from "./text.ts"
import { type Ink, tints, wash } from "./theme.ts"

const dot = muted(" · ")

/** From the fullest wording to the shortest, which names only the sources that are failing. */
const sourceChoices = ({ sources, conditions }: Snapshot, now: number): ReadonlyArray<Line> => {
  // Only a suspension is the source's own error; an outage or a missing tool is its observer's condition.
  const troubleOf = (name: SourceName): string | undefined => {
    const reason = conditions.find(({ controller }) => controller === name)?.reason
    return sources[name].error?.code ?? (reason === "ferramenta_ausente" ? "binario_ausente" : reason)
  }
  const all = SourceName.literals.map((name) => ({ name, updatedAt: sources[name].updatedAt, error: troubleOf(name) }))
  const failing = all.filter(({ error }) => error)
  const describe = (among: typeof all, { withAge, withCode }: { withAge: boolean; withCode: boolean }): Line =>
    joined(
      dot,
      among.map(({ name, updatedAt, error }) => [
        muted(withAge ? `${name} ${updatedAt ? age(updatedAt, now) : "–"}` : name),
        ...(error ? [span(withCode ? ` ✗ ${error}` : " ✗", { ink: "red" })] : []),
      ]),
    )
  return [
    describe(all, { withAge: true, withCode: true }),
    describe(failing, { withAge: true, withCode: true }),
    describe(failing, { withAge: false, withCode: true }),
    describe(failing, { withAge: false, withCode: false }),
  ]
}

/** Each is a key, a space and what it does. */
const hints = (...entries: ReadonlyArray<string>): Line =>
  joined(
    dot,
    entries.map((entry) => [span(entry.split(" ")[0] ?? "", { bold: true }), muted(entry.replace(/^\S+/, ""))]),
  )

const hintChoices = ({ overlay }: View): ReadonlyArray<Line> => {
  if (overlay?._tag === "Help") return [hints("↑↓ rola", "Esc volta"), hints("Esc")]
  if (overlay) return [hints("↑↓ rola", "Enter foca", "a responde", "Esc volta"), hints("Esc volta"), hints("Esc")]
  return [
    hints("↑↓ escolhe", "Enter foca", "d detalhes", "a responde", "r relê", "? ajuda", "q sai"),
    hints("Enter foca", "d detalhes", "a responde", "? ajuda", "q sai"),
    hints("Enter foca", "d detalhes", "? ajuda", "q sai"),
    hints("? ajuda", "q sai"),
    hints("? ajuda"),
    hints("?"),
  ]
}

const legendChoices: ReadonlyArray<Line> = [7, 6, 5, 4, 3, 2, 0].map((count) =>
  joined(gap(2), Object.values(agentMarks).slice(0, count).map(explained)),
)

export const legendLine = (width: number): Line => [gap(1), ...firstFitting(width - 2, legendChoices)]

/** How many lines of the page are out of sight. */
export interface Hidden {
  readonly above: number
  readonly below: number
}

export const statusBar = ({ facts, view, size, now }: Scene, { above, below }: Hidden, withLegend: boolean): Line => {
  const width = size.columns - 2
  const more = [above > 0 && `▲${above}`, below > 0 && `▼${below}`].flatMap((text) =>
    text ? [[span(text, { ink: "blue" })]] : [],
  )
  const keys = (size.rows === undefined ? [[]] : hintChoices(view)).map((choice) =>
    joined(gap(2), [joined(gap(1), more), choice]),
  )
  const sources = firstFitting(width - widthOf(keys.at(-1) ?? []) - 1, facts ? sourceChoices(facts.snapshot, now) : [])
  const right = firstFitting(width - widthOf(sources) - 2, keys)
  const legend = !withLegend ? [] : firstFitting(width - widthOf(sources) - widthOf(right) - 6, legendChoices)
  return over({ fill: tints.bar }, [gap(1), ...spread(joined(gap(3), [sources, legend]), right, width), gap(1)])
}

const banner = (ink: Ink, width: number, line: Line): Line =>
  over({ fill: wash(ink), ink }, sized([gap(1), ...line], width))

const daemonChoices: ReadonlyArray<Line> = [
  [span("⚠ o daemon está parado, e as fontes não se atualizam: "), span("orq daemon --detach", { bold: true })],
  [span("⚠ daemon parado: "), span("orq daemon --detach", { bold: true })],
  [span("⚠ daemon parado")],
]

const answerLines = (
  { question, draft }: NonNullable<View["answer"]>,
  width: number,
  rows: number,
): ReadonlyArray<Line> => {
  const keys = firstFitting(width - 24, [hints("Enter responde", "Esc cancela"), hints("Enter", "Esc"), []])
  const heading = spread([span(question.id, { bold: true }), dot, kindLabel(question.kind)], keys, width - 2)
  const text = wrapWithin(question.text, width - 2, Math.max(1, Math.min(6, Math.floor(rows / 4))))
  return [
    ...[heading, ...text].map((line) =>
      over({ fill: wash("blue") }, sized([span("▎", { ink: "blue" }), ...line], width)),
    ),
    over({ fill: tints.bar }, sized([span(" › ", { ink: "blue", bold: true }), ...draftLine(draft, width - 4)], width)),
  ]
}

/** What stands between the page and the status bar, or in the bar's place while an answer is being typed. */
export const footerLines = ({ facts, view: { notice, answer }, size }: Scene): ReadonlyArray<Line> => {
  const { columns, rows = Number.POSITIVE_INFINITY } = size
  const said = notice
    ? wrapWithin(notice.text, columns - 2, rows < 12 ? 1 : 2).map((line) =>
        banner(notice.kind === "error" ? "red" : "green", columns, line),
      )
    : []
  if (answer) return [...said, ...answerLines(answer, columns, rows)]
  return !notice && facts?.daemonRunning === false
    ? [banner("yellow", columns, firstFitting(columns - 2, daemonChoices))]
    : said
}
