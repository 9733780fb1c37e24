import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { Herdr } from "../../../adapters/herdr/herdr.ts"
import { key, NullableString, optionalKey, Strings } from "../../../domain/schema.ts"
import { parseSafe } from "../../../domain/text.ts"
import { configPath } from "../../../install/config-file.ts"
import { configurePlugin, unconfigurePlugin } from "../../../install/configure.ts"
import { Settings } from "../../../system/settings.ts"
import { Tools } from "../../../system/tools.ts"
import { command } from "../../kit/command.ts"
import { type Doc, toned, warning } from "../../kit/doc.ts"
import { flagOr, toggle } from "../../kit/parameters.ts"
import type { Value } from "../../kit/values.ts"
import { Detached, detachedView } from "../daemon/detached.ts"
import { configFlag } from "./config-flag.ts"

const Configured = Schema.Struct({
  config: Schema.String,
  changes: key("mudancas", Strings),
  backup: NullableString,
  check: NullableString,
  reloaded: key("recarregado", Schema.Boolean),
  daemon: Schema.optional(Detached),
  warnings: key("avisos", Strings),
  offers: optionalKey("sugestoes", Strings),
})

const view = ({ config, changes, backup, reloaded, daemon, warnings, offers = [] }: typeof Configured.Type): Doc => [
  [config, changes.length === 0 ? ": nada a mudar" : ":"],
  ...changes.map((change) => ["  ", change]),
  backup && ["cópia do anterior em ", backup],
  reloaded && "o Herdr recarregou o config",
  ...(daemon ? detachedView(daemon) : []),
  ...warnings.map(warning),
  ...offers.map((offer) => [toned("cyan", "sugestão"), ": ", offer]),
]

const services = Layer.merge(Herdr.Default, Tools.Default)

const binding: Value<string> = { placeholder: "<tecla>", parse: (typed) => parseSafe(typed.trim()) }

export const configure = command({
  summary: "Põe os tokens do orq na sidebar e as teclas no config.toml do Herdr.",
  details: "Guarda uma cópia, confere com `herdr config check`, recarrega o Herdr e sobe o daemon se não há um.",
  example: "orq plugin configurar --tecla prefix+u",
  input: {
    config: configFlag,
    popup: flagOr("tecla", binding, "prefix+u", 'abre o popup com todas as ondas; "" não cria a tecla'),
    central: flagOr("tecla-central", binding, "prefix+shift+u", 'abre a Central; "" não cria a tecla'),
    skill: toggle("skill", "instala a skill do coordenador no Claude Code e no Codex"),
    automaticCentral: toggle("central-automatica", "liga ORQ_CENTRAL_AUTOMATICA no orq.env"),
  },
  services,
  run: ({ config, popup, central, ...extras }, { print }) =>
    Effect.gen(function* () {
      const path = yield* configPath(yield* Settings, config)
      yield* print(
        Configured,
        yield* configurePlugin(path, { "orq.popup-todos": popup, "orq.abrir-central": central }, extras),
        view,
      )
    }),
})

export const unconfigure = command({
  summary: "Tira do config.toml só o que `plugin configurar` pôs.",
  example: "orq plugin desconfigurar",
  input: { config: configFlag },
  services,
  run: ({ config }, { print }) =>
    Effect.gen(function* () {
      const path = yield* configPath(yield* Settings, config)
      yield* print(Configured, yield* unconfigurePlugin(path), view)
    }),
})
