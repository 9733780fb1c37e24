import * as Arr from "effect/Array"
import type * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import { printable } from "../../domain/text.ts"
import { timestamp } from "../../domain/time.ts"

/** One line: the time, a space, the message. */
export const logLine = Logger.make(
  ({ date, message }) => `${timestamp(date.getTime())} ${printable(Arr.ensure(message).join(" "))}\n`,
)

/** For the commands that keep running. */
export const logToStderr: Layer.Layer<never> = Logger.add(Logger.map(logLine, (line) => process.stderr.write(line)))
