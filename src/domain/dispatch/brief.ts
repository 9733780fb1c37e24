import { formatLabels, type StoryLabels } from "../cleanup/labels.ts"
import { fenced, paragraphs } from "../motor/markdown.ts"
import type { Project } from "../projects/projects.ts"
import { questionsFolder } from "../questions/file-path.ts"
import { shellWord } from "../text.ts"
import type { Story } from "../waves/story.ts"
import type { Wave } from "../waves/wave.ts"
import { type AgentPurpose, startOf } from "./assignment.ts"

/** What the rules tell the agent to run, and what a notice does. It need not ask before running these. */
export const reportingCommands = [
  "orq us status",
  "orq us ver",
  "orq us parecer",
  "orq mr add",
  "orq entrega registrar",
  "orq pend add",
  "orq pend importar",
  "orq pend ver",
  "orq esperar",
]

/** What an agent needs outside its worktree. */
export interface AgentFiles {
  readonly brief: string
  readonly plan: string
  readonly review: string
  /** The folder for its question files. */
  readonly questions: string
  readonly tmpFolder: string
}

export const agentFiles = (
  { workFolder, tmpFolder }: { readonly workFolder: string; readonly tmpFolder: string },
  purpose: AgentPurpose,
): AgentFiles => ({
  brief: `${workFolder}/${purpose === "revisao" ? "brief-revisao" : "brief"}.md`,
  plan: `${workFolder}/plano.md`,
  review: `${workFolder}/revisao.md`,
  questions: `${workFolder}/${questionsFolder}`,
  tmpFolder,
})

export interface Assignment {
  /** As it was before the dispatch. */
  readonly story: Pick<Story, "key" | "status">
  readonly wave: Pick<Wave, "limit">
  readonly delivery: Project["delivery"]
  readonly worktree: string
  readonly branch: string
  readonly files: AgentFiles
  readonly labels: StoryLabels
}

const task = ({ story: { key }, wave, delivery, files }: Assignment): string => {
  if (wave.limit === "plano") {
    return `Escreva o plano em ${files.plan}, sem implementar nada, e peça a aprovação dele numa pendência de autorizacao.`
  }
  return delivery === "pr"
    ? `Implemente a US, faça o push, abra a MR e registre-a com \`orq mr add ${key} <url>\`.`
    : `Implemente a US, faça o push e registre a entrega com \`orq entrega registrar ${key}\`.`
}

/** Paths are spelt out, since an agent that Herdr resumes after a restart no longer has its tab's variables. */
export const workerRules = (assignment: Assignment): ReadonlyArray<string> => {
  const { story, wave, worktree, branch, files, labels } = assignment
  const setStatus = (status: string): string => `\`orq us status ${story.key} ${status}\``
  return [
    `Trabalhe em ${worktree}, na branch ${branch}, e deixe os arquivos temporários em ${files.tmpFolder} ($TMPDIR).`,
    ...(story.status === "wait"
      ? []
      : [`Outro agente começou esta US. Veja o que já foi feito com \`git status\` e \`orq us ver ${story.key}\`.`]),
    task(assignment),
    `Ao terminar, rode ${setStatus("rev")} e pare. Revisão, merge, done e limpeza são do coordenador.`,
    `Uma linha que começa com [orq] pode trazer mais trabalho, e o parecer de um revisor fica em ${files.review}. Rode então ${setStatus(startOf(wave).status)} antes, e ${setStatus("rev")} depois.`,
    `Rotule o que criar no Docker com ${formatLabels(labels)}.`,
  ]
}

export interface ReviewTerms {
  /** The ref that the change is to be merged into. */
  readonly against: string
}

export const reviewerRules = (assignment: Assignment, { against }: ReviewTerms): ReadonlyArray<string> => {
  const { story, wave, worktree, files, labels } = assignment
  const work =
    wave.limit === "plano"
      ? `o plano em ${files.plan}`
      : `a mudança com \`git diff ${shellWord(`${against}...HEAD`)}\`, em ${worktree}`
  return [
    `Você é o revisor desta US. Leia ${work}.`,
    `Não edite o worktree, nem faça commit, push ou merge. Arquivos temporários ficam em ${files.tmpFolder} ($TMPDIR).`,
    "Peça mudanças só pelo que impediria o merge: um erro, um requisito que falta, um teste enfraquecido.",
    `Escreva o parecer em ${files.review}: o que mudar, onde e por quê.`,
    `Ao terminar, rode \`orq us parecer ${story.key} aprovada\` ou \`orq us parecer ${story.key} mudancas\`, e pare. O passo seguinte é do coordenador.`,
    `Rotule o que criar no Docker com ${formatLabels(labels)}.`,
  ]
}

/** For an agent that gets the story back with no word from the coordinator. */
export const anotherRound = (purpose: AgentPurpose, { brief, review }: AgentFiles): string =>
  purpose === "revisao"
    ? `Há uma nova rodada para revisar. Siga de novo ${brief}.`
    : `A US voltou da revisão. Atenda ao parecer em ${review}.`

export const instructionsSection = (texts: ReadonlyArray<string>): string | undefined =>
  texts.length === 0 ? undefined : paragraphs("## Instruções do coordenador", ...texts)

export const questionFileExample = `---
tipo: decisao
titulo: Como arredondar o frete?
autor: agente da US
opcoes:
  - { id: 1, titulo: Por item, recomendada: true }
  - { id: 2, titulo: No total }
---
## Contexto
O que a pessoa precisa saber, sem ter lido a conversa.
## Pergunta
Uma só.
## Recomendação
A sua escolha, e por quê.
## O que fica bloqueado
O que espera pela resposta.
## Evidências
Arquivos, comandos e saídas.`

export const askingSection = ({ story: { key }, files }: Assignment): string =>
  paragraphs(
    "## Como perguntar a uma pessoa",
    `1. Escreva ${files.questions}/<nome-curto>.md como abaixo. Os outros tipos são duvida e autorizacao, que dispensam \`opcoes\` e Recomendação.`,
    fenced(questionFileExample),
    `2. Rode \`orq pend importar <arquivo>\`, que dá a \`chave\` da pendência ou diz o que corrigir. Para uma pergunta de uma linha, basta \`orq pend add ${key} --tipo duvida "<texto>"\`.`,
    "3. Espere com `orq esperar '<chave>' --por resposta --limite 9m`, e repita se o tempo se esgotar. O resultado traz a resposta: siga-a. Quem resolve a pendência é o coordenador.",
  )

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
