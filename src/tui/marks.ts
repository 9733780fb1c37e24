import { type Delivery, isFinished } from "../domain/deliveries/delivery.ts"
import type { Approval, MergeState, Pipeline } from "../domain/deliveries/merge-request.ts"
import { paneLink } from "../domain/herdr/pane-link.ts"
import type { QuestionOption } from "../domain/questions/question.ts"
import type { PaneView } from "../domain/sources/observation.ts"
import type { SpecState } from "../domain/specs/spec.ts"
import { type Status, type Story, statusLabel } from "../domain/waves/story.ts"
import { clip, gap, joined, type Line, muted, type Span, type Style, span } from "./text.ts"
import type { Colour } from "./theme.ts"

/** A glyph, and what the legend says of it. */
export interface Mark {
  readonly glyph: Span
  readonly meaning: string
}

const mark = (glyph: string, colour: Colour, meaning: string): Mark => ({ glyph: span(glyph, { colour }), meaning })

export const dot = muted(" · ")

/** Each is a key, a space and what it does. */
export const hints = (...entries: ReadonlyArray<string>): Line =>
  joined(
    dot,
    entries.map((entry) => [span(entry.split(" ")[0] ?? "", { bold: true }), muted(entry.replace(/^\S+/, ""))]),
  )

export const explained = ({ glyph, meaning }: Mark): Line => [glyph, muted(` ${meaning}`)]

export const agentMarks: Record<NonNullable<PaneView["status"]> | "none", Mark> = {
  working: mark("●", "yellow", "trabalhando"),
  blocked: mark("⚠", "red", "bloqueado"),
  idle: mark("·", "muted", "ocioso"),
  done: mark("✓", "green", "terminou"),
  unknown: mark("○", "muted", "sem agente"),
  ausente: mark("✗", "red", "pane sumiu"),
  none: mark("–", "muted", "sem pane"),
}

export const agentMark = (pane: PaneView | null): Mark => agentMarks[pane?.status ?? "none"]

export const motorMarks = {
  working: mark("◆", "yellow", "motor trabalhando"),
  resting: mark("◇", "muted", "do motor"),
} as const

const pipelineMarks: Partial<Record<Pipeline, Mark>> = {
  sucesso: mark("✓", "green", "pipeline passou"),
  falhou: mark("✗", "red", "pipeline falhou"),
  rodando: mark("◐", "yellow", "pipeline rodando"),
  pendente: mark("◌", "muted", "pipeline na fila"),
}

const approvalMarks: Partial<Record<Approval, Mark>> = {
  aprovada: mark("★", "green", "aprovada"),
  pendente: mark("☆", "muted", "falta aprovação"),
}

const changesMark = mark("✎", "orange", "mudanças pedidas")
const conflictMark = mark("⇄", "red", "conflito")

export const staleMark = mark("*", "muted", "a última consulta falhou")

export const deliveryLegend: ReadonlyArray<Mark> = [
  ...Object.values(pipelineMarks),
  ...Object.values(approvalMarks),
  changesMark,
  conflictMark,
  staleMark,
]

/** None once it is merged or closed: they no longer matter. */
export const deliveryMarks = (delivery: Delivery): ReadonlyArray<Mark> => {
  const { pipeline, approval, changesRequested, conflict } = delivery
  const review = changesRequested ? changesMark : approval && approvalMarks[approval]
  const marks = [pipeline && pipelineMarks[pipeline], review, conflict && conflictMark]
  return isFinished(delivery) ? [] : marks.filter((each): each is Mark => Boolean(each))
}

export const stateStyles: Record<MergeState, Style> = {
  draft: { colour: "red" },
  aberta: {},
  pronta: { colour: "green" },
  mesclada: { colour: "muted", struck: true },
  fechada: { colour: "purple", italic: true },
}

export const deliveryLabel = ({ label, state, url, error }: Delivery, width: number): Line => [
  ...clip([span(label, { link: url, ...(state && stateStyles[state]) })], width),
  ...(error ? [staleMark.glyph] : []),
]

export const deliveryTags = ({ infrastructure, ofSpec }: Delivery): Line =>
  joined(gap(1), [
    infrastructure ? [span("[IaC]", { colour: "orange" })] : [],
    ofSpec ? [span("[spec]", { colour: "purple" })] : [],
  ])

/** A branch's name would otherwise take the title's room. */
const longestLabel = 24

export const deliveryLine = (delivery: Delivery, coloured: boolean): Line =>
  joined(gap(1), [
    deliveryLabel(delivery, longestLabel),
    deliveryTags(delivery),
    !coloured && delivery.state ? [span(delivery.state)] : [],
    ...deliveryMarks(delivery).map(({ glyph }) => [glyph]),
  ])

const statusColours: Record<Status, Colour> = {
  wait: "muted",
  plan: "purple",
  exec: "yellow",
  rev: "blue",
  done: "green",
}

export const paneArrow = (paneId: string | null): Line => (paneId ? [muted("↗", { link: paneLink(paneId) })] : [])

export const statusLine = ({ status, round, paneId, cancelled }: Story): Line => {
  if (cancelled) return [muted("cancelada", { italic: true })]
  const link = paneId && paneLink(paneId)
  const label = span(statusLabel[status] + (round === null || status === "done" ? "" : ` r${round}`), {
    colour: statusColours[status],
    link,
  })
  return link ? [label, span(" ↗", { colour: "muted", link })] : [label]
}

const kinds: ReadonlyMap<string, Span> = new Map([
  ["duvida", span("dúvida", { colour: "cyan" })],
  ["autorizacao", span("autorização", { colour: "orange" })],
  ["decisao", span("decisão", { colour: "magenta" })],
  ["validacao", span("validação", { colour: "purple" })],
])

export const kindLabel = (kind: string): Span => kinds.get(kind) ?? span(kind)

export const optionLabel = ({ title, recommended }: QuestionOption): Line => [
  ...(recommended ? [span("★ ", { colour: "green" })] : []),
  span(title),
  ...(recommended ? [span(" (recomendada)", { colour: "green" })] : []),
]

export const specLabels: Record<SpecState, Span> = {
  registrada: muted("spec registrada"),
  em_validacao: span("spec em validação", { colour: "orange" }),
  aprovada: span("spec aprovada", { colour: "green" }),
  mudou: span("spec mudou depois de aprovada", { colour: "red" }),
  mesclada: muted("spec mesclada"),
}
