import { age } from "../domain/age.ts"
import { motorStoryOf } from "../domain/attention/motor.ts"
import { type Delivery, linkedTo } from "../domain/deliveries/delivery.ts"
import { modelText } from "../domain/herdr/token-text.ts"
import type { MotorStory } from "../domain/motor/state.ts"
import { plural } from "../domain/text.ts"
import { openQuestions, type Story } from "../domain/waves/story.ts"
import type { Wave } from "../domain/waves/wave.ts"
import { costCell } from "./cost.ts"
import { agentMark, deliveryLine, dot, motorMarks, specLabels, staleMark, statusLine } from "./marks.ts"
import { type Canvas, type Fold, folds, type Row } from "./model.ts"
import { causeLabels, motorStatus } from "./motor.ts"
import { questionToAnswer } from "./questions.ts"
import { columnWidth, type Entry, shrunk, type Table, tableRows, tableWidth } from "./table.ts"
import { clip, joined, type Line, muted, span, widest } from "./text.ts"

type Name = "agent" | "ref" | "title" | "status" | "time" | "cost" | "deliveries"

export interface StoryCells {
  readonly story: Story
  readonly cells: Readonly<Record<Name, ReadonlyArray<Line>>>
  /** Under the title. They take what width it has, so that the table stands still while they change. */
  readonly notes: ReadonlyArray<Line>
  /** The motor's word stands in for its status. */
  readonly isMotors: boolean
  readonly fold: Fold | undefined
}

const isBlocked = ({ pane, cancelled }: Story): boolean => pane?.status === "blocked" && !cancelled

/** A story that is at work, or needs somebody, is never folded. */
const foldOf = (story: Story, work: MotorStory | undefined): Fold | undefined => {
  if (story.cancelled) return "done"
  const staysOut = isBlocked(story) || openQuestions(story).length > 0 || Boolean(work?.step ?? work?.nextCause)
  return staysOut ? undefined : folds.find((fold) => fold === story.status)
}

const aside = (text: string | null | false | undefined): Line => (text ? [muted(text, { italic: true })] : [])

const notesOf = (
  story: Story,
  work: MotorStory | undefined,
  deliveries: ReadonlyArray<Delivery>,
): ReadonlyArray<Line> =>
  [
    work?.step ? [muted(`↳ ${work.latestAction ?? "…"}`)] : [],
    aside(story.waitReason && `espera: ${story.waitReason}`),
    ...deliveries.map(({ label, precondition }) => aside(precondition && `${label} espera: ${precondition}`)),
    story.spec && story.spec.state !== "mesclada" ? [specLabels[story.spec.state]] : [],
  ].filter((line) => line.length > 0)

/** A ref is unique only in its project, so one from outside the wave's own says where it is from. */
const shortKey = (key: string, waveProject: string | undefined): string =>
  key.startsWith(`${waveProject}/`) ? key.replace(/^.*\//, "#") : key.replace("/", "#")

const cellsOf = (canvas: Canvas, wave: Wave, story: Story, waveProject: string | undefined): StoryCells => {
  const { snapshot, nameOf, now, coloured } = canvas
  const { key, title, tracker, status, cancelled, model } = story
  const work = motorStoryOf(snapshot.motor, story)
  const byMotor = motorStatus(snapshot.motor, wave, story)
  const deliveries = linkedTo(story, nameOf)
  const colour = (status === "done" && !work?.step) || cancelled ? "muted" : undefined
  const restingMark = story.paneId === null && (work || byMotor) ? motorMarks.resting : agentMark(story.pane)
  const parents = work?.stackedOn.map((parent) => shortKey(parent, waveProject)) ?? []
  const name =
    title === null ? aside("sem título") : [span(title, { colour, bold: isBlocked(story), struck: cancelled })]
  const cause = work?.step && work.cause !== "inicial" && work.cause
  const cells = {
    agent: [[(work?.step ? motorMarks.working : restingMark).glyph]],
    ref: [[span(shortKey(key, waveProject), { colour, link: tracker.url })]],
    title: [
      joined(dot, [
        name,
        aside(parents.length > 0 && `sobre ${parents.join(", ")}`),
        aside(status !== "done" && model && modelText(model)),
      ]),
    ],
    status: [byMotor ? [byMotor] : statusLine(story), ...(cause ? [[muted(causeLabels[cause])]] : [])],
    time: cancelled ? [] : [[muted(age(work?.stepSince ?? story.statusSince, now).replace("há ", ""))]],
    cost: [costCell(work)],
    deliveries: deliveries.map((delivery) => deliveryLine(delivery, coloured)),
  }
  const notes = cancelled ? [] : notesOf(story, work, deliveries)
  return { story, cells, notes, isMotors: byMotor !== undefined, fold: foldOf(story, work) }
}

/** Blocked stories come first. */
export const storyCells = (canvas: Canvas, wave: Wave, waveProject: string | undefined): ReadonlyArray<StoryCells> =>
  [...wave.stories.filter(isBlocked), ...wave.stories.filter((story) => !isBlocked(story))].map((story) =>
    cellsOf(canvas, wave, story, waveProject),
  )

/** The title's column is at least this wide, room allowing, if there is a note to show in it. */
const noteWidth = 60

/** And this wide in any case, for the count of folded stories. */
const foldWidth = 14

/** One set of widths for all the waves on a screen, so that their columns line up. */
export const storyTable = (all: ReadonlyArray<StoryCells>, width: number): Table<Name> => {
  const column = (name: Name, header: string, extra = 0): Table<Name>["columns"][number] => ({
    name,
    header,
    width: Math.max(header.length, all.reduce((most, { cells }) => Math.max(most, widest(cells[name])), 0) + extra),
  })
  const title = column("title", "título", all.some(({ story }) => story.tracker.error) ? staleMark.glyph.width : 0)
  const hasCosts = all.some(({ cells }) => widest(cells.cost) > 0)
  const columns = [
    column("agent", ""),
    column("ref", "US"),
    { ...title, width: Math.max(title.width, all.some(({ notes }) => notes.length > 0) ? noteWidth : foldWidth) },
    column("status", "status"),
    { ...column("time", "tempo", 1), trailing: true },
    { ...column("cost", hasCosts ? "US$" : "", hasCosts ? 1 : 0), trailing: true },
    column("deliveries", "MRs"),
  ]
  const ruled = shrunk({ columns, ruled: true }, width, [
    ["title", 24],
    ...(hasCosts
      ? ([
          ["deliveries", 12],
          ["title", 20],
          ["cost", 0],
        ] as const)
      : []),
    ["time", 0],
    ["title", 20],
    ["deliveries", 10],
    ["title", 14],
    ["deliveries", 5],
  ])
  if (tableWidth(ruled) <= width) return ruled
  return shrunk({ columns, ruled: false }, width, [
    ["title", 12],
    ["cost", 0],
    ["time", 0],
    ["deliveries", 5],
    ["deliveries", 0],
    ["status", 4],
    ["title", 4],
    ["ref", 5],
  ])
}

const storyEntry = (table: Table<Name>, { story, cells, notes, isMotors }: StoryCells): Entry<Name> => ({
  item: { key: story.key, paneId: story.paneId, story: story.key, question: questionToAnswer(openQuestions(story)) },
  height: Math.max(1 + notes.length, columnWidth(table, "deliveries") > 0 ? cells.deliveries.length : 0),
  alert: isBlocked(story),
  cells: () => {
    const stale = story.tracker.error ? [staleMark.glyph] : []
    const title = clip(cells.title.flat(), columnWidth(table, "title") - stale.length)
    // With no room for the round, the bare word says more than half of it would.
    const bare = columnWidth(table, "status") < widest(cells.status) && !story.cancelled && !isMotors
    const status = bare ? [statusLine({ ...story, round: null }).slice(0, 1)] : cells.status
    return { ...cells, title: [[...title, ...stale], ...notes], status }
  },
})

const foldEntry = ({ id }: Wave, fold: Fold, count: number): Entry<Name> => {
  const title = [aside(fold === "wait" ? `${count} em espera` : plural(count, "terminada"))]
  return {
    item: { key: `onda ${id} ${fold}`, paneId: null, story: null, question: undefined, fold },
    height: 1,
    cells: () => ({ agent: [[muted("▸")]], ref: [], title, status: [], time: [], cost: [], deliveries: [] }),
  }
}

export const storyRows = (
  table: Table<Name>,
  wave: Wave,
  stories: ReadonlyArray<StoryCells>,
  folded: ReadonlyArray<Fold>,
): ReadonlyArray<Row> =>
  tableRows(table, [
    ...stories.filter(({ fold }) => !(fold && folded.includes(fold))).map((each) => storyEntry(table, each)),
    ...folded.flatMap((fold) => {
      const { length } = stories.filter((each) => each.fold === fold)
      return length > 0 ? [foldEntry(wave, fold, length)] : []
    }),
  ])
