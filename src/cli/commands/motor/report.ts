import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { withoutBold } from "../../../domain/motor/markdown.ts"
import { type DeliveredStory, type HeldStory, NightReport } from "../../../domain/motor/night-report.ts"
import {
  deliveryNotes,
  describeSpending,
  reportMarkdown,
  reportTitle,
  reportTotals,
} from "../../../domain/motor/night-report-text.ts"
import { gistOf } from "../../../domain/motor/summary.ts"
import { parseMoment } from "../../../domain/parsing/time-argument.ts"
import { excerpt } from "../../../domain/text.ts"
import { timestamp } from "../../../domain/time.ts"
import { Database, read } from "../../../store/db/database.ts"
import { readReport } from "../../../store/motor/night-report.ts"
import { Stdio } from "../../../system/stdio.ts"
import { command } from "../../kit/command.ts"
import { type Doc, type Inline, separated, type Tone, toned } from "../../kit/doc.ts"
import { flag, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

/** At two lines each, this many stories leave room on a screen for the headings. */
const storiesPerScreen = 12
const leastPerSection = 3

/** As much of the text as fits beside the rest of its line. Links and commands are never cut. */
const fitted = (text: string | null, width: number, rest: ReadonlyArray<string | null>): string =>
  excerpt(text ?? "", Math.max(16, width - rest.filter(Boolean).join(" · ").length - 8))

const deliveredLines = (each: DeliveredStory, place: number, width: number): Doc => {
  const { story, title, summary } = each
  const where = each.url ?? each.branch
  const notes = deliveryNotes(each).join(", ")
  const spent = describeSpending(each)
  const name = [toned("bold", story), " ", fitted(title, width, [story, notes, spent])]
  return [
    [
      (place > 0 ? `${place}. ` : "· ").padStart(4),
      separated(" · ", [name, notes && toned("yellow", notes), spent && toned("dim", spent)]),
    ],
    [
      "    ",
      separated(" · ", [toned("cyan", where), fitted(withoutBold(gistOf(summary ?? "") ?? ""), width, [where])]),
    ],
  ]
}

const nextStep = (command: string | null): Inline => command !== null && toned("cyan", "    → ", command)

const heldLines = ({ story, message, command }: HeldStory, width: number): Doc => [
  ["  ", toned("bold", story), " ", fitted(withoutBold(message), 2 * width, [story])],
  nextStep(command),
]

const section = <A>(tone: Tone, title: string, items: ReadonlyArray<A>, room: number, lines: (item: A) => Doc): Doc => [
  items.length > 0 && toned(tone, title),
  ...items.slice(0, room).flatMap(lines),
  items.length > room && toned("dim", `  e mais ${items.length - room}; --markdown mostra tudo`),
]

const view = (report: NightReport, width: number): Doc => {
  const { delivered, mergeOrder, failures, waiting, warnings } = report
  const roomBeside = (others: number): number => Math.max(leastPerSection, storiesPerScreen - others)
  const forFailures = roomBeside(delivered.length + waiting.length)
  const forWaiting = roomBeside(delivered.length + failures.length)
  const forDelivered = roomBeside(Math.min(failures.length, forFailures) + Math.min(waiting.length, forWaiting))
  return [
    toned("bold", reportTitle(report)),
    reportTotals(report),
    ...warnings.flatMap(({ message, command }) => [toned("red", message), nextStep(command)]),
    ...section(
      "green",
      mergeOrder.length > 0 ? "Entregues, na ordem de merge" : "Entregues",
      delivered,
      forDelivered,
      (each) => deliveredLines(each, mergeOrder.indexOf(each.story) + 1, width),
    ),
    ...section("red", "Falhas", failures, forFailures, (each) => heldLines(each, width)),
    ...section("yellow", "Aguardando", waiting, forWaiting, (each) => heldLines(each, width)),
  ]
}

export const report = command({
  summary: "Resume a noite: o que mesclar e em que ordem, o que falhou ou espera, o tempo e o custo.",
  details: "Sem --onda nem --desde, cobre as ondas do último dia de trabalho do motor. Não consulta nada fora.",
  example: "orq relatorio --onda 3 --markdown",
  input: {
    waveId: flag("onda", Value.positive, "só esta onda"),
    moment: flag("desde", { placeholder: "<quando>", parse: parseMoment }, "como 12h, 2d, 22:00 ou 2026-03-01"),
    markdown: toggle("markdown", "em Markdown, com os resumos inteiros"),
  },
  services: Database.Default,
  run: ({ waveId, moment, markdown }, { print, printRaw }) =>
    Effect.gen(function* () {
      const since = moment && timestamp(moment(yield* Clock.currentTimeMillis))
      const found = yield* read(readReport({ waveId, since }))
      const width = (yield* Stdio).columns() ?? 100
      yield* markdown ? printRaw(reportMarkdown(found)) : print(NightReport, found, () => view(found, width))
    }),
})
