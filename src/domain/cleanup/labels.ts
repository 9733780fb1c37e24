import * as Schema from "effect/Schema"
import type { Story } from "../waves/story.ts"

/** Story keys and wave numbers repeat from one Central to another, so `orq.central` says whose they are. */
export const StoryLabels = Schema.Struct({
  "orq.onda": Schema.String,
  "orq.us": Schema.String,
  "orq.central": Schema.String,
})
export type StoryLabels = typeof StoryLabels.Type

export const storyLabels = ({ key, waveId }: Pick<Story, "key" | "waveId">, centralId: string): StoryLabels => ({
  "orq.us": key,
  "orq.onda": String(waveId),
  "orq.central": centralId,
})

/** As `orq.us=loja/1 orq.onda=2 orq.central=…`. */
export const formatLabels = (labels: StoryLabels): string =>
  (["orq.us", "orq.onda", "orq.central"] as const).map((name) => `${name}=${labels[name]}`).join(" ")
