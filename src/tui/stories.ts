import { linkedTo } from "../domain/deliveries/delivery.ts"
import { type MergeRequestNamer, mergeRequestNamer } from "../domain/deliveries/merge-request-names.ts"
import { modelText } from "../domain/herdr/token-text.ts"
import { age } from "../domain/time.ts"
import { openQuestions, type Story } from "../domain/waves/story.ts"
import { agentMark, deliveryLine, staleMark, statusLine } from "./marks.ts"
import type { Canvas, Row } from "./model.ts"
import { columnWidth, shrunk, type Table, tableRows, tableWidth } from "./table.ts"
import { clip, type Line, muted, span, widest } from "./text.ts"

type Name = "agent" | "ref" | "title" | "status" | "time" | "deliveries"

export interface StoryCells {
  readonly story: Story
  readonly cells: Readonly<Record<Name, ReadonlyArray<Line>>>
}

const isBlocked = ({ pane, cancelled }: Story): boolean => pane?.status === "blocked" && !cancelled

/** They follow the title, and so are the first to be cut. */
const notesOf = (story: Story): ReadonlyArray<string> =>
  [
    story.waitReason,
    ...linkedTo(story).map(({ precondition }) => precondition),
    story.status !== "done" && story.model && modelText(story.model),
  ].filter((note) => typeof note === "string")

/** A ref is unique only in its project, so one from outside the wave's own says where it is from. */
const cellsOf = (
  { now, colour }: Canvas,
  story: Story,
  waveProject: string | undefined,
  labelOf: MergeRequestNamer,
): StoryCells["cells"] => {
  const { project, ref, title, tracker, status, cancelled } = story
  const ink = status === "done" || cancelled ? "muted" : undefined
  return {
    agent: [[agentMark(story.pane).glyph]],
    ref: [[span(`${project === waveProject ? "" : project}#${ref}`, { ink, link: tracker.url })]],
    title: [
      [
        title === null
          ? muted("sem título", { italic: true })
          : span(title, { ink, bold: isBlocked(story), struck: cancelled }),
        ...notesOf(story).map((note) => muted(` · ${note}`, { italic: true })),
      ],
    ],
    status: [statusLine(story)],
    time: cancelled ? [] : [[muted(age(story.statusSince, now).replace("há ", ""))]],
    deliveries: linkedTo(story, labelOf).map((delivery) => deliveryLine(delivery, colour)),
  }
}

/** Blocked stories come first. */
export const storyCells = (
  canvas: Canvas,
  stories: ReadonlyArray<Story>,
  waveProject: string | undefined,
): ReadonlyArray<StoryCells> => {
  const labelOf = mergeRequestNamer(stories.flatMap(({ mergeRequests }) => mergeRequests))
  return [...stories.filter(isBlocked), ...stories.filter((story) => !isBlocked(story))].map((story) => ({
    story,
    cells: cellsOf(canvas, story, waveProject, labelOf),
  }))
}

/** One set of widths for all the waves on a screen, so that their columns line up. */
export const storyTable = (all: ReadonlyArray<StoryCells>, width: number): Table<Name> => {
  const column = (name: Name, header: string, extra = 0): Table<Name>["columns"][number] => ({
    name,
    header,
    width: Math.max(header.length, all.reduce((most, { cells }) => Math.max(most, widest(cells[name])), 0) + extra),
  })
  const columns = [
    column("agent", ""),
    column("ref", "US"),
    column("title", "título", all.some(({ story }) => story.tracker.error) ? staleMark.glyph.width : 0),
    column("status", "status"),
    { ...column("time", "tempo", 1), trailing: true },
    column("deliveries", "MRs"),
  ]
  const ruled = shrunk({ columns, ruled: true }, width, [
    ["title", 24],
    ["time", 0],
    ["title", 20],
    ["deliveries", 10],
    ["title", 14],
    ["deliveries", 5],
  ])
  if (tableWidth(ruled) <= width) return ruled
  return shrunk({ columns, ruled: false }, width, [
    ["title", 12],
    ["time", 0],
    ["deliveries", 5],
    ["deliveries", 0],
    ["status", 4],
    ["title", 4],
    ["ref", 5],
  ])
}

export const storyRows = (table: Table<Name>, stories: ReadonlyArray<StoryCells>): ReadonlyArray<Row> =>
  tableRows(
    table,
    stories.map(({ story, cells }) => ({
      item: { key: story.key, paneId: story.paneId, story: story.key, question: openQuestions(story)[0] },
      height: columnWidth(table, "deliveries") > 0 ? Math.max(1, cells.deliveries.length) : 1,
      alert: isBlocked(story),
      cells: () => {
        const stale = story.tracker.error ? [staleMark.glyph] : []
        const title = clip(cells.title.flat(), columnWidth(table, "title") - stale.length)
        // With no room for the round, the bare word says more than half of it would.
        const bare = columnWidth(table, "status") < widest(cells.status) && !story.cancelled
        const status = bare ? [statusLine({ ...story, round: null }).slice(0, 1)] : cells.status
        return { ...cells, title: [[...title, ...stale]], status }
      },
    })),
  )
