import type { ClaimStep } from "../../domain/motor/claim.ts"
import { formatCost } from "../../domain/motor/spending.ts"
import { isRunning, type MotorStory, type MotorView } from "../../domain/motor/state.ts"
import type { CauseKind } from "../../domain/motor/turn.ts"
import { plural, replaceUnsafe } from "../../domain/text.ts"
import { type Content, type Html, html } from "../html.ts"
import { withoutPanes } from "../panes.ts"
import { facts, type Look, look } from "./basics.ts"

const phases = ["Preparo", "Agente", "Verificação", "Entrega"] as const

const steps: Record<ClaimStep, readonly [phase: (typeof phases)[number], words: string]> = {
  reivindicar: ["Preparo", "reivindicando"],
  buscar: ["Preparo", "buscando a base"],
  recursos: ["Preparo", "reservando recursos"],
  worktree: ["Preparo", "abrindo o worktree"],
  mesclar: ["Preparo", "mesclando a base"],
  preparar: ["Preparo", "preparando"],
  agente: ["Agente", "agente trabalhando"],
  verificar: ["Verificação", "verificando"],
  commit: ["Verificação", "fazendo o commit"],
  revisor: ["Verificação", "revisor lendo"],
  push: ["Entrega", "fazendo o push"],
  entregar: ["Entrega", "entregando"],
  avisar: ["Entrega", "avisando o tracker"],
}

const causes: Record<CauseKind, string> = {
  inicial: "trabalho inicial",
  conflito: "conflito",
  verificar: "verificação falhou",
  hook: "hook recusou",
  revisor: "pedido do revisor",
  ci: "pipeline falhou",
  revisao: "comentários da revisão",
  pedido: "pedido seu",
}

export const stepLook = ({ step, nextCause, takenOver, delivered }: MotorStory): Look | undefined => {
  if (step) return look(steps[step][1], "active", "motor")
  if (takenOver) return look("assumida por uma pessoa", "neutral", "blocked")
  return nextCause && delivered ? look("outra rodada na fila", "neutral", "redo") : undefined
}

export const motorLook = (motor: MotorView): Look => {
  if (motor.state === "interrompido") return look("interrompido", "bad", "failed")
  if (motor.state === "em_pausa") return look("em pausa", "attention", "idle")
  if (!isRunning(motor)) return look("parado", "neutral", "power")
  return motor.run?.mode === "B" && !motor.enabled
    ? look("desligado", "neutral", "power")
    : look("rodando", "good", "working")
}

export const phaseTrack = (step: ClaimStep): Html => {
  const reached = phases.indexOf(steps[step][0])
  return html`<ol class="track" aria-label="Etapas">${phases.map(
    (phase, index) =>
      html`<li class="${index < reached && "passed"}" aria-current="${index === reached ? "step" : "false"}">${phase}</li>`,
  )}</ol>`
}

/** An agent tells its cost only when its turn ends. */
const isFirstTurn = ({ costUsd, turnsOfUnknownCost }: MotorStory): boolean =>
  costUsd === null && turnsOfUnknownCost === 0

export const workFacts = (work: MotorStory): Html =>
  facts(
    work.cause && `rodada ${work.round} (${causes[work.cause]})`,
    work.turns > 0 && plural(work.turns, "turno"),
    work.turns > 0 && (isFirstTurn(work) ? "custo ao fim do turno" : formatCost(work)),
  )

/** It stays scrolled to its end as it grows. */
export const logView = (id: string, text: string, size: "short" | "tall"): Content => {
  const shown = replaceUnsafe(withoutPanes(text), (character) => ("\n\t".includes(character) ? character : ""))
  return (
    text !== "" &&
    html`<div id="${id}" class="log ${size}" role="group" aria-label="Log" tabindex="0" data-log><pre>${shown}</pre></div>`
  )
}
