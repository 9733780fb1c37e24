import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"

/** Services that the entry point provides in place of the real ones. The program provides none; a test may. */
export class Replacements extends Context.Reference<Replacements>()("Replacements", {
  defaultValue: (): Context.Context<never> => Context.empty(),
}) {}

/**
 * The layer of a service that reaches the outside world. Each command names its own layers, so that it loads only
 * what it uses; this is what still lets the entry point choose.
 */
export const replaceable = <Id, Service, E, R>(
  tag: Context.Tag<Id, Service>,
  real: Layer.Layer<Id, E, R>,
): Layer.Layer<Id, E, R> =>
  Layer.unwrapEffect(
    Effect.map(Replacements, (replacements) =>
      Option.match(Context.getOption(replacements, tag), {
        onNone: () => real,
        onSome: (service) => Layer.succeed(tag, service),
      }),
    ),
  )
