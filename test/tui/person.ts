import { sample, screenStateOf } from "../../scripts/picture/sample.ts"
import { textOf } from "../../src/tui/draft.ts"
import { frameOf } from "../../src/tui/frame.ts"
import { decodeInput } from "../../src/tui/input.ts"
import { paint } from "../../src/tui/paint.ts"
import { settled } from "../../src/tui/prompt.ts"
import { darkTheme } from "../../src/tui/theme.ts"
import { keystrokes, update } from "../../src/tui/update.ts"

export const [UP, DOWN, RIGHT, LEFT] = [..."ABCD"].map((letter) => `\u001b[${letter}`)
export const [PAGE_UP, PAGE_DOWN, WHEEL_UP, WHEEL_DOWN] = ["5~", "6~", "<64;1;1M", "<65;1;1M"].map(
  (code) => `\u001b[${code}`,
)
/** The second one shows that the first starts no sequence. */
export const ESCAPE = "\u001b\u001b"

export function sitAt(rows = 24, more = {}, snapshot = sample) {
  let screenState = screenStateOf(snapshot, 100, rows, { coordinator: "loja", ...more })
  const lines = () => frameOf(screenState).lines.map((line) => paint(line, { ...darkTheme, depth: "plain" }))

  /** Gives the actions that the bytes asked for. */
  const press = (...chunks: string[]) =>
    chunks
      .flatMap((bytes) => decodeInput(bytes).inputs)
      .flatMap((input) =>
        keystrokes(screenState.view, input).flatMap((each) => {
          const { view, action } = update(screenState, frameOf(screenState), each)
          screenState = { ...screenState, view }
          return action ?? []
        }),
      )

  function click(text: string) {
    const row = lines().findIndex((line) => line.includes(text))
    const at = `0;${lines()[row].indexOf(text) + 1};${row + 1}`
    return press(`\u001b[<${at}M\u001b[<${at}m`)
  }
  return {
    press,
    click,
    text: () => lines().join("\n"),
    selected: () => lines().find((line) => line.includes("▌")),
    view: () => screenState.view,
    /** Gives the outcome of the oldest request on its way. */
    settle(outcome) {
      screenState = { ...screenState, view: settled(screenState.view, screenState.view.sent[0], outcome) }
    },
  }
}

/** The requests among these actions, each with its text. */
export const requestsIn = (actions) =>
  actions.filter(({ _tag }) => _tag === "Send").map(({ prompt }) => ({ ...prompt.request, text: textOf(prompt.draft) }))
