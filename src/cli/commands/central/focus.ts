import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { invalid, type Parsed } from "../../../domain/errors.ts"
import { parsePaneTarget } from "../../../domain/herdr/pane-link.ts"
import { focusPane } from "../../../operations/focus-pane.ts"
import { Settings, type Variables } from "../../../system/settings.ts"
import { command } from "../../kit/command.ts"
import { optionalArgument } from "../../kit/parameters.ts"

const PluginContext = Schema.parseJson(Schema.Struct({ clicked_url: Schema.String }))

const clickedPane = (env: Variables): Parsed<string> => {
  const context = Schema.decodeUnknownOption(PluginContext)(env.HERDR_PLUGIN_CONTEXT_JSON)
  const url = env.HERDR_PLUGIN_CLICKED_URL || Option.getOrUndefined(context)?.clicked_url
  return url ? parsePaneTarget(url) : invalid("falta o pane: nem argumento, nem HERDR_PLUGIN_CLICKED_URL")
}

export const focus = command({
  summary: "Foca um pane do Herdr.",
  details: "Sem argumento, foca o do link em que houve Ctrl+clique (HERDR_PLUGIN_CLICKED_URL).",
  example: "orq focar w1:p3",
  input: {
    target: optionalArgument(
      "pane",
      { placeholder: "<pane>", parse: parsePaneTarget },
      "o id, ou https://orq.local/pane/<id>",
    ),
  },
  services: Layer.empty,
  run: ({ target }, { print }) =>
    Effect.gen(function* () {
      const pane = target ?? (yield* clickedPane((yield* Settings).env))
      yield* focusPane(pane)
      yield* print(Schema.Struct({ pane: Schema.String }), { pane }, () => [["foco em ", pane]])
    }),
})
