import * as Duration from "effect/Duration"
import { excerpt, plural, replaceUnsafe } from "../text.ts"
import { formatDuration } from "../time.ts"
import { disarm } from "./disarm.ts"
import { code, contained, paragraphs } from "./markdown.ts"
import type { DeliveredStory, HeldStory, NightReport } from "./night-report.ts"
import { formatCost, type Spending } from "./spending.ts"

const roughly = (seconds: number): string =>
  formatDuration(Duration.seconds(seconds < 600 ? seconds : Math.round(seconds / 60) * 60))

/** Empty for a story that has had no turn. */
export const describeSpending = (spending: Spending): string =>
  spending.turns === 0 ? "" : `${roughly(spending.seconds)} · ${formatCost(spending)}`

/** Counts each story once: a delivered one that also failed or waits is counted among the delivered. */
export const reportTitle = ({ waveIds, delivered, failures, waiting }: NightReport): string => {
  if (waveIds.length === 0) return "O motor não trabalhou nesse período"
  const isDelivered = ({ story }: HeldStory): boolean => delivered.some((each) => each.story === story)
  const undelivered = (held: ReadonlyArray<HeldStory>): number => held.filter((each) => !isDelivered(each)).length
  const alsoHeld = [...failures, ...waiting].filter(isDelivered).length
  const counts = [
    plural(delivered.length, "entregue") + (alsoHeld > 0 ? ` (${alsoHeld} com algo a resolver)` : ""),
    plural(undelivered(failures), "falha"),
    `${undelivered(waiting)} aguardando`,
  ]
  return `${waveIds.length === 1 ? "Onda" : "Ondas"} ${waveIds.join(", ")}: ${counts.join(", ")}`
}

/** The heading of the deliveries that are not in the order of merging. */
export const unorderedTitle = ({ mergeOrder }: NightReport): string =>
  mergeOrder.length > 0 ? "Outras entregas" : "Entregas"

export const reportTotals = (report: NightReport): string | undefined => {
  const { turns, seconds, startedAt, endedAt } = report
  if (startedAt === null || endedAt === null) return undefined
  const elapsed = roughly((Date.parse(endedAt) - Date.parse(startedAt)) / 1000)
  return `${plural(turns, "turno")} em ${elapsed} (${roughly(seconds)} de agente) · ${formatCost(report)}`
}

/** What to know before merging it. */
export const deliveryNotes = ({ state, pipeline, conflict, after }: DeliveredStory): ReadonlyArray<string> =>
  state === "mesclada"
    ? ["mesclada"]
    : [
        after.length > 0 && `depois de ${after.join(", ")}`,
        state === "draft" && "draft",
        pipeline === "falhou" && "pipeline falhou",
        conflict === true && "conflito",
      ].filter((note) => note !== false)

const maxSummaryLength = 2000

/** People's text on one line, which Markdown shows as it is. */
const plain = (text: string): string => excerpt(text, 600).replace(/[\\`*_[\]<>&~|]/g, "\\$&")

const heading = ({ story, title }: DeliveredStory | HeldStory): string =>
  `**${plain(story)}**${title ? ` ${plain(title)}` : ""}`

const deliveredItem = (each: DeliveredStory, place: number): string => {
  const { url, branch, summary } = each
  const where = url ? `<${url}>` : code(branch ?? "")
  const line = [heading(each), where, ...deliveryNotes(each), describeSpending(each)].filter(Boolean).join(" · ")
  const quote = summary ? contained(summary.trim(), maxSummaryLength).split(/\r\n?|\n/) : []
  const marker = place > 0 ? `${place}. ` : "- "
  return [marker + line, ...quote.map((text) => `${" ".repeat(marker.length)}> ${text}`.trimEnd())].join("\n")
}

const step = (message: string, command: string | null): string =>
  plain(message) + (command === null ? "" : ` → ${code(command)}`)

const heldItem = (each: HeldStory): string => `- ${heading(each)}: ${step(each.message, each.command)}`

const section = (title: string, items: ReadonlyArray<string>): string | undefined =>
  items.length === 0 ? undefined : `## ${title}\n\n${items.join("\n")}`

/** The whole report, fit to be pasted into an issue or a chat. */
export const reportMarkdown = (report: NightReport): string => {
  const { delivered, mergeOrder, failures, waiting, warnings } = report
  const items = delivered.map((each) => deliveredItem(each, mergeOrder.indexOf(each.story) + 1))
  const markdown = paragraphs(
    `# ${reportTitle(report)}`,
    reportTotals(report),
    ...warnings.map(({ message, command }) => `**Atenção:** ${step(message, command)}`),
    section("Para mesclar, nesta ordem", items.slice(0, mergeOrder.length)),
    section(unorderedTitle(report), items.slice(mergeOrder.length)),
    section("Falhas", failures.map(heldItem)),
    section("Aguardando", waiting.map(heldItem)),
  )
  return disarm(replaceUnsafe(markdown, (character) => (character === "\n" || character === "\t" ? character : "")))
}
