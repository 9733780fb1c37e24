import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { jsonrepair } from "jsonrepair"
import type { AgentKind } from "../projects/projects.ts"
import type { SourceFailure } from "../sources/source-failure.ts"
import { excerpt, folded } from "../text.ts"
import type { AgentResult } from "./agent-result.ts"
import { likeness, type VerdictOption } from "./failures.ts"

/** What an agent says of its own turn. */
export interface Verdict {
  /** Undefined if it says neither, as when a command only reports its cost. */
  readonly state: "concluded" | "blocked" | undefined
  readonly title?: string | undefined
  readonly summary?: string | undefined
  readonly costUsd?: number | undefined
  readonly reason?: string | undefined
  readonly options: ReadonlyArray<VerdictOption>
}

export type TurnOutcome =
  | { readonly _tag: "Concluded"; readonly title?: string | undefined; readonly summary?: string | undefined }
  | { readonly _tag: "Blocked"; readonly question: string; readonly options: ReadonlyArray<VerdictOption> }
  /** `signature` is equal for two failures that look like one cause. */
  | { readonly _tag: "Failed"; readonly cause: string; readonly signature: string; readonly timedOut: boolean }
  | { readonly _tag: "Capped"; readonly cause: string }
  /** It was capped by its share of the day's budget, and not by a limit of the story's. */
  | { readonly _tag: "ShareSpent"; readonly cause: string }
  | { readonly _tag: "Outage"; readonly failure: SourceFailure }

type Mask = (text: string) => string

const maxQuestionLength = 6000
/** With an ellipsis, these fit a question's limits of 200 characters and 2,000 bytes. */
const maxTitleLength = 199
const maxDescriptionLength = 499

const decodeObject = Schema.decodeUnknownOption(Schema.Record({ key: Schema.String, value: Schema.Unknown }))

/** Finds the first of `names` that an object has, whatever its case and accents. */
const fieldsOf = (value: unknown): ((...names: ReadonlyArray<string>) => unknown) => {
  const entries = Object.entries(Option.getOrElse(decodeObject(value), () => ({})))
  const fields = new Map(entries.map(([name, field]) => [folded(name), field]))
  return (...names) => names.map((name) => fields.get(name)).find(Predicate.isNotNullable)
}

/** A colour code goes whole, or its digits would stay in the text. */
const controls = /(?![\n\t])\p{Cc}(?:\[[\d;]*m)?/gu

/** A list of strings is read as a Markdown list. */
const textOf = (value: unknown, mask: Mask): string | undefined => {
  const items = Array.isArray(value) ? value.filter(Predicate.isString).map((item) => `- ${item}`) : []
  const text = Predicate.isString(value) ? value : items.join("\n")
  return mask(text.replace(/\r\n?/g, "\n").replace(controls, "")).trim() || undefined
}

/** `String` alone throws on an object that has a field named `toString`. */
const wordOf = (value: unknown): string => (Predicate.isObject(value) ? JSON.stringify(value) : String(value))

const amountOf = (value: unknown): number | undefined => {
  const digits = Predicate.isString(value) ? /^(?:US)?\$? *(\d+(?:[.,]\d+)?)$/.exec(value.trim())?.[1] : undefined
  const amount = Predicate.isNumber(value) ? value : Number(digits?.replace(",", "."))
  return Number.isFinite(amount) && amount >= 0 ? amount : undefined
}

/** The agent's own ids stay if all are valid, since its text may cite them. Only the first recommendation counts. */
const optionsOf = (value: unknown, mask: Mask): ReadonlyArray<VerdictOption> => {
  const given = (Array.isArray(value) ? value : []).flatMap((item: unknown) => {
    const field = fieldsOf(Predicate.isString(item) || Predicate.isNumber(item) ? { titulo: String(item) } : item)
    const description = textOf(field("descricao", "description"), mask) ?? ""
    const title = textOf(field("titulo", "title", "label", "texto"), mask) ?? description
    const recommended = /^(true|sim)$/i.test(wordOf(field("recomendada", "recomendado", "recommended")))
    return title ? [{ id: Number(wordOf(field("id"))), title, description, recommended }] : []
  })
  const ids = new Set(given.map(({ id }) => id).filter((id) => Number.isSafeInteger(id) && id >= 1))
  const recommended = given.findIndex((option) => option.recommended)
  return given.map(({ id, title, description }, index) => ({
    id: ids.size === given.length ? id : index + 1,
    title: excerpt(title, maxTitleLength),
    description: excerpt(description, maxDescriptionLength),
    recommended: index === recommended,
  }))
}

const concluding =
  /^((concluid|finalizad|aprovad|feit|pront|complet)[oa]|sucesso|ok|done|completed?|concluded|finished|approved|success)$/

const decodeJson = Schema.decodeUnknownOption(Schema.parseJson())

/** The object in a text that may have a fence or prose around it, comments, stray commas or raw line breaks. */
const objectIn = Option.liftThrowable((text: string): unknown => {
  const json = text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1)
  // Repairing can spoil valid JSON, such as a string that ends in a brace.
  const value = Option.getOrElse(decodeJson(json), (): unknown => JSON.parse(jsonrepair(json)))
  // An agent that appends to the file means its last line.
  return Array.isArray(value) ? value.at(-1) : value
})

/** Undefined if the text holds no verdict. `mask` is applied to each text before it is cut. */
const findVerdict = (text: string, mask: Mask): Verdict | undefined => {
  const field = fieldsOf(Option.getOrUndefined(objectIn(text)))
  const stated = field("estado", "status", "state")
  const state = stated === undefined ? undefined : folded(wordOf(stated))
  const title = textOf(field("titulo", "title"), mask)
  const summary = textOf(field("resumo", "summary"), mask)
  const reason = textOf(field("motivo", "pergunta", "reason", "question"), mask)
  const costUsd = amountOf(field("custo_usd", "cost_usd"))
  if ((state ?? title ?? summary ?? reason ?? costUsd) === undefined) return undefined
  // Any other state, such as `parcial` or `falhou`, must not be delivered.
  const blocked = state === undefined ? reason !== undefined : !concluding.test(state)
  return {
    state: blocked ? "blocked" : state === undefined ? undefined : "concluded",
    title: title && excerpt(title, maxTitleLength),
    summary,
    costUsd,
    reason,
    options: optionsOf(field("opcoes", "options"), mask),
  }
}

/** A verdict that cannot be read may have been a refusal, so it blocks. */
export const unreadableVerdict = (detail: string): Verdict => ({
  state: "blocked",
  reason: `o agente deixou um veredito ilegível: ${detail}`,
  options: [],
})

/** The content of a verdict file. A blank one is no verdict. */
export const parseVerdict = (text: string, mask: Mask): Verdict | undefined =>
  text.trim() === "" ? undefined : (findVerdict(text, mask) ?? unreadableVerdict(excerpt(mask(text))))

/** A verdict at the end of an agent's message, which may also quote other objects. */
export const spokenVerdict = (words: string, mask: Mask): Verdict | undefined => {
  const start = [...words.matchAll(/\{\s*"estado"/g)].at(-1)?.index
  return start === undefined ? undefined : findVerdict(words.slice(start), mask)
}

/** A question comes at the end of what an agent says. */
const endOf = (text: string): string =>
  text.length > maxQuestionLength ? `…${text.slice(-maxQuestionLength).replace(/^\p{Cs}/u, "")}` : text

/** Words that ask nothing would not tell a person why they are being shown as a question. */
const withoutVerdict = (lastWords: string | undefined): string => {
  if (lastWords === undefined) return "o agente terminou sem veredito e sem dizer nada"
  return /\?(?!\w)/.test(lastWords) ? lastWords : `${lastWords.trimEnd()} (o agente parou sem dizer se concluiu)`
}

/** What a turn came to. `result` is already redacted, and `limit` is the time limit as the person reads it. */
export const outcomeOf = (
  kind: AgentKind,
  { ending, lastWords, denials }: AgentResult,
  verdict: Verdict | undefined,
  limit: string,
): TurnOutcome => {
  const denied = denials.length === 0 ? "" : ` (permissões negadas: ${excerpt(denials.join("; "), 600)})`
  const blocked = (question: string): TurnOutcome => ({
    _tag: "Blocked",
    question: endOf(question) + denied,
    options: verdict?.options ?? [],
  })
  if (ending._tag === "Outage") return ending
  if (verdict?.state === "blocked") {
    return blocked(verdict.reason ?? verdict.summary ?? lastWords ?? "o agente declarou bloqueio, sem motivo")
  }
  switch (ending._tag) {
    case "Capped":
      return { _tag: "Capped", cause: `o agente parou no teto: ${ending.error}${denied}` }
    case "TimedOut":
      return {
        _tag: "Failed",
        cause: `agente passou do limite de ${limit}${denied}`,
        signature: "tempo_esgotado",
        timedOut: true,
      }
    case "Failed": {
      const cause = `o agente ${ending.exit ?? "falhou"}${ending.error ? `: ${ending.error}` : ""}`
      const signature = `${ending.exit ?? ""} ${likeness(ending.error?.split(" | ").at(-1) ?? "")}`
      return { _tag: "Failed", cause: cause + denied, signature, timedOut: false }
    }
    case "Finished":
      return verdict?.state === "concluded" || kind === "comando"
        ? { _tag: "Concluded", title: verdict?.title, summary: verdict?.summary }
        : blocked(withoutVerdict(lastWords))
  }
}
