import type { AttentionItem } from "../../../domain/attention/attention.ts"
import type { Finding } from "../../../domain/attention/finding.ts"
import { age } from "../../../domain/time.ts"
import { type Doc, separated, toned } from "../../kit/doc.ts"

const nextStep = ({ options = [], command }: Finding): Doc => [
  ...options.map(({ id, title, recommended }) => [`    ${id}. `, title, recommended && toned("dim", " (recomendada)")]),
  command !== null && toned("cyan", "    → ", command),
]

export const findingsView = (findings: ReadonlyArray<Finding>, now: number): Doc =>
  findings.flatMap((finding) => [
    ["  ", finding.message, toned("dim", ` (${age(finding.since, now)})`)],
    ...nextStep(finding),
  ])

export const attentionView = (items: ReadonlyArray<AttentionItem>, now: number): Doc => [
  items.length === 0 && toned("dim", "nada precisa de você agora"),
  ...items.flatMap((item) => [
    separated(" · ", [
      toned("yellow", age(item.since, now)),
      item.coordinator,
      item.story && toned("bold", item.story),
      item.message,
    ]),
    ...nextStep(item),
  ]),
]
