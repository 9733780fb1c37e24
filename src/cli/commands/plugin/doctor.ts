import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Herdr } from "../../../adapters/herdr/herdr.ts"
import { key } from "../../../domain/schema.ts"
import { plural } from "../../../domain/text.ts"
import { examine } from "../../../install/doctor/doctor.ts"
import { Item } from "../../../install/doctor/item.ts"
import { command } from "../../kit/command.ts"
import { type Doc, table, toned } from "../../kit/doc.ts"
import { configFlag } from "./config-flag.ts"
import { projectItems } from "./project-items.ts"

const Report = Schema.Struct({ ok: Schema.Boolean, items: key("itens", Schema.Array(Item)) })

const tones = { ok: "green", aviso: "yellow", erro: "red" } as const

const view = ({ items }: typeof Report.Type): Doc => {
  const count = (wanted: Item["state"]): string => plural(items.filter(({ state }) => state === wanted).length, wanted)
  const rows = items.flatMap(({ name, state, detail, origin, fix }) => [
    [toned(tones[state], state), name, [detail, origin && toned("dim", ` (${origin})`)]],
    ...(fix ? [["", "", [toned("cyan", "→ "), fix]]] : []),
  ])
  return [table(undefined, rows), "", `${count("erro")}, ${count("aviso")}`]
}

export const doctor = command({
  summary: "Confere ferramentas, daemon, plugin, sidebar, teclas, banco e projetos.",
  details: "Cada problema vem com a correção. Sai com 0 mesmo quando acha erros; num script, leia a chave ok.",
  example: "orq plugin doctor",
  input: { config: configFlag },
  services: Herdr.Default,
  run: ({ config }, { print }) =>
    Effect.gen(function* () {
      const items = (yield* Effect.all([examine(config), projectItems], { concurrency: "unbounded" })).flat()
      yield* print(Report, { ok: items.every(({ state }) => state !== "erro"), items }, view)
    }),
})
