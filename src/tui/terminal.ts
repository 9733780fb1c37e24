import { writeSync } from "node:fs"
import { cursorHide, cursorShow, enterAlternativeScreen, exitAlternativeScreen, synchronizedOutput } from "ansi-escapes"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type * as Scope from "effect/Scope"
import { decodeInput, type Input } from "./input.ts"
import type { Size } from "./model.ts"
import { repaint } from "./paint.ts"

export type TerminalEvent = Input | { readonly _tag: "Resized" } | { readonly _tag: "Closed" }

export interface Terminal {
  readonly size: () => Size
  readonly show: (lines: ReadonlyArray<string>) => void
  /** The answer, if one ever comes, arrives as an input. */
  readonly askBackground: () => void
}

/** Clicks and the wheel, their SGR encoding, bracketed paste, and reports of a change between light and dark. */
const modes = [1000, 1006, 2004, 2031]
const autoWrap = 7

const setModes = (numbers: ReadonlyArray<number>, on: boolean): string =>
  numbers.map((mode) => `\u001b[?${mode}${on ? "h" : "l"}`).join("")

const takeOver = enterAlternativeScreen + cursorHide + setModes(modes, true) + setModes([autoWrap], false)
const handBack = `\u001b[0m${setModes(modes, false)}${setModes([autoWrap], true)}${cursorShow}${exitAlternativeScreen}`

/** How long a lone ESC waits to turn out to be the start of a sequence, and a longer beginning for its end. */
const escapeDelay = 50
const sequenceDelay = 2000

const reading = (emit: (input: Input) => void): ((chunk: string) => void) => {
  let pending = ""
  let timer: NodeJS.Timeout | undefined
  const giveUp = (): void => {
    if (pending.length === 1) emit({ _tag: "Key", name: "escape" })
    pending = ""
  }
  return (chunk) => {
    clearTimeout(timer)
    const { inputs, rest } = decodeInput(pending + chunk)
    pending = rest
    for (const input of inputs) emit(input)
    if (rest !== "") timer = setTimeout(giveUp, rest.length === 1 ? escapeDelay : sequenceDelay).unref()
  }
}

/** Takes over the process's terminal until the scope closes, or until the process dies of an uncaught error. */
export const openTerminal = (emit: (event: TerminalEvent) => void): Effect.Effect<Terminal, never, Scope.Scope> =>
  Effect.gen(function* () {
    const { stdin, stdout } = process
    let shown: ReadonlyArray<string> = []
    const onData = reading(emit)
    const onClosed = (): void => emit({ _tag: "Closed" })
    const onResize = (): void => {
      shown = []
      emit({ _tag: "Resized" })
    }
    const restore = (): void => {
      process.off("exit", restore)
      stdout.off("resize", onResize)
      stdin.off("data", onData).pause()
      // After a hang-up there is no terminal left to restore.
      Either.try(() => {
        writeSync(stdout.fd, handBack)
        stdin.setRawMode(false)
      })
    }
    yield* Effect.acquireRelease(
      Effect.sync(() => {
        process.on("exit", restore)
        stdin.setRawMode(true).setEncoding("utf8").on("data", onData).on("end", onClosed).on("error", onClosed)
        stdout.on("resize", onResize).write(takeOver)
      }),
      () => Effect.sync(restore),
    )
    return {
      size: () => ({ columns: stdout.columns || 80, rows: stdout.rows || 24 }),
      show: (lines) => {
        const changes = repaint(shown, lines)
        shown = lines
        if (changes !== "") stdout.write(synchronizedOutput(changes))
      },
      askBackground: () => void stdout.write("\u001b]11;?\u001b\\"),
    }
  })
