import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { problem } from "../../../domain/errors.ts"
import { key } from "../../../domain/schema.ts"
import { parseLifetime, parseLinkLabel, parsePublicUrl, SpecLink } from "../../../domain/specs/link.ts"
import { localTime } from "../../../domain/time.ts"
import { formatQuery } from "../../../domain/waves/refs.ts"
import { createSpecLink } from "../../../operations/spec-links.ts"
import { Database, read, write } from "../../../store/db/database.ts"
import { listLinks, revokeLink } from "../../../store/specs/links.ts"
import { requireSpec } from "../../../store/specs/registration.ts"
import { findStory } from "../../../store/waves/stories.ts"
import { Settings } from "../../../system/settings.ts"
import { command } from "../../kit/command.ts"
import { type Doc, listing, toned } from "../../kit/doc.ts"
import { argument, flag, requiredFlag } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const ref = argument("ref", Value.storyRef, "a US")

const { id, label, createdAt, expiresAt } = SpecLink.fields
const Created = Schema.Struct({
  story: key("us", Schema.String),
  id,
  label,
  createdAt,
  expiresAt,
  url: Schema.String,
  warning: key("aviso", Schema.String),
})

const warning = "guarde a URL agora, pois ela não é mostrada de novo; quem a tiver lê a spec, sem login"

export const create = command({
  summary: "Gera um link que abre a spec de uma US, sem login.",
  details: "A URL só aparece aqui. Quem a serve é o daemon, com --web-publico.",
  example: 'orq spec link gerar TG-215 --para "Cliente" --expira 7d --url-publica https://specs.example.com',
  input: {
    ref,
    label: requiredFlag(
      "para",
      { ...Value.label, placeholder: "<rótulo>", parse: parseLinkLabel },
      "para quem é o link",
    ),
    lifetime: flag(
      "expira",
      { placeholder: "<n>d|h|m", parse: parseLifetime },
      "por quanto tempo vale (padrão: sem prazo)",
    ),
    publicUrl: flag(
      "url-publica",
      Value.orNone({ placeholder: "<url>", parse: parsePublicUrl }),
      "endereço do servidor público (padrão: $ORQ_WEB_PUBLICO_URL)",
    ),
  },
  services: Database.Default,
  run: ({ ref, publicUrl, ...request }, { print }) =>
    Effect.gen(function* () {
      const base = publicUrl ?? (yield* Settings).value("ORQ_WEB_PUBLICO_URL")
      if (!base) return yield* problem("url_publica_ausente", "não há um endereço público para o link")
      const { code, ...link } = yield* createSpecLink(ref, request)
      const url = `${base}/s/${code}`
      yield* print(Created, { ...link, story: formatQuery(ref), url, warning }, () => [
        [`link ${link.id} para `, link.label, link.expiresAt ? `, até ${localTime(link.expiresAt)}` : ", sem prazo"],
        toned("bold", url),
        toned("yellow", warning),
      ])
    }),
})

const linksView = (links: ReadonlyArray<SpecLink>): Doc =>
  listing(
    ["id", "para", "estado", "criado em", "expira em", "acessos", "último acesso"],
    links.map((link) => [
      link.id,
      link.label,
      toned(link.state === "ativo" ? "green" : "dim", link.state),
      localTime(link.createdAt),
      link.expiresAt && localTime(link.expiresAt),
      link.accesses,
      link.lastAccessAt && localTime(link.lastAccessAt),
    ]),
    "nenhum link; gere um com `orq spec link gerar`",
  )

const Listed = Schema.Struct({ story: key("us", Schema.String), links: Schema.Array(SpecLink) })

export const list = command({
  summary: "Lista os links da spec de uma US, sem as URLs.",
  example: "orq spec link listar TG-215",
  input: { ref },
  services: Database.Default,
  run: ({ ref }, { print }) =>
    Effect.flatMap(read(findStory(ref).pipe(Effect.tap(requireSpec), Effect.flatMap(listLinks))), (links) =>
      print(Listed, { story: formatQuery(ref), links }, () => linksView(links)),
    ),
})

export const revoke = command({
  summary: "Revoga um link de spec, para sempre.",
  example: "orq spec link revogar TG-215 1",
  input: { ref, id: argument("id", Value.positive, "id do link") },
  services: Database.Default,
  run: ({ ref, id }, { print }) =>
    Effect.flatMap(write(Effect.flatMap(findStory(ref), (story) => revokeLink(story, id))), (link) =>
      print(SpecLink, link, () => linksView([link])),
    ),
})
