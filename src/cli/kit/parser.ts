// How words reach @effect/cli's parser, and how its refusals come back as orq's errors.
import type * as CliApp from "@effect/cli/CliApp"
import * as CliConfig from "@effect/cli/CliConfig"
import * as CommandDescriptor from "@effect/cli/CommandDescriptor"
import * as HelpDoc from "@effect/cli/HelpDoc"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { OrqError, problem } from "../../domain/errors.ts"
import { quoted } from "../../domain/text.ts"

/** The library trims a value, drops an empty one and takes `--help` for its own flag, but not between quotes. */
export const quote = (word: string): string => `"${word}"`

export const unquote = (word: string): string => word.slice(1, -1)

/** The library's errors have no code and no recovery, so ours travels through it attached to one. */
export const asRefusal = (error: OrqError): HelpDoc.HelpDoc => Object.assign(HelpDoc.p(error.message), { error })

const firstRefusal = (doc: HelpDoc.HelpDoc): OrqError => {
  if (doc._tag === "Sequence") return firstRefusal(doc.left)
  return "error" in doc && doc.error instanceof OrqError ? doc.error : problem("uso", "linha de comando inválida")
}

/** The normaliser has already refused unknown flags, so no distance is worth the library's search for a typo. */
const config = CliConfig.make({ isCaseSensitive: true, autoCorrectLimit: Number.POSITIVE_INFINITY })

/** Only file parameters and prompts use the file system and the terminal, and orq declares none. */
const noPlatform = Context.unsafeMake<CliApp.CliApp.Environment>(new Map())

/** Unlike the library's `Command.run`, this prints nothing: help and errors are ours to word. */
export const parse = <A>(
  descriptor: CommandDescriptor.Command<A>,
  words: ReadonlyArray<string>,
): Effect.Effect<A, OrqError> =>
  CommandDescriptor.parse(descriptor, words, config).pipe(
    Effect.provide(noPlatform),
    Effect.mapError(({ error }) => firstRefusal(error)),
    Effect.flatMap((directive) => {
      if (directive._tag === "BuiltIn") return Effect.dieMessage("a flag has the name of one of the library's own")
      const [surplus] = directive.leftover
      return surplus === undefined
        ? Effect.succeed(directive.value)
        : problem("uso", `argumento a mais: ${quoted(unquote(surplus))}`)
    }),
  )
