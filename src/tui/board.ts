import type { CoordinatorView } from "../domain/snapshot.ts"
import { shellWord } from "../domain/text.ts"
import { openQuestions } from "../domain/waves/story.ts"
import { activeStories, isOpen } from "../domain/waves/wave.ts"
import { attentionRows } from "./attention.ts"
import { coordinatorName, projectsOf, waveBand } from "./band.ts"
import { blank, type Canvas, type Row, still } from "./model.ts"
import { questionRows } from "./questions.ts"
import { storyCells, storyRows, storyTable } from "./stories.ts"
import { gap, over, span, wrap } from "./text.ts"

const apart = (blocks: ReadonlyArray<ReadonlyArray<Row>>): ReadonlyArray<Row> =>
  blocks.filter((block) => block.length > 0).flatMap((block, index) => (index === 0 ? block : [blank, ...block]))

const restingRow = (coordinator: CoordinatorView): Row =>
  still(over({ ink: "muted" }, [gap(1), ...coordinatorName(coordinator), span(" · sem onda aberta")]))

const nextCommand = ({ width }: Canvas, [coordinator]: ReadonlyArray<CoordinatorView>): ReadonlyArray<Row> => {
  const [advice, command] = coordinator
    ? [
        "Para abrir uma onda:",
        `orq onda criar 'Título' --us ${coordinator.defaultProject ? "101,102" : "projeto/101"} --coord ${shellWord(coordinator.name)}`,
      ]
    : ["Nenhum coordenador registrado. Para começar:", "orq coord registrar <nome> --projeto <slug>"]
  return [...wrap(advice, width - 2), ...wrap(command, width - 2, { ink: "cyan" })].map((line) =>
    still([gap(1), ...line]),
  )
}

/** The main page: one coordinator's open waves, or everybody's under what needs the person. */
export const boardRows = (canvas: Canvas, only: string | undefined): ReadonlyArray<Row> => {
  const { snapshot, width } = canvas
  const coordinators = snapshot.coordinators.filter(({ name }) => only === undefined || name === only)
  const waves = coordinators.flatMap((coordinator) =>
    coordinator.waves.filter(isOpen).map((wave) => ({
      coordinator,
      wave,
      questions: activeStories(wave).flatMap(openQuestions),
      stories: storyCells(canvas, wave.stories, projectsOf(coordinator, wave)[0]),
    })),
  )
  const table = storyTable(
    waves.flatMap(({ stories }) => stories),
    width,
  )

  return apart([
    only === undefined && coordinators.length > 0 ? attentionRows(canvas) : [],
    ...waves.map(({ coordinator, wave, stories, questions }) => [
      ...waveBand(canvas, coordinator, wave),
      ...storyRows(table, stories),
      ...(table.ruled || questions.length === 0 ? [] : [blank]),
      ...questionRows(canvas, questions, table.ruled),
    ]),
    coordinators.filter(({ waves }) => !waves.some(isOpen)).map(restingRow),
    waves.length === 0 ? nextCommand(canvas, coordinators) : [],
  ])
}
