import type { Wave } from "../domain/waves/wave.ts"
import { bandLine } from "./band.ts"
import { hints } from "./marks.ts"
import type { Row } from "./model.ts"
import type { StoryCells } from "./stories.ts"
import { firstFitting, muted, span } from "./text.ts"

const comparable = (text: string): string => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase()

/** A story matches if each word is in its row, its key, or its wave's title or coordinator. Case and accents do not count. */
export const matcher = (filter: string): ((wave: Wave, row: StoryCells) => boolean) => {
  const words = comparable(filter).split(/\s+/).filter(Boolean)
  return ({ title, coordinator }, { story, cells, notes }) => {
    if (words.length === 0) return true
    const shown = [...cells.ref, ...cells.title, ...cells.status, ...cells.deliveries, ...notes].flat()
    const text = comparable([story.key, story.id, title, coordinator, ...shown.map(({ text }) => text)].join(" "))
    return words.every((word) => text.includes(word))
  }
}

export const filterRow = (width: number, filter: string, found: number, total: number): Row => {
  const count = [span(`${found} de ${total} US`, { colour: found === 0 ? "orange" : undefined })]
  const summary = firstFitting(Math.floor(width / 2), [[...count, span("  "), ...hints("Esc limpa")], count])
  return bandLine("blue", width, [muted("filtro "), span(filter, { bold: true, colour: "blue" })], summary)
}
