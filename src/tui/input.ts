import type { Rgb } from "./theme.ts"

export type Input =
  | { readonly _tag: "Key"; readonly name: string }
  /** Printable characters that arrived together. */
  | { readonly _tag: "Text" | "Paste"; readonly text: string }
  | { readonly _tag: "Click"; readonly column: number; readonly row: number }
  | { readonly _tag: "Wheel"; readonly direction: -1 | 1 }
  | { readonly _tag: "Background"; readonly rgb: Rgb }
  | { readonly _tag: "SchemeChanged" }

const ESC = "\u001b"
const BEL = "\u0007"

/** What follows `ESC [` or `ESC O`, or a control character by itself. */
const keyCodes: Readonly<Record<string, ReadonlyArray<string>>> = {
  up: ["A"],
  down: ["B"],
  right: ["C"],
  left: ["D"],
  home: ["H", "1~", "7~", "\u0001"],
  end: ["F", "4~", "8~", "\u0005"],
  delete: ["3~", "\u0004"],
  pageup: ["5~"],
  pagedown: ["6~"],
  enter: ["\r", "\n", "M"],
  backspace: ["\u007f", "\b"],
  escape: [ESC],
  "ctrl+c": ["\u0003"],
  "ctrl+k": ["\u000b"],
  "ctrl+u": ["\u0015"],
  "ctrl+w": ["\u0017"],
}

const keyNames = new Map(Object.entries(keyCodes).flatMap(([name, codes]) => codes.map((code) => [code, name])))

const token = new RegExp(
  [
    `${ESC}\\[200~(?<paste>.*?)${ESC}\\[201~`,
    `(?<unfinished>${ESC}(?:\\[200~.*|\\[[0-?]*[ -/]*|\\][^${BEL}${ESC}]*${ESC}?|O)?$)`,
    `${ESC}\\[<(?<button>\\d+);(?<x>\\d+);(?<y>\\d+)M`,
    `${ESC}\\](?<reply>[^${BEL}${ESC}]*)(?:${BEL}|${ESC}\\\\)`,
    `${ESC}[[O](?<sequence>[0-?]*[ -/]*[@-~])`,
    "(?<text>\\P{Cc}+)",
    "(?<control>.)",
  ].join("|"),
  "gsu",
)

/** The answer to OSC 11 has one to four hex digits a channel. */
const backgroundIn = (reply: string): Input | undefined => {
  const [, red, green, blue] = /^11;rgba?:([\da-f]{1,4})\/([\da-f]{1,4})\/([\da-f]{1,4})/i.exec(reply) ?? []
  const byte = (hex: string): number => Math.round((255 * Number.parseInt(hex, 16)) / (16 ** hex.length - 1))
  return red && green && blue ? { _tag: "Background", rgb: [byte(red), byte(green), byte(blue)] } : undefined
}

const mouse = (code: number, x: number, y: number): Input | undefined => {
  const modifiers = 0b11100
  const button = code & ~modifiers
  if (button === 0) return { _tag: "Click", column: x - 1, row: y - 1 }
  return button === 64 || button === 65 ? { _tag: "Wheel", direction: button === 64 ? -1 : 1 } : undefined
}

const inputOf = (groups: Readonly<Record<string, string | undefined>>): Input | undefined => {
  const { paste, button, x, y, reply, sequence, text, control } = groups
  if (paste !== undefined) return { _tag: "Paste", text: paste.replace(/\r\n?/g, "\n") }
  if (text !== undefined) return { _tag: "Text", text }
  if (button !== undefined) return mouse(Number(button), Number(x), Number(y))
  if (reply !== undefined) return backgroundIn(reply)
  if (sequence?.startsWith("?997;")) return { _tag: "SchemeChanged" }
  const name = keyNames.get(sequence ?? control ?? "")
  return name === undefined ? undefined : { _tag: "Key", name }
}

/** `rest` is a sequence that has not all arrived, or the Esc key: only the next bytes, or their absence, can tell. */
export const decodeInput = (received: string): { readonly inputs: ReadonlyArray<Input>; readonly rest: string } => {
  const tokens = Array.from(received.matchAll(token), ({ groups = {} }) => groups)
  return { inputs: tokens.flatMap((groups) => inputOf(groups) ?? []), rest: tokens.at(-1)?.unfinished ?? "" }
}

/** A key's name, or the one character that was typed. */
export const keyOf = (input: Input): string | undefined => {
  if (input._tag === "Key") return input.name
  return input._tag === "Text" && input.text.length === 1 ? input.text : undefined
}
