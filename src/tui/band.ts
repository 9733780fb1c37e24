import { paneLink } from "../domain/herdr/pane-link.ts"
import type { CoordinatorView, Snapshot } from "../domain/snapshot.ts"
import { isReadyToClose } from "../domain/waves/closing.ts"
import { openQuestions } from "../domain/waves/story.ts"
import { activeStories, limitLabel, type Wave } from "../domain/waves/wave.ts"
import { costLine } from "./cost.ts"
import { agentMarks } from "./marks.ts"
import { type Canvas, type Row, still } from "./model.ts"
import { firstFitting, gap, joined, type Line, muted, over, span, spread, widthOf } from "./text.ts"
import { type Colour, tints, toneColour, wash } from "./theme.ts"

/** A full-width line on a wash of `colour`, with a solid edge of it. */
export const bandLine = (colour: Colour, width: number, left: Line, right: Line = []): Row =>
  still(over({ fill: wash(colour) }, [span("▎", { colour }), ...spread(left, right, width - 2), gap(1)]))

export const projectColour = ({ projects }: Snapshot, name: string | undefined): Colour =>
  toneColour(projects.find(({ project }) => project === name)?.tone)

/** The first is the wave's own: the coordinator's default if any story is in it. */
export const projectsOf = ({ defaultProject }: CoordinatorView, { stories }: Wave): ReadonlyArray<string> => {
  const projects = [...new Set(stories.map(({ project }) => project))]
  return [...projects.filter((each) => each === defaultProject), ...projects.filter((each) => each !== defaultProject)]
}

export const coordinatorName = ({ name, paneId, pane }: CoordinatorView): Line => [
  span(name, { bold: true, link: paneId && paneLink(paneId) }),
  ...(pane?.status === "blocked" ? [gap(1), agentMarks.blocked.glyph] : []),
]

export const questionCount = (count: number): Line =>
  count > 0 ? [span(`${count} pend`, { colour: "orange", bold: true })] : []

const longestBar = 10

/** Neither end of the bar is reached by rounding. */
const progressBar = (done: number, total: number, colour: Colour): Line => {
  const length = Math.min(total, longestBar)
  const filled = done === 0 ? 0 : Math.max(1, Math.floor((done * length) / total))
  return [span("▰".repeat(filled), { colour }), muted("▱".repeat(length - filled))]
}

export const waveBand = ({ snapshot, width }: Canvas, coordinator: CoordinatorView, wave: Wave): ReadonlyArray<Row> => {
  const projects = projectsOf(coordinator, wave)
  const colour = projectColour(snapshot, projects[0])
  const stories = activeStories(wave)
  const done = stories.filter(({ status }) => status === "done").length

  const name = coordinatorName(coordinator)
  const named = projects.join(", ")
  const withProjects = named === "" || named === coordinator.name ? name : [...name, muted(` · ${named}`)]
  const count = [span(`${done}/${stories.length}`)]
  const progress = [...count, gap(1), ...progressBar(done, stories.length, colour)]
  const limit = [muted(limitLabel[wave.limit])]
  const outcome = isReadyToClose(wave)
    ? [span(" concluída ", { bold: true, fill: "green", colour: tints.stripe })]
    : questionCount(stories.flatMap(openQuestions).length)
  const summary = firstFitting(
    width - 3 - Math.min(widthOf(name), Math.floor(width / 3)),
    [[limit, progress, outcome], [progress, outcome], [count, outcome], [outcome]].map((parts) =>
      joined(gap(2), parts),
    ),
  )
  const room = width - 3 - widthOf(summary)
  const who = room - widthOf(name) < 8 ? firstFitting(room, [withProjects, name]) : withProjects
  const title = [span(wave.title, { bold: true, colour })]
  const id = [muted(`onda ${wave.id}`)]
  const cost = costLine(snapshot.motor.waves.find(({ waveId }) => waveId === wave.id))
  // A long title gives way to the cost, but not to the wave's number.
  const titleWidth = cost.length > 0 ? Math.min(widthOf(title), Math.floor(width / 2)) : widthOf(title)
  return [
    bandLine(colour, width, who, summary),
    bandLine(colour, width, title, firstFitting(width - 4 - titleWidth, [joined(gap(2), [cost, id]), cost, []])),
  ]
}
