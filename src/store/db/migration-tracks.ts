import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import waves from "../../../migrations/central/0001_ondas.sql"
import cache from "../../../migrations/central/0002_cache.sql"
import tones from "../../../migrations/central/0003_tons.sql"
import meta from "../../../migrations/central/0004_meta.sql"
import answers from "../../../migrations/central/0005_respostas.sql"
import precondition from "../../../migrations/central/0006_precondicao.sql"
import model from "../../../migrations/central/0007_modelo.sql"
import messages from "../../../migrations/central/0008_mensagens.sql"
import waveName from "../../../migrations/central/0009_nome_da_onda.sql"
import waitReason from "../../../migrations/central/0010_espera.sql"
import specs from "../../../migrations/central/0011_specs.sql"
import specFiles from "../../../migrations/central/0012_arquivos_da_spec.sql"
import specLinks from "../../../migrations/central/0013_links.sql"
import reconciliation from "../../../migrations/ext/0001_reconciliacao.sql"
import declarations from "../../../migrations/ext/0002_ondas.sql"
import cleanup from "../../../migrations/ext/0003_limpeza.sql"
import notices from "../../../migrations/ext/0004_avisos.sql"
import motor from "../../../migrations/ext/0005_motor.sql"
import tabs from "../../../migrations/ext/0006_abas.sql"
import spellings from "../../../migrations/ext/0007_grafias.sql"
import issues from "../../../migrations/ext/0008_issues.sql"
import noticeAttempts from "../../../migrations/ext/0009_tentativas_de_aviso.sql"
import turns from "../../../migrations/ext/0010_turnos.sql"
import removals from "../../../migrations/ext/0011_remocoes.sql"
import coordination from "../../../migrations/ext/0012_coordenacao.sql"
import type { TrackState } from "../../domain/db/migration.ts"
import { execute, executeScript, type Fragment, fragment, type Query, select, selectOne } from "./query.ts"

export type TrackName = "central" | "ext"

export interface Track {
  readonly name: TrackName
  readonly migrations: ReadonlyArray<string>
}

/** The Go orq's lineage. Each number means the same step in both programs, so none of our own goes here. */
export const centralTrack: Track = {
  name: "central",
  migrations: [
    waves,
    cache,
    tones,
    meta,
    answers,
    precondition,
    model,
    messages,
    waveName,
    waitReason,
    specs,
    specFiles,
    specLinks,
  ],
}

/** Our own `ext_*` tables. */
export const extTrack: Track = {
  name: "ext",
  migrations: [
    reconciliation,
    declarations,
    cleanup,
    notices,
    motor,
    tabs,
    spellings,
    issues,
    noticeAttempts,
    turns,
    removals,
    coordination,
  ],
}

export const tracks: ReadonlyArray<Track> = [centralTrack, extTrack]

export interface Versions extends Readonly<Record<TrackName, TrackState>> {
  /** Moves when another connection commits. */
  readonly data: number
}

const Header = Schema.Struct({ version: Schema.Number, data: Schema.Number, hasMeta: Schema.Number })
const Entry = Schema.Struct({ name: Schema.String, value: Schema.String })

const DataVersion = Schema.Struct({ data_version: Schema.Number })

export const dataVersionPragma: Fragment = fragment`PRAGMA data_version`

export const readDataVersion: Query<number> = Effect.map(
  selectOne(DataVersion)`${dataVersionPragma}`,
  (row) => row.data_version,
)

/** Whether these rows of the pragma say that no other connection has committed since the versions were read. */
export const isUnchangedSince = ({ data }: Versions, rows: ReadonlyArray<unknown> | undefined): boolean =>
  rows?.some((row) => Schema.is(DataVersion)(row) && row.data_version === data) === true

export const readVersions: Query<Versions> = Effect.gen(function* () {
  const { version, data, hasMeta } = yield* selectOne(Header)`
    SELECT user_version AS version, data_version AS data,
      EXISTS (SELECT 1 FROM sqlite_master WHERE name = 'banco_meta') AS hasMeta
    FROM pragma_user_version, pragma_data_version`
  const entries = hasMeta ? yield* select(Entry)`SELECT chave AS name, valor AS value FROM banco_meta` : []
  const number = (wanted: string): number | undefined =>
    entries.filter(({ name, value }) => name === wanted && /^\d+$/.test(value)).map(({ value }) => Number(value))[0]
  const minimums = (prefix: string): Omit<TrackState, "version"> => ({
    minReader: number(`${prefix}leitor_minimo`),
    minWriter: number(`${prefix}escritor_minimo`),
  })
  return {
    data,
    central: { version, ...minimums("") },
    ext: { version: number("ext_versao") ?? 0, ...minimums("ext_") },
  }
})

export const writeVersion = (track: TrackName, { version, minReader, minWriter }: TrackState): Query<void> => {
  const prefix = track === "ext" ? "ext_" : ""
  const put = (name: string, value: number | undefined): Query<void> =>
    execute`INSERT OR REPLACE INTO banco_meta (chave, valor) VALUES (${prefix + name}, ${String(value ?? version)})`
  return Effect.all(
    [
      track === "ext" ? put("versao", version) : executeScript(`PRAGMA user_version = ${version}`),
      put("leitor_minimo", minReader),
      put("escritor_minimo", minWriter),
    ],
    { discard: true },
  )
}
