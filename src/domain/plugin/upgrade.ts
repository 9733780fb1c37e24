import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { type Access, accessTo, type TrackState } from "../db/migration.ts"
import { invalid, type Parsed } from "../errors.ts"
import { branchNamePattern } from "../parsing/branch-name.ts"
import { key, optionalKey, Strings } from "../schema.ts"
import { isSafe, quoted } from "../text.ts"
import { isSameCommit, VersionReport } from "./version-report.ts"

export const parseRef = (text: string): Parsed<string> =>
  text === "HEAD" || (branchNamePattern.test(text) && isSafe(text))
    ? Either.right(text)
    : invalid(`${quoted(text)} não é uma branch, uma tag nem um commit`)

/** `owner/repo`, the only kind of source that Herdr installs from. */
export const githubRepository = (origin: string): string | undefined =>
  /^(?:(?:https?|ssh|git):\/\/(?:[^@/]+@)?github\.com(?::\d+)?\/|(?:[^@/]+@)?github\.com:)([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/i.exec(
    origin,
  )?.[1]

export const withoutCredentials = (text: string): string => text.replace(/(https?:\/\/)[^/\s]*@/g, "$1")

export const short = (commit: string): string => commit.slice(0, 12)

/** One copy of orq on this machine, or the running daemon. It has a version, or the error that hid it. */
export const Copy = Schema.Struct({
  labels: key("rotulos", Schema.Array(Schema.Literal("plugin", "npm", "go install", "PATH", "daemon"))),
  path: key("caminho", Schema.String),
  ...VersionReport.fields,
  version: optionalKey("versao", Schema.String),
  pid: Schema.optional(Schema.String),
  error: optionalKey("erro", Schema.String),
})
export type Copy = typeof Copy.Type

export const nameOf = ({ labels, path, pid }: Copy): string => `${labels.join(", ")} (${pid ? `pid ${pid}` : path})`

/** Only this program has the second track of migrations. */
export const isGo = ({ version, extSchema }: Partial<VersionReport>): boolean =>
  version !== undefined && extSchema === undefined

export type Tracks = Partial<Readonly<Record<"central" | "ext", TrackState>>>

/** Undefined for a copy that did not say which schema it has. The Go orq never looks at the `ext_*` tables. */
export const accessOf = ({ schema, extSchema }: Copy, { central, ext }: Tracks): Access | undefined => {
  if (schema === undefined) return undefined
  const verdicts = [central && accessTo(central, schema), ext && extSchema !== undefined && accessTo(ext, extSchema)]
  return verdicts.includes("none") ? "none" : verdicts.includes("read") ? "read" : "write"
}

export const UpgradeStep = Schema.Struct({
  name: key("nome", Schema.Literal("npm", "plugin", "daemon")),
  state: key("estado", Schema.Literal("ok", "pulado", "falhou")),
  detail: key("detalhe", Schema.String),
})
export type UpgradeStep = typeof UpgradeStep.Type

export type StepResult = Omit<UpgradeStep, "name">

export const done = (detail: string): StepResult => ({ state: "ok", detail })
export const skipped = (detail: string): StepResult => ({ state: "pulado", detail })
export const failed = (detail: string): StepResult => ({ state: "falhou", detail })

const Laggard = Schema.Struct({ who: key("quem", Schema.String), reason: key("motivo", Schema.String) })

const accessWords: Record<Access, string> = {
  write: "ainda lê e escreve no banco",
  read: "só lê o banco",
  none: "não abre mais o banco",
}

const lagOf = (copy: Copy, reference: string): string => {
  if (copy.error) return `não disse a versão: ${copy.error}`
  if (isGo(copy)) return `é o orq em Go ${copy.version}, que este comando não atualiza`
  return `está ${copy.commit ? `em ${short(copy.commit)}` : "num commit desconhecido"}, não em ${short(reference)}`
}

export const laggardsAmong = (
  copies: ReadonlyArray<Copy>,
  reference: string,
  tracks: Tracks | undefined,
): ReadonlyArray<typeof Laggard.Type> =>
  copies
    .filter(({ commit }) => !isSameCommit(commit, reference))
    .map((copy) => {
      const access = tracks && accessOf(copy, tracks)
      return { who: nameOf(copy), reason: lagOf(copy, reference) + (access ? `; ${accessWords[access]}` : "") }
    })

export const OpenTui = Schema.Struct({ pid: Schema.String, version: optionalKey("versao", Schema.String) })
export type OpenTui = typeof OpenTui.Type

export const UpgradeReport = Schema.Struct({
  ok: Schema.Boolean,
  ref: Schema.String,
  steps: key("etapas", Schema.Array(UpgradeStep)),
  reference: optionalKey("referencia", Schema.String),
  before: key("antes", Schema.NullOr(Schema.Array(Copy))),
  after: key("depois", Schema.NullOr(Schema.Array(Copy))),
  laggards: key("atrasados", Schema.Array(Laggard)),
  tuis: key("tuis_para_reabrir", Schema.Array(OpenTui)),
  database: optionalKey(
    "banco",
    Schema.Struct({
      version: key("banco", Schema.Int),
      minReader: key("leitor_minimo", Schema.Int),
      minWriter: key("escritor_minimo", Schema.Int),
    }),
  ),
  warnings: optionalKey("avisos", Strings),
})
export type UpgradeReport = typeof UpgradeReport.Type

/** Why the upgrade is incomplete; nothing if it is complete. */
export const shortfalls = ({
  steps,
  reference,
  laggards,
}: Pick<UpgradeReport, "steps" | "reference" | "laggards">): ReadonlyArray<string> => [
  ...steps.flatMap(({ name, state }) => (state === "falhou" ? [`a etapa ${name} falhou`] : [])),
  ...(reference === undefined ? ["nenhum orq foi atualizado"] : []),
  ...laggards.map(({ who }) => `${who} ficou para trás`),
]
