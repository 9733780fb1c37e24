import * as Schema from "effect/Schema"
import { Flag, key, NullableInt, NullableString } from "../schema.ts"

/** Why an agent is run. It gets this as `ORQ_CAUSA`. */
export const CauseKind = Schema.Literal(
  "conflito",
  "inicial",
  "verificar",
  "hook",
  "revisor",
  "ci",
  "revisao",
  "pedido",
)
export type CauseKind = typeof CauseKind.Type

/** A reason for a turn. It is open until a turn that was given it concludes. */
export const Cause = Schema.Struct({
  id: Schema.Int,
  story: key("us", Schema.String),
  /** `resposta` is a person's answer, which starts no turn by itself but joins the next one. */
  kind: key("causa", Schema.Literal(...CauseKind.literals, "resposta")),
  /** The same for the same thing: a tree and its failed check, a pipeline, a comment. */
  evidence: key("evidencia", Schema.String),
  /** One line, for a person. */
  summary: key("resumo", Schema.String),
  /** What the agent is shown. */
  text: key("texto", Schema.String),
  /** Where a review comment is answered. */
  thread: key("discussao", NullableString),
  /** The latest turn that was given it. */
  turnId: key("turno", NullableInt),
  handled: key("tratada", Flag),
})
export type Cause = typeof Cause.Type
export type NewCause = Pick<Cause, "kind" | "evidence" | "summary"> & Partial<Pick<Cause, "text" | "thread">>

export const TurnResult = Schema.Literal("concluido", "bloqueado", "falhou", "interrompido")
export type TurnResult = typeof TurnResult.Type

const Cost = Schema.NullOr(Schema.Number)
const usageFields = {
  costUsd: key("custo_usd", Cost),
  inputTokens: key("tokens_entrada", NullableInt),
  outputTokens: key("tokens_saida", NullableInt),
}
export const StoredUsage = Schema.parseJson(Schema.Struct(usageFields))

/** One run of an agent. Its row is written before it starts. */
export const Turn = Schema.Struct({
  id: Schema.Int,
  story: key("us", Schema.String),
  role: key("papel", Schema.Literal("agente", "revisor")),
  cause: key("causa", CauseKind),
  /** A person asked for it or answered before it, which starts the count of rounds again. */
  requested: key("a_pedido", Flag),
  conversation: key("conversa", NullableString),
  startedAt: key("inicio", Schema.String),
  endedAt: key("fim", NullableString),
  result: key("resultado", Schema.NullOr(TurnResult)),
  title: key("titulo", NullableString),
  summary: key("resumo", NullableString),
  ...usageFields,
  /** The conversation's running totals after it, from which the next turn's own usage is worked out. */
  totals: key("totais", Schema.NullOr(StoredUsage)),
  /** What it left in the worktree has been read. */
  collected: key("coletado", Flag),
  /** It is part of an announced delivery, or of a branch that has ended. */
  closed: key("encerrado", Flag),
})
export type Turn = typeof Turn.Type

/** The first cause of a story that a tracker offered, and that no person listed. */
export const offeredEvidence = "oferecida"

/** The agent's own change failed one of our checks. */
const isRepair = (kind: Cause["kind"]): boolean => kind === "verificar" || kind === "hook" || kind === "revisor"

/** It came from outside, after the change was made. */
export const isFeedback = (kind: Cause["kind"]): boolean => kind === "ci" || kind === "revisao" || kind === "conflito"

export const isFromPerson = ({ kind }: Pick<Cause, "kind">): boolean => kind === "pedido" || kind === "resposta"

export const isOpenCause = ({ handled }: Cause): boolean => !handled

const isConcluded = ({ role, result }: Turn): boolean => role === "agente" && result === "concluido"

/** The agent's finished turns that the next delivery will carry. */
export const undelivered = (turns: ReadonlyArray<Turn>): ReadonlyArray<Turn> =>
  turns.filter((turn) => isConcluded(turn) && !turn.closed)

/** The reviewer has approved since the agent last changed anything. */
export const isReviewed = (turns: ReadonlyArray<Turn>): boolean => {
  const last = undelivered(turns).at(-1)
  return !last || turns.some(({ id, role, result }) => role === "revisor" && result === "concluido" && id > last.id)
}

export interface NextTurn {
  readonly kind: CauseKind
  readonly causes: ReadonlyArray<Cause>
  readonly requested: boolean
}

/** A turn deals with one kind of cause, the most pressing, and hears whatever a person has said. */
export const nextTurn = (causes: ReadonlyArray<Cause>): NextTurn | undefined => {
  const open = causes.filter(isOpenCause)
  const kind = CauseKind.literals.find((each) => open.some((cause) => cause.kind === each))
  if (kind === undefined) return undefined
  const requested = open.some(isFromPerson)
  return {
    kind: kind === "inicial" && requested ? "pedido" : kind,
    causes: open.filter((cause) => cause.kind === kind || isFromPerson(cause)),
    requested,
  }
}

/**
 * Turns for this cause since a person last spoke. A repair's count starts again at each turn that makes a change, and
 * includes it. Feedback's runs on through other feedback, or a red pipeline and a review bot would take turns for ever.
 */
export const roundsSpent = (turns: ReadonlyArray<Turn>, kind: CauseKind): number => {
  const concluded = turns.filter(isConcluded)
  const startsCount = ({ cause, requested }: Turn): boolean =>
    requested || cause === "inicial" || (isRepair(kind) && !isRepair(cause))
  const stretch = concluded.slice(Math.max(concluded.findLastIndex(startsCount), 0))
  return stretch.filter(({ cause }, index) => cause === kind || (isRepair(kind) && index === 0)).length
}

/** Whether a person must be asked first: the rounds are spent, or a turn has already had this very evidence. */
export const isOverLimit = (
  { kind, causes, requested }: NextTurn,
  history: { readonly turns: ReadonlyArray<Turn>; readonly causes: ReadonlyArray<Cause> },
  rounds: number,
): boolean => {
  if (requested || kind === "inicial") return false
  const paidFor = new Set(history.causes.filter((cause) => !isOpenCause(cause)).map(({ evidence }) => evidence))
  return roundsSpent(history.turns, kind) >= rounds || causes.every(({ evidence }) => paidFor.has(evidence))
}

/** The title and summary of the change itself. A repair speaks of less, unless a hook refused the title. */
export const describeChange = (turns: ReadonlyArray<Turn>): { readonly title?: string; readonly summary?: string } => {
  const all = undelivered(turns)
  const main = all.filter(({ cause }) => !isRepair(cause) && cause !== "conflito")
  const titles = [...all, ...main, ...all.filter(({ cause }) => cause === "hook")]
  return {
    title: titles.findLast(({ title }) => title)?.title ?? undefined,
    summary: [...all, ...main].findLast(({ summary }) => summary)?.summary ?? undefined,
  }
}

/** The agent's account of the story's change, rather than of a later fix. */
export const summaryOf = (turns: ReadonlyArray<Turn>): string | null => {
  const told = turns.filter(({ role, result, summary }) => role === "agente" && result === "concluido" && summary)
  return (told.findLast(({ cause }) => cause === "inicial") ?? told[0])?.summary ?? null
}
