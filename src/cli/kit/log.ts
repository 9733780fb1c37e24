import * as Arr from "effect/Array"
import * as Context from "effect/Context"
import * as FiberRef from "effect/FiberRef"
import * as FiberRefs from "effect/FiberRefs"
import * as HashMap from "effect/HashMap"
import type * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as Option from "effect/Option"
import { printable } from "../../domain/text.ts"
import { timestamp } from "../../domain/time.ts"
import { knownSecrets } from "../../system/redactor.ts"
import { Environment } from "../../system/settings.ts"

/** One line: the time, the controller and key that the engine annotated, and the message without its secrets. */
export const logLine = Logger.make(({ date, message, context, annotations }) => {
  const env = Context.get(FiberRefs.getOrDefault(context, FiberRef.currentContext), Environment)
  const about = ["controller", "key"].flatMap((name) => Option.toArray(HashMap.get(annotations, name)))
  const prefix = about.length > 0 ? [`${about.join(" ")}:`] : []
  return `${timestamp(date.getTime())} ${printable(knownSecrets(env).redact([...prefix, ...Arr.ensure(message)].join(" ")))}\n`
})

/** For the commands that keep running. */
export const logToStderr: Layer.Layer<never> = Logger.add(Logger.map(logLine, (line) => process.stderr.write(line)))
