import * as Data from "effect/Data"
import type { ErrorCode, OrqError } from "../errors.ts"
import { isSystemic, type SourceFailure } from "../sources/source-failure.ts"

export type StoryFailureKind =
  | "bloqueada"
  | "sem_mudanca"
  | "preparar_falhou"
  | "verificar_falhou"
  | "tempo_esgotado"
  | "nao_encontrada"
  | "segredo_no_commit"
  | "recusada"
  | "rodadas"
  | "orcamento"
  | "dependencia_descartada"
  /** Nothing says whether the story or the environment is at fault. */
  | "sem_classe"

export interface VerdictOption {
  readonly id: number
  readonly title: string
  readonly description: string
  readonly recommended: boolean
}

/** This story cannot be delivered as it is. It costs an attempt, and the next story is tried. */
export class StoryFailure extends Data.TaggedError("StoryFailure")<{
  readonly kind: StoryFailureKind
  readonly message: string
  /** For a failure that may be the environment's: equal for two that look like one cause. */
  readonly signature?: string | undefined
  /** Only a person can fix it, so no turn is run until the question is answered. */
  readonly needsAnswer?: boolean | undefined
  /** Its question was stored together with what caused it. */
  readonly charged?: boolean | undefined
  /** The agent's own question, if that is why it stopped. */
  readonly asked?: { readonly question: string; readonly options: ReadonlyArray<VerdictOption> } | undefined
}> {}

/** A failure that would strike every story. It costs no attempt, and the run stops or pauses. */
export class Outage extends Data.TaggedError("Outage")<{
  readonly reason: string
  readonly message: string
  /** Epoch milliseconds, if the source said when to come back. */
  readonly retryAt?: number | undefined
}> {}

/** Someone else has the story, or has cancelled it. Nothing failed. */
export class Withdrawn extends Data.TaggedError("Withdrawn")<{ readonly message: string }> {}

export type Setback = StoryFailure | Outage | Withdrawn
export type ActionError = Setback | SourceFailure | OrqError

/** Paths, ids and times differ from story to story, even when the cause is one. */
export const likeness = (text: string): string => text.replace(/\S*[\d/]\S*/g, "#")

export const storyFailure = (kind: StoryFailureKind, message: string): StoryFailure =>
  new StoryFailure({ kind, message })

export const forPerson = (kind: StoryFailureKind, message: string): StoryFailure =>
  new StoryFailure({ kind, message, needsAnswer: true })

/** An error's message is not among the fields that a spread copies. */
export const amended = (failure: StoryFailure, change: Partial<StoryFailure>): StoryFailure =>
  new StoryFailure({ ...failure, message: failure.message, ...change })

export const unclassified = (message: string, signature: string, kind: StoryFailureKind = "sem_classe"): StoryFailure =>
  new StoryFailure({ kind, message, signature })

const ofOneStory: ReadonlyArray<ErrorCode> = ["recursos_invalido", "projeto_nao_configurado"]
const ofSomeoneElse: ReadonlyArray<ErrorCode> = ["us_reivindicada", "limpeza_em_andamento"]

/** By tag, class and code, never by wording: a story about rate limits is no outage. */
export const classify = (error: ActionError): Setback => {
  const { message } = error
  switch (error._tag) {
    case "SourceFailure":
      if (isSystemic(error.class)) return new Outage({ reason: error.class, message, retryAt: error.retryAt })
      return error.class === "proibido"
        ? unclassified(message, likeness(message), "recusada")
        : storyFailure("nao_encontrada", message)
    case "OrqError":
      if (ofSomeoneElse.includes(error.code)) return new Withdrawn({ message })
      return ofOneStory.includes(error.code)
        ? storyFailure("recusada", message)
        : new Outage({ reason: error.code, message })
    default:
      return error
  }
}

export const maxAttempts = 3
const streakLimit = 3

/** The stories in a row that have failed alike. */
export interface Streak {
  readonly signature: string | undefined
  readonly stories: ReadonlyArray<string>
}

export const noStreak: Streak = { signature: undefined, stories: [] }

export const extendStreak = (streak: Streak, story: string, { signature }: StoryFailure): Streak =>
  signature === undefined
    ? noStreak
    : { signature, stories: [...new Set([...(signature === streak.signature ? streak.stories : []), story])] }

export const outageOfStreak = ({ stories }: Streak, { message }: StoryFailure): Outage | undefined =>
  stories.length < streakLimit
    ? undefined
    : new Outage({ reason: "falha_repetida", message: `a mesma falha em ${stories.join(", ")}: ${message}` })
