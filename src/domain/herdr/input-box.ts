import type { Screen } from "./screen.ts"

/**
 * What keys typed into an agent's pane would meet. Herdr calls an agent idle in every one of these.
 * `unknown` is a screen with no input box that we know, as some agents have.
 */
export type InputState = "empty" | "draft" | "dialog" | "unknown"

export interface AgentView {
  readonly input: InputState
  /** What is above the input box, or the whole screen if there is none. */
  readonly transcript: string
}

/** Starts the input box, and also each sent message and the selected row of a menu. */
const marker = /^\s*[│┃]?\s*[❯›>](?=\s|$)/
const rule = /^\s*[╭╰]?─{3,}/
const dialogKeys =
  /\besc(ape)? (to )?(cancel|close|back|go back|exit|quit|dismiss)\b|\benter (to )?(confirm|select|continue)\b|[[(]y\/n[\])]/i

/** Where a dialog names its keys. */
const footerLines = 4

const textOf = (lines: Screen): string => lines.map(({ text }) => text).join("\n")

const isRuleAt = (screen: Screen, index: number): boolean => rule.test(screen[index]?.text ?? "")

/** The line where the input box starts, or -1. */
const boxStart = (screen: Screen): number => {
  const [top = -1, bottom = -1] = [...screen.keys()].filter((index) => isRuleAt(screen, index)).slice(-2)
  const lastMarker = screen.findLastIndex(({ text }) => marker.test(text))
  const first = screen[top + 1]?.text ?? ""
  // Between two rules, a later marker is part of the draft, and `!` is a box that would run our line in a shell.
  return lastMarker < bottom && (marker.test(first) || first.startsWith("!")) ? top + 1 : lastMarker
}

/** Reads the screen of Claude Code, of Codex, or of an agent that is laid out as they are. */
export const viewOfAgent = (screen: Screen): AgentView => {
  const start = boxStart(screen)
  const fromBox = screen.slice(Math.max(start, 0))
  const transcript = textOf(start < 0 ? screen : screen.slice(0, start))
  const footer = fromBox.filter(({ text }) => text.trim() !== "").slice(-footerLines)
  if (dialogKeys.test(textOf(footer))) return { input: "dialog", transcript }
  if (start < 0) return { input: "unknown", transcript }

  const end = fromBox.findIndex(({ text }) => (isRuleAt(screen, start - 1) ? rule.test(text) : text.trim() === ""))
  const typed = (end < 0 ? fromBox : fromBox.slice(0, end)).map(({ solid }) => solid).join("\n")
  return { input: /[^\s│┃]/.test(typed.replace(marker, "")) ? "draft" : "empty", transcript }
}

const squeezed = (text: string): string => text.replace(/\s+/g, "")

/** How many times a line appears, however the agent has wrapped and indented it. */
export const timesShown = ({ transcript }: AgentView, line: string): number =>
  squeezed(transcript).split(squeezed(line)).length - 1
