import { motorStoryOf } from "../../domain/attention/motor.ts"
import type { MotorView } from "../../domain/motor/state.ts"
import type { StoryKey } from "../../domain/waves/refs.ts"
import { activeStories, type Wave } from "../../domain/waves/wave.ts"
import { storyPath } from "../../domain/web/paths.ts"
import { layOut, type Place } from "../graph-layout.ts"
import { type Html, html } from "../html.ts"
import { facts } from "./basics.ts"
import { statusLook } from "./story.ts"

/** The stylesheet gives each row of the list this height. */
const rowHeight = 60
const margin = 11
const maxSpread = 88

/** A wave's dependencies and stacks: a drawing beside a list that says the same in words. */
export const dependencyGraph = (wave: Wave, motor: MotorView): Html => {
  const nodes = layOut(
    activeStories(wave).map((story) => {
      const stackedOn = motorStoryOf(motor, story)?.stackedOn ?? []
      return { key: story.key, story, stackedOn, parents: [...new Set([...story.dependsOn, ...stackedOn])] }
    }),
  )
  const byKey = new Map(nodes.map((node) => [node.key, node]))
  const lastLane = nodes.reduce((last, { lane }) => Math.max(last, lane), 0)
  const laneWidth = Math.min(22, maxSpread / Math.max(1, lastLane))
  const x = ({ lane }: Pick<Place, "lane">): number => Math.round(margin + lane * laneWidth)
  const y = ({ row }: Place): number => (row + 0.5) * rowHeight

  const edges = nodes.flatMap((child) =>
    child.parents.flatMap((key) => {
      const parent = byKey.get(key)
      if (parent === undefined) return []
      const bend = y(child) - rowHeight * 0.7
      const path = `M${x(parent)} ${y(parent)}V${bend}C${x(parent)} ${bend + 24} ${x(child)} ${bend + 14} ${x(child)} ${y(child)}`
      return html`<path class="${child.stackedOn.includes(key) ? "stacked" : "depends"}" d="${path}"/>`
    }),
  )
  const dots = nodes.map((node) => {
    const { tone, icon } = statusLook(node.story)
    return html`<g class="${tone}" transform="translate(${x(node)} ${y(node)})"><circle r="11"/>
      <use href="#i-${icon}" x="-10" y="-10" width="20" height="20"/></g>`
  })
  const named = (words: string, keys: ReadonlyArray<StoryKey>): string | false =>
    keys.length > 0 && `${words} ${keys.map((key) => byKey.get(key)?.story.id ?? key).join(", ")}`
  const rows = nodes.map(
    ({ story, stackedOn }) =>
      html`<li><a href="${storyPath(story.key)}"><span class="title clip">${story.title ?? "Sem título"}</span>
        ${facts(
          story.id,
          statusLook(story).words,
          named("empilhada sobre", stackedOn),
          named(
            "depende de",
            story.dependsOn.filter((key) => !stackedOn.includes(key)),
          ),
        )}</a></li>`,
  )
  return html`<div class="graph">
    <svg aria-hidden="true" width="${x({ lane: lastLane }) + margin}" height="${nodes.length * rowHeight}">${edges}${dots}</svg>
    <ol>${rows}</ol>
  </div>
  ${edges.length > 0 && html`<p class="graph-key"><span class="depends">depende</span><span class="stacked">empilhada</span></p>`}`
}
