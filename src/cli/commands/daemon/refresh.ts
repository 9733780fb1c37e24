import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import type { Tally } from "../../../controllers/observer.ts"
import { refresh } from "../../../controllers/refresh.ts"
import { controllerServices } from "../../../controllers/services.ts"
import { Token } from "../../../domain/herdr/token-ownership.ts"
import { key, NullableString, Strings } from "../../../domain/schema.ts"
import { openStories, type Snapshot } from "../../../domain/snapshot.ts"
import { SourceError, SourceName } from "../../../domain/sources/observation.ts"
import { read } from "../../../store/db/database.ts"
import { currentSnapshot } from "../../../store/snapshot.ts"
import { command } from "../../kit/command.ts"
import { type Doc, table, toned, warning } from "../../kit/doc.ts"
import { listFlag, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const SourceReport = Schema.Struct({
  queried: key("consultadas", Schema.Int),
  fresh: key("em_dia", Schema.Int),
  suspended: key("suspensas", Schema.Int),
  errors: key(
    "erros",
    Schema.Array(Schema.Struct({ key: key("chave", Schema.String), error: key("erro", SourceError) })),
  ),
})
type SourceReport = typeof SourceReport.Type

const TokenReport = Schema.Struct({
  published: key("publicados", Schema.Array(Token)),
  cleared: key("limpos", Schema.Array(Token)),
  errors: key("erros", Strings),
  warnings: key("avisos", Strings),
  skipped: key("pulado", NullableString),
})

const Report = Schema.Struct({
  sources: key("fontes", Schema.Record({ key: Schema.String, value: SourceReport })),
  tokens: Schema.NullOr(TokenReport),
})

const reportOf = (tally: Tally): SourceReport => ({
  ...tally,
  errors: tally.errors.map(({ key, failure: { code, message, class: kind } }) => ({
    key,
    error: { code, message, at: "", class: kind },
  })),
})

/** One line for each distinct error, since a source that is down fails alike for every key. */
const errorLines = ([name, { errors }]: readonly [string, SourceReport]): Doc =>
  Array.from(new Map(errors.map(({ error }) => [error.message, error])).values(), ({ code, message }) => [
    toned("red", `${name} [${code}]`),
    ": ",
    message,
  ])

const hasPanes = (snapshot: Snapshot): boolean =>
  [...snapshot.coordinators, ...openStories(snapshot)].some(({ paneId }) => paneId)

/** Leaves out a tracker that no story comes from, and a Herdr that is neither installed nor needed. */
const sourcesInUse = (sources: Record<string, SourceReport>, snapshot: Snapshot): Record<string, SourceReport> =>
  Record.filter(sources, ({ queried, fresh, suspended, errors }, name) => {
    if (name === "taiga") return queried + fresh + suspended + errors.length > 0
    return name !== "herdr" || hasPanes(snapshot) || !errors.some(({ error }) => error.code === "binario_ausente")
  })

const view = ({ sources, tokens }: typeof Report.Type): Doc => [
  table(
    ["fonte", "consultadas", "em dia", "suspensas", "erros"],
    Object.entries(sources).map(([name, each]) => [name, each.queried, each.fresh, each.suspended, each.errors.length]),
  ),
  ...Object.entries(sources).flatMap(errorLines),
  ...(tokens?.published.map(({ name, id, value }) => [`token ${name} publicado em `, id, ": ", value]) ?? []),
  ...(tokens?.cleared.map(({ name, id }) => [`token ${name} limpo em `, id]) ?? []),
  ...(tokens?.warnings.map(warning) ?? []),
  ...(tokens?.errors.map((error) => [toned("red", "erro"), ": ", error]) ?? []),
  tokens?.skipped && ["tokens não conferidos: ", tokens.skipped],
]

export const refreshOnce = command({
  summary: "Consulta as fontes uma vez e confere os tokens da sidebar.",
  details: "Sai com 0 mesmo que uma fonte falhe: o erro fica no relatório e no snapshot.",
  example: "orq atualizar --fonte mr,taiga --forcar",
  input: {
    sources: listFlag("fonte", Value.oneOf(SourceName.literals), "só estas fontes"),
    force: toggle("forcar", "ignora o TTL e uma suspensão anterior por autenticação"),
  },
  services: controllerServices,
  run: ({ sources, force }, { print }) =>
    Effect.gen(function* () {
      const { sources: tallies, tokens } = yield* refresh(sources.length > 0 ? sources : SourceName.literals, force)
      const reports = Object.fromEntries(Array.from(tallies, ([name, tally]) => [name, reportOf(tally)]))
      const shown = sources.length > 0 ? reports : sourcesInUse(reports, yield* read(currentSnapshot))
      yield* print(Report, { sources: reports, tokens }, () => view({ sources: shown, tokens }))
    }),
})
