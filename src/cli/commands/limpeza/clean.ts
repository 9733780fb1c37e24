import * as Effect from "effect/Effect"
import { type Cleaning, cleanupServices } from "../../../controllers/cleanup/services.ts"
import { cleanStory } from "../../../controllers/cleanup/story.ts"
import { cleanWave } from "../../../controllers/cleanup/wave.ts"
import {
  type Cleanup,
  type CleanupCondition,
  conditionOf,
  type Item,
  Report,
  reportOf,
} from "../../../domain/cleanup/report.ts"
import { problem } from "../../../domain/errors.ts"
import { waveKey } from "../../../domain/waves/refs.ts"
import { Conditions } from "../../../store/attention/conditions.ts"
import { cleanupController, closingController } from "../../../store/cleanup/cleanup.ts"
import { read } from "../../../store/db/database.ts"
import { findStory } from "../../../store/waves/stories.ts"
import { command } from "../../kit/command.ts"
import { type Doc, type Tone, toned, warning } from "../../kit/doc.ts"
import type { Output } from "../../kit/output.ts"
import { flag, optionalArgument, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const tones: Record<Item["state"], Tone> = {
  remover: "cyan",
  removido: "green",
  ausente: "dim",
  preservado: "yellow",
  falhou: "red",
}

const itemView = ({ kind, target, state, reason, recovery }: Item): Doc => [
  ["  ", toned(tones[state], state.padEnd(12)), kind.padEnd(18), target],
  reason && [" ".repeat(14), recovery || state === "falhou" ? reason : toned("dim", reason)],
  recovery && [" ".repeat(14), "como resolver: ", recovery],
]

const view = ({ subject, dryRun, refusal, items, complete }: Report): Doc => {
  if (items === null) return [[toned("bold", subject), ": nada a limpar"]]
  const result = dryRun ? "simulação; nada foi removido" : complete ? "limpeza completa" : "limpeza incompleta"
  const canUndo = items.some(({ kind, state }) => state === "removido" && /^(worktree|branch|pasta)/.test(kind))
  return [
    [toned("bold", subject), ": ", refusal ? "limpeza recusada" : result],
    ...items.flatMap(itemView),
    canUndo && toned("dim", `para desfazer: orq restaurar ${subject}`),
  ]
}

/** These say nothing about the story's cleanup, only about this call. */
const passing: ReadonlyArray<CleanupCondition["reason"]> = ["limpeza_em_andamento", "nao_cancelada"]

interface Subject {
  readonly controller: string
  readonly key: string
  /** The command line that runs it again. */
  readonly retry: string
}

const conclude = (
  { controller, key, retry }: Subject,
  cleanup: Cleanup,
  dryRun: boolean,
  { print, note }: Output,
): Cleaning<void> =>
  Effect.gen(function* () {
    const condition = conditionOf(cleanup, retry)
    if (!dryRun && !(condition && passing.includes(condition.reason))) {
      const stands = condition && condition.reason !== "sem_recursos"
      yield* (yield* Conditions).set(controller, key, stands ? { ...condition, nextAttempt: null } : null)
    }
    yield* print(Report, reportOf(key, dryRun, cleanup), view)
    yield* note((cleanup.warnings ?? []).map(warning))
    if (cleanup.refusal) return yield* problem("limpeza_recusada", cleanup.refusal.message, cleanup.refusal.recovery)
    if (condition?.reason === "limpeza_falhou")
      return yield* problem("limpeza_falhou", condition.message, condition.recovery)
  })

export const clean = command({
  summary: "Remove o que uma US mesclada, ou uma onda terminada, deixou para trás.",
  details:
    "O que não passa numa conferência fica preservado, com o motivo. `orq restaurar` desfaz a remoção de branches, worktrees e pastas; a do Docker é definitiva.",
  example: "orq limpar TG-215 --dry-run",
  input: {
    ref: optionalArgument("ref", Value.storyRef, "a US"),
    waveId: flag("onda", Value.positive, "em vez de uma US, o que tem o rótulo desta onda no Docker"),
    dryRun: toggle("dry-run", "só mostra o plano"),
    force: toggle("forcar", "aceita por compatibilidade com o orq em Go; não dispensa nenhuma conferência"),
    discard: toggle(
      "descartar",
      "limpa, sem MR, uma US cancelada ou deixada numa onda encerrada; o que não foi mesclado vai para o resgate",
    ),
  },
  services: cleanupServices,
  run: ({ ref, waveId, dryRun, discard, force }, output) =>
    Effect.gen(function* () {
      const trigger = dryRun ? "dry-run" : "command"
      if (ref !== undefined && waveId === undefined) {
        const story = yield* read(findStory(ref))
        const retry = `orq limpar ${discard ? "--descartar " : ""}${story.key}`
        const subject = { controller: cleanupController, key: story.key, retry }
        return yield* conclude(subject, yield* cleanStory(story, { trigger, discard }), dryRun, output)
      }
      if (ref !== undefined || waveId === undefined)
        return yield* problem("uso", "informe uma US ou --onda <id>, não as duas")
      if (discard || force)
        return yield* problem("uso", `--${discard ? "descartar" : "forcar"} vale para uma US, não para --onda`)
      const subject = { controller: closingController, key: waveKey(waveId), retry: `orq limpar --onda ${waveId}` }
      yield* conclude(subject, yield* cleanWave(waveId, trigger), dryRun, output)
    }),
})
