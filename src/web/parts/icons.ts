import * as Record from "effect/Record"
import back from "lucide-static/icons/arrow-left.svg?raw"
import outside from "lucide-static/icons/arrow-up-right.svg?raw"
import closed from "lucide-static/icons/ban.svg?raw"
import bell from "lucide-static/icons/bell.svg?raw"
import check from "lucide-static/icons/check.svg?raw"
import chevron from "lucide-static/icons/chevron-right.svg?raw"
import done from "lucide-static/icons/circle-check.svg?raw"
import waiting from "lucide-static/icons/circle-dashed.svg?raw"
import working from "lucide-static/icons/circle-dot.svg?raw"
import planning from "lucide-static/icons/circle-dot-dashed.svg?raw"
import idle from "lucide-static/icons/circle-pause.svg?raw"
import failed from "lucide-static/icons/circle-x.svg?raw"
import clock from "lucide-static/icons/clock.svg?raw"
import motor from "lucide-static/icons/cpu.svg?raw"
import reviewing from "lucide-static/icons/eye.svg?raw"
import spec from "lucide-static/icons/file-text.svg?raw"
import branch from "lucide-static/icons/git-branch.svg?raw"
import conflict from "lucide-static/icons/git-compare-arrows.svg?raw"
import merged from "lucide-static/icons/git-merge.svg?raw"
import mergeRequest from "lucide-static/icons/git-pull-request.svg?raw"
import blocked from "lucide-static/icons/hand.svg?raw"
import stack from "lucide-static/icons/layers.svg?raw"
import home from "lucide-static/icons/layout-list.svg?raw"
import question from "lucide-static/icons/message-circle-question-mark.svg?raw"
import message from "lucide-static/icons/message-square.svg?raw"
import power from "lucide-static/icons/power.svg?raw"
import redo from "lucide-static/icons/rotate-ccw.svg?raw"
import diary from "lucide-static/icons/scroll-text.svg?raw"
import star from "lucide-static/icons/star.svg?raw"
import report from "lucide-static/icons/sunrise.svg?raw"
import alert from "lucide-static/icons/triangle-alert.svg?raw"
import { type Html, html, trusted } from "../html.ts"

const drawings = {
  alert,
  back,
  bell,
  blocked,
  branch,
  check,
  chevron,
  clock,
  closed,
  conflict,
  diary,
  done,
  failed,
  home,
  idle,
  merged,
  mergeRequest,
  message,
  motor,
  outside,
  planning,
  power,
  question,
  redo,
  report,
  reviewing,
  spec,
  stack,
  star,
  waiting,
  working,
}

export type Icon = keyof typeof drawings

const shapesOf = (svg: string): string => svg.replace(/^.*?<svg[^>]*>|<\/svg>.*$/gs, "").replace(/\s*\n\s*/g, " ")

/** Once in each document, for `icon` to point at. */
export const iconSheet: Html = html`<svg hidden>${Object.entries(drawings).map(
  ([name, svg]) => html`<symbol id="i-${name}" viewBox="0 0 24 24">${trusted(shapesOf(svg))}</symbol>`,
)}</svg>`

const references = Record.map(
  drawings,
  (_, name) => html`<svg class="icon" aria-hidden="true"><use href="#i-${name}"/></svg>`,
)

/** A decoration: words always go with it. */
export const icon = (name: Icon): Html => references[name]
