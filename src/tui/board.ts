import type { CoordinatorView } from "../domain/snapshot.ts"
import { shellWord } from "../domain/text.ts"
import { openQuestions } from "../domain/waves/story.ts"
import { isOpen } from "../domain/waves/wave.ts"
import { attentionRows } from "./attention.ts"
import { coordinatorName, projectsOf, waveBand } from "./band.ts"
import { textOf } from "./draft.ts"
import { filterRow, matcher } from "./filter.ts"
import { messageRows } from "./messages.ts"
import { blank, type Canvas, type Fold, type Row, still, type View } from "./model.ts"
import { motorRows } from "./motor.ts"
import { questionRows } from "./questions.ts"
import { storyCells, storyRows, storyTable } from "./stories.ts"
import { gap, over, span, wrap } from "./text.ts"

const apart = (blocks: ReadonlyArray<ReadonlyArray<Row>>): ReadonlyArray<Row> =>
  blocks.filter((block) => block.length > 0).flatMap((block, index) => (index === 0 ? block : [blank, ...block]))

const restingRow = (coordinator: CoordinatorView): Row =>
  still(over({ colour: "muted" }, [gap(1), ...coordinatorName(coordinator), span(" · sem onda aberta")]))

const nextCommand = ({ width }: Canvas, [coordinator]: ReadonlyArray<CoordinatorView>): ReadonlyArray<Row> => {
  const [advice, command] = coordinator
    ? [
        "Para abrir uma onda:",
        `orq onda criar 'Título' --us ${coordinator.defaultProject ? "101,102" : "projeto/101"} --coord ${shellWord(coordinator.name)}`,
      ]
    : ["Nenhum coordenador registrado. Para começar:", "orq coord registrar <nome> --projeto <slug>"]
  return [...wrap(advice, width - 2), ...wrap(command, width - 2, { colour: "cyan" })].map((line) =>
    still([gap(1), ...line]),
  )
}

/** The main page: one coordinator's open waves, or everybody's under what needs the person. */
export const boardRows = (canvas: Canvas, only: string | undefined, view: View): ReadonlyArray<Row> => {
  const { snapshot, width } = canvas
  const coordinators = snapshot.coordinators.filter(({ name }) => only === undefined || name === only)
  const waves = coordinators.flatMap((coordinator) =>
    coordinator.waves
      .filter(isOpen)
      .map((wave) => ({ coordinator, wave, stories: storyCells(canvas, wave, projectsOf(coordinator, wave)[0]) })),
  )
  const all = waves.flatMap(({ stories }) => stories)
  const table = storyTable(all, width)

  const waveRows = (
    { coordinator, wave, stories }: (typeof waves)[number],
    folded: ReadonlyArray<Fold>,
  ): ReadonlyArray<Row> => {
    const questions = stories.flatMap(({ story }) => (story.cancelled ? [] : openQuestions(story)))
    return [
      ...waveBand(canvas, coordinator, wave),
      ...storyRows(table, wave, stories, folded),
      ...(table.ruled || questions.length === 0 ? [] : [blank]),
      ...questionRows(canvas, questions, table.ruled),
      ...messageRows(canvas, wave),
    ]
  }

  const filter = view.filter ? textOf(view.filter.draft) : ""
  if (filter !== "") {
    const matches = matcher(filter)
    const found = waves.map((each) => ({ ...each, stories: each.stories.filter((row) => matches(each.wave, row)) }))
    return apart([
      [filterRow(width, filter, found.flatMap(({ stories }) => stories).length, all.length)],
      ...found.filter(({ stories }) => stories.length > 0).map((each) => waveRows(each, [])),
    ])
  }
  return apart([
    only === undefined && coordinators.length > 0 ? attentionRows(canvas) : [],
    motorRows(
      canvas,
      waves.map(({ wave }) => wave),
      only === undefined,
    ),
    ...waves.map((each) => waveRows(each, view.folded ?? [])),
    coordinators.filter(({ waves }) => !waves.some(isOpen)).map(restingRow),
    waves.length === 0 ? nextCommand(canvas, coordinators) : [],
  ])
}
