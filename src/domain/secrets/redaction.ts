import { maskShapes } from "./token-shapes.ts"
import { shortestSecret } from "./variables.ts"

const mask = "[segredo]"

/** No credential of a well-known shape is shorter, and short texts are spared compiling the patterns. */
const shortestShape = 20

/** A message may have been cut, with `…`, in the middle of a secret. */
const withoutStump = (text: string, trace: string): string =>
  text.replace(/(?<![^\s…])[^\s…]+(?=…)/g, (word) => {
    const start = word.indexOf(trace.slice(0, shortestSecret))
    return start >= 0 && trace.startsWith(word.slice(start)) ? word.slice(0, start) + mask : word
  })

/** The text without these traces of known secrets, and without anything in the shape of a credential. */
export const redact = (text: string, traces: ReadonlyArray<string>): string => {
  const known = traces.reduce((rest, trace) => {
    const masked = rest.replaceAll(trace, mask)
    return masked.includes("…") && masked.includes(trace.slice(0, shortestSecret))
      ? withoutStump(masked, trace)
      : masked
  }, text)
  return known.length < shortestShape ? known : maskShapes(known, mask)
}
