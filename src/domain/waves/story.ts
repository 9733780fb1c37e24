import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { BranchDelivery, deliveriesOf, MergeRequest } from "../deliveries/delivery.ts"
import { type OrqError, type Parsed, problem } from "../errors.ts"
import { Question } from "../questions/question.ts"
import { key, NullableInt, NullableString } from "../schema.ts"
import { PaneView, TrackerView } from "../sources/observation.ts"
import { Spec } from "../specs/spec.ts"
import { Timestamp } from "../time.ts"
import { StoryKey } from "./refs.ts"

export const Status = Schema.Literal("wait", "plan", "exec", "rev", "done")
export type Status = typeof Status.Type

export const statusLabel: Record<Status, string> = {
  wait: "Wait",
  plan: "Plan",
  exec: "Exec",
  rev: "Rev",
  done: "Done",
}

export const Role = Schema.Literal("planejamento", "implementacao", "revisao")
export type Role = typeof Role.Type

export const Story = Schema.Struct({
  id: Schema.String,
  key: key("chave", StoryKey),
  project: key("projeto", Schema.String),
  ref: Schema.Int,
  waveId: key("onda_id", Schema.Int),
  position: key("posicao", Schema.Int),
  dependsOn: key("depende_de", Schema.Array(StoryKey)),
  status: Status,
  paneId: key("pane_id", NullableString),
  role: key("papel", Schema.NullOr(Role)),
  round: key("rodada", NullableInt),
  /** What the agent in its pane runs, as that was reported. */
  model: key("modelo", NullableString),
  effort: key("esforco", NullableString),
  waitReason: key("espera_motivo", NullableString),
  updatedAt: key("atualizado_em", Timestamp),
  mergeRequests: key("mrs", Schema.Array(MergeRequest)),
  questions: key("pendencias", Schema.Array(Question)),
  pane: key("herdr", Schema.NullOr(PaneView)),
  tracker: key("taiga", TrackerView),
  /** The declared title, else the tracker's. */
  title: key("titulo", NullableString),
  statusSince: key("status_desde", Timestamp),
  cancelled: key("cancelada", Schema.Boolean),
  branches: key("entregas", Schema.Array(BranchDelivery)),
  spec: Schema.NullOr(Spec),
  /** Its branch and worktree are of orq's own making, by a dispatch or by the motor. */
  managed: key("gerenciada", Schema.Boolean),
}).annotations({ identifier: "US" })
export type Story = typeof Story.Type

export const isInProgress = ({ status }: Pick<Story, "status">): boolean => status !== "wait" && status !== "done"

/** Whoever worked on it has finished, or has left it for review. */
export const isHandedOver = (story: Story): boolean =>
  story.status === "done" || (story.status === "rev" && deliveriesOf(story).length > 0)

/** `claude-opus-4 (high)`. */
export const modelName = ({ model, effort }: Pick<Story, "model" | "effort">): string | null =>
  model && effort ? `${model} (${effort})` : (model ?? effort)

export const openQuestions = (story: Story): ReadonlyArray<Question> => story.questions.filter(({ open }) => open)

/** Cancelling stops only the motor's agent, so any other that is still at work on the story has to be told. */
export const cancelledProblem = ({ key }: Pick<Story, "key">): OrqError =>
  problem(
    "us_cancelada",
    `${key} foi cancelada`,
    `pare o trabalho nela; \`orq explicar ${key}\` diz o motivo, e \`orq us cancelar ${key} --desfazer\` a traz de volta`,
  )

/** What is left undefined keeps its value. */
export interface StatusChange {
  readonly status: Status
  readonly paneId?: string | undefined
  readonly role?: Role | undefined
  readonly round?: number | undefined
  readonly model?: string | undefined
  readonly effort?: string | undefined
  readonly force?: boolean | undefined
}

/** The part of a change that differs from what is stored, in the journal's words; undefined if none does. */
export const statusDifference = (
  story: Pick<Story, "key" | "status" | "paneId" | "role" | "round" | "model" | "effort">,
  { status, paneId, role, round, model, effort, force }: StatusChange,
): Parsed<Readonly<Record<string, unknown>> | undefined> => {
  const leavesDone = story.status === "done" && status !== "done"
  if (leavesDone && !force) {
    return Either.left(
      problem("transicao_invalida", `${story.key} está em done e não volta para ${status} sem --forcar`),
    )
  }
  const difference = {
    ...(status !== story.status && { de: story.status, para: status }),
    ...(paneId !== undefined && paneId !== (story.paneId ?? "") && { pane_id: paneId }),
    ...(role !== undefined && role !== story.role && { papel: role }),
    ...(round !== undefined && round !== story.round && { rodada: round }),
    ...(model !== undefined && model !== story.model && { modelo: model, modelo_antes: story.model ?? undefined }),
    ...(effort !== undefined && effort !== story.effort && { esforco: effort }),
    ...(leavesDone && { forcado: true }),
  }
  return Either.right(Object.keys(difference).length === 0 ? undefined : { status, ...difference })
}
