import { isAbsolute, resolve } from "node:path"
import * as Either from "effect/Either"
import { invalid, type Parsed } from "../domain/errors.ts"
import { parseTopicUrl } from "../domain/phone/channel.ts"
import { parsePublicUrl } from "../domain/specs/link.ts"
import { nearest, parseLabel, printable, quoted } from "../domain/text.ts"
import { withHome } from "./home.ts"

interface Source {
  readonly home: string | undefined
  /** Whether the value is from `orq.env`, which no shell expands and which serves every directory. */
  readonly inFile: boolean
}

/** Checks a value as it was typed, and gives it as the program uses it. */
type Kind = (typed: string, source: Source) => Parsed<string>

export const switchedOn = "1"

const onWords = /^(1|true|on|yes|y|enabled|sim|s|verdadeiro|(lig|ativ|habilit)ad[ao]|ativ[ao])$/
const offWords = /^(0|false|off|no|n|disabled|n[aã]o|falso|(deslig|desativ|desabilit)ad[ao]|inativ[ao])$/

const toggle: Kind = (typed) => {
  const word = typed.trim().normalize().toLowerCase()
  if (onWords.test(word)) return Either.right(switchedOn)
  return offWords.test(word) ? Either.right("0") : invalid(`${quoted(typed)} não liga nem desliga`, "use 1 ou 0")
}

const text: Kind = (typed) => Either.right(typed)

const label: Kind = (typed) => parseLabel(typed)

const matching =
  (pattern: RegExp, expected: string): Kind =>
  (typed) =>
    pattern.test(typed.trim()) ? Either.right(typed.trim()) : invalid(`${quoted(typed)} não é ${expected}`)

const days = matching(/^\d{1,5}$/, "um número inteiro de dias, como 14")

const hosts = matching(/^[\s,]*(?:(?:https?:\/\/)?[\w.:[\]-]+(?:\/[^\s,]*)?(?:[\s,]+|$))*$/i, "uma lista de hosts")

const url: Kind = (typed) =>
  /^https?:\/\//i.test(typed) && URL.canParse(typed) ? Either.right(typed) : invalid("não é uma URL http ou https")

/** Whoever uses the path judges the rest: a root or a tool that is not absolute has an error code of its own. */
const homePath: Kind = (typed, { home, inFile }) => {
  const expanded = withHome(typed.replace(/^\$(HOME|\{HOME\})(?=\/|$)/, "~"), home)
  return /^[~$]/.test(expanded) || (inFile && /\$[\w{(]/.test(expanded))
    ? invalid(`o orq não sabe expandir ${quoted(typed)}`, "escreva o caminho inteiro, ou comece-o com ~/")
    : Either.right(expanded)
}

const path: Kind = (typed, source) =>
  Either.flatMap(homePath(typed, source), (expanded) =>
    source.inFile && !isAbsolute(expanded)
      ? invalid(`${quoted(typed)} seria um lugar diferente em cada diretório`, "comece o caminho com / ou ~/")
      : Either.right(resolve(expanded)),
  )

/** Every setting, and the kind of its value. `docs/settings.md` says what each does. */
export const settingTable = {
  ORQ_STATE_DIR: path,
  ORQ_TRABALHO_DIR: homePath,
  ORQ_TMP_DIR: homePath,
  ORQ_PROJETOS: path,

  ORQ_COORD: label,
  ORQ_AVISOS: toggle,
  ORQ_NOMEAR_PANE: toggle,
  ORQ_CENTRAL_NOME: label,
  ORQ_CENTRAL_AUTOMATICA: toggle,

  ORQ_LIMPEZA_AUTOMATICA: toggle,
  ORQ_RESGATE_DIAS: days,
  ORQ_REGENERAVEIS: text,

  ORQ_FORJAS: hosts,
  ORQ_LINEAR_URL: url,

  ORQ_WEB: text,
  ORQ_WEB_URL: url,
  ORQ_WEB_CABECALHO: matching(/^[\w-]+$/, "o nome de um cabeçalho, como X-Orq-User"),
  ORQ_WEB_USUARIOS: matching(/[^\s,]/, "uma lista de nomes, com vírgulas"),
  ORQ_WEB_PUBLICO: text,
  ORQ_WEB_PUBLICO_URL: parsePublicUrl,

  ORQ_NTFY: (typed, source) => Either.flatMap(url(typed, source), parseTopicUrl),
  ORQ_WEBHOOK: url,

  ORQ_ORIGEM: homePath,
  ORQ_NODE: homePath,
  ORQ_HERDR_BIN: homePath,
  ORQ_GLAB_BIN: homePath,
  ORQ_GH_BIN: homePath,
  ORQ_TAIGA_BIN: homePath,
  ORQ_GIT_BIN: homePath,
  ORQ_DOCKER_BIN: homePath,
  ORQ_NPM_BIN: homePath,
  ORQ_OP_BIN: homePath,
  ORQ_CLAUDE_BIN: homePath,
  ORQ_CODEX_BIN: homePath,
} as const satisfies Record<`ORQ_${string}`, Kind>

export type SettingName = keyof typeof settingTable

export const isSettingName = (name: string): name is SettingName => Object.hasOwn(settingTable, name)

/** What to say of a name that seems meant as a setting and is none. Other programs' variables pass in silence. */
export const misspelling = (name: string): string | undefined => {
  if (isSettingName(name)) return undefined
  const names = Object.keys(settingTable).map((known) => known.toLowerCase())
  const isOurs = /^orq/i.test(name)
  const meant = nearest(name, names) ?? names.find((known) => known === `orq_${name.toLowerCase()}`)
  if (!isOurs && !meant) return undefined
  const hint = meant ? `; você quis dizer ${meant.toUpperCase()}?` : ""
  return `${printable(name)} não é uma configuração do orq, e não tem efeito${hint}`
}
