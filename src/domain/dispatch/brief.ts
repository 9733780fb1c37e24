import { formatLabels, type StoryLabels } from "../cleanup/labels.ts"
import type { Project } from "../projects/projects.ts"
import { limitInstruction } from "../waves/next-story.ts"
import type { Story } from "../waves/story.ts"
import type { Wave } from "../waves/wave.ts"

/** The status and the role in which a dispatched story starts. */
export const startOf = ({
  limit,
}: Pick<Wave, "limit">): Pick<Story, "status"> & { role: NonNullable<Story["role"]> } =>
  limit === "plano" ? { status: "plan", role: "planejamento" } : { status: "exec", role: "implementacao" }

/** What the rules tell the agent to run, and what a notice does. It need not ask before running these. */
export const reportingCommands = [
  "orq us status",
  "orq mr add",
  "orq entrega registrar",
  "orq pend add",
  "orq pend ver",
]

export interface Assignment {
  readonly story: Pick<Story, "key">
  readonly wave: Pick<Wave, "limit">
  readonly delivery: Project["delivery"]
  readonly worktree: string
  readonly branch: string
  readonly tmpFolder: string
  readonly labels: StoryLabels
}

const handOver = ({ story: { key }, wave, delivery }: Assignment): string => {
  if (wave.limit === "plano")
    return `Peça a aprovação do plano com \`orq pend add ${key} --tipo autorizacao "<plano>"\`.`
  return delivery === "pr"
    ? `Registre a MR com \`orq mr add ${key} <url>\`.`
    : `Depois do push, registre a entrega com \`orq entrega registrar ${key}\`.`
}

/** Paths are spelt out, since an agent that Herdr resumes after a restart no longer has its tab's variables. */
export const dispatchRules = (assignment: Assignment): ReadonlyArray<string> => {
  const { story, wave, worktree, branch, tmpFolder, labels } = assignment
  return [
    `Trabalhe em ${worktree}, na branch ${branch}, e deixe os arquivos temporários em ${tmpFolder} ($TMPDIR).`,
    `Limite da onda: ${limitInstruction[wave.limit]}.`,
    `Registre o andamento com \`orq us status ${story.key} <status>\`.`,
    handOver(assignment),
    `Pergunte com \`orq pend add ${story.key} --tipo duvida "<texto>"\`, ou \`--tipo autorizacao\`.`,
    `Rotule o que criar no Docker com ${formatLabels(labels)}.`,
  ]
}

/** How a dispatched story stands to its unmerged dependencies. */
export interface Stacking {
  readonly branches: ReadonlyArray<string>
  /** The branch that its MR should target, if not the base. */
  readonly target: string | null
  readonly base: string
  /** What is left of a merge of them that did not go through. */
  readonly conflict: string | undefined
  /** The dependencies whose deliveries were closed without a merge. */
  readonly dropped: ReadonlyArray<string>
}

export const stackingRules = ({ branches, target, base, conflict, dropped }: Stacking): ReadonlyArray<string> => {
  const doubts = dropped.map(
    (key) => `${key}, da qual esta US depende, foi descartada sem merge. Pergunte como seguir antes de começar.`,
  )
  if (branches.length === 0) return doubts
  const all = branches.join(", ")
  return [
    ...doubts,
    conflict
      ? `Esta US parte de ${all}. Antes de tudo, conclua o merge delas. ${conflict.replaceAll("\n", " ")}`
      : `O código de ${all}, ainda sem merge, já está na sua branch.`,
    target
      ? `A MR tem como alvo ${target}, e não ${base}, até o merge dessa branch.`
      : `A MR tem como alvo ${base}, como draft até o merge delas.`,
  ]
}
