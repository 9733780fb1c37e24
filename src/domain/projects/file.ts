import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { BranchName, RemoteName } from "../cleanup/resources.ts"
import { invalid, type Parsed } from "../errors.ts"
import { Label, Positive, parsedBy, Switch } from "../parsing/fields.ts"
import { key, optionalKey } from "../schema.ts"
import { quoted } from "../text.ts"
import { trackerNames } from "../trackers/descriptors.ts"

const described = <A, I>(schema: Schema.Schema<A, I>, description: string): Schema.Schema<A, I> =>
  schema.annotations({ description })

/** `[sleep, 5]` and `[true]` are words to whoever typed them. */
const Word = Schema.transform(Schema.Union(Schema.String, Schema.Number, Schema.Boolean), Schema.String, {
  decode: String,
  encode: (word) => word,
})

const Argv = Schema.NonEmptyArray(Word)
export type Argv = typeof Argv.Type

const parseDollars = (text: string): Parsed<number> => {
  if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(text)) {
    return invalid(`${quoted(text)} é ambíguo`, "escreva-o sem separador de milhar e com até duas casas decimais")
  }
  const value = /^\d*[.,]?\d+$/.test(text) ? Number(text.replace(",", ".")) : 0
  return value > 0
    ? Either.right(value)
    : invalid(`${quoted(text)} não é um valor em dólares maior que zero, como 2.50`)
}

const parseLogin = (text: string): Parsed<string> => {
  const login = text.trim().replace(/^@/, "")
  return /^\w[\w./-]*(\[bot\])?$/.test(login) ? Either.right(login) : invalid(`${quoted(text)} não é um login da forja`)
}

const Dollars = parsedBy(parseDollars)
const Labels = Schema.Array(Label)
const Logins = Schema.Array(parsedBy(parseLogin))

const Reaction = Schema.Literal("ci", "revisao", "conflito")
export type Reaction = typeof Reaction.Type

const AgentEntry = Schema.Struct({
  kind: key("tipo", Schema.Literal("comando", "claude", "codex")),
  argv: Schema.optional(described(Argv, "O programa, em `comando`; em `claude` e `codex`, argumentos a mais.")),
  limit: optionalKey("limite", described(Word, "Tempo máximo do agente, como 45m ou 1h30m.")),
})
export type AgentEntry = typeof AgentEntry.Type

const Entry = Schema.Struct({
  repo: described(Schema.String, "O clone local. Aceita ~ e caminhos relativos a este arquivo."),
  base: Schema.optional(BranchName),
  remote: optionalKey("remoto", RemoteName),
  tracker: Schema.optional(Schema.Literal("nenhum", ...trackerNames)),
  delivery: optionalKey("entrega", Schema.Literal("branch", "pr")),
  forge: optionalKey("forja", described(Schema.Literal("github", "gitlab"), "Se o nome do host não o diz.")),
  prepare: optionalKey("preparar", described(Argv, "Roda no worktree antes do agente.")),
  verify: optionalKey("verificar", described(Argv, "Precisa passar antes da entrega.")),
  agent: key("agente", AgentEntry),
  reviewer: optionalKey("revisor", AgentEntry),
  rounds: optionalKey("rodadas", Positive),
  parallel: optionalKey("paralelo", Positive),
  reactTo: optionalKey("reagir", described(Schema.Array(Reaction), "O que chama o agente de volta após a entrega.")),
  bots: Schema.optional(described(Logins, "Os bots de revisão cujos comentários o agente atende.")),
  budget: optionalKey(
    "orcamento",
    Schema.Struct({ story: optionalKey("us", Dollars), day: optionalKey("dia", Dollars) }),
  ),
  titleTemplate: optionalKey("titulo", described(Schema.String, "Do commit e da MR, com {titulo}, {us} e {ref}.")),
  branchTemplate: optionalKey("branch", described(Schema.String, "Da branch, com {projeto}, {ref} e {us}.")),
  instructionsFile: optionalKey("instrucoes", described(Schema.String, "Um arquivo cujo texto entra em todo brief.")),
  mergeRequest: optionalKey(
    "mr",
    Schema.Struct({
      draft: optionalKey("rascunho", Switch),
      labels: optionalKey("rotulos", Labels),
      reviewers: optionalKey("revisores", Logins),
    }),
  ),
  approval: optionalKey(
    "aprovacao",
    described(
      Schema.Literal("manual", "forja"),
      "Com `forja`, a aprovação do head na forja vale por `orq mr aprovar`.",
    ),
  ),
  allowed: optionalKey("permitir", described(Labels, "Globs que podem ser entregues, embora o orq os fosse reter.")),
  states: optionalKey(
    "estados",
    Schema.Struct({ working: optionalKey("andamento", Schema.String), review: optionalKey("revisao", Schema.String) }),
  ),
  secrets: optionalKey(
    "segredos",
    described(Schema.Record({ key: Schema.String, value: Schema.String }), "Referências op://, por variável."),
  ),
})
export type Entry = typeof Entry.Type

/** `projetos.yaml` as it is written. `parseProjects` adds the defaults, and the rules that span keys. */
export const ProjectsFile = Schema.Struct({
  $schema: Schema.optional(Schema.String),
  version: key("versao", Schema.Literal(1, "1")),
  projects: key("projetos", Schema.Record({ key: Schema.String, value: Entry })),
}).annotations({ title: "projetos.yaml" })
