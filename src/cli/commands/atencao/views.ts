import { age } from "../../../domain/age.ts"
import type { AttentionItem } from "../../../domain/attention/attention.ts"
import type { ShownCondition } from "../../../domain/attention/shown-condition.ts"
import { type Doc, separated, toned } from "../../kit/doc.ts"

const nextStep = ({ options = [], command }: ShownCondition): Doc => [
  ...options.map(({ id, title, recommended }) => [`    ${id}. `, title, recommended && toned("dim", " (recomendada)")]),
  command !== null && toned("cyan", "    → ", command),
]

export const conditionsView = (reasons: ReadonlyArray<ShownCondition>, now: number): Doc =>
  reasons.flatMap((shown) => [["  ", shown.message, toned("dim", ` (${age(shown.since, now)})`)], ...nextStep(shown)])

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
