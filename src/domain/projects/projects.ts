import * as Duration from "effect/Duration"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { BranchName, RemoteName } from "../cleanup/resources.ts"
import type { Parsed } from "../errors.ts"
import { readYaml } from "../parsing/yaml.ts"
import { key, optionalKey } from "../schema.ts"
import { isSafe, quoted } from "../text.ts"
import { parseDuration } from "../time.ts"
import { parseProject } from "../waves/refs.ts"

const described = <A, I>(schema: Schema.Schema<A, I>, description: string): Schema.Schema<A, I> =>
  schema.annotations({ description })

/** `[sleep, 5]` and `[true]` are words to whoever typed them. */
const Word = Schema.transform(Schema.Union(Schema.String, Schema.Number, Schema.Boolean), Schema.String, {
  decode: String,
  encode: (word) => word,
})

const Argv = Schema.NonEmptyArray(Word)
export type Argv = typeof Argv.Type

const Agent = Schema.Struct({
  kind: key("tipo", Schema.Literal("comando", "claude", "codex")),
  argv: Schema.optional(described(Argv, "O programa, em `comando`; em `claude` e `codex`, argumentos a mais.")),
  limit: optionalKey("limite", described(Schema.String, "Tempo máximo do agente, como 45m ou 1h30m.")),
})

const Entry = Schema.Struct({
  repo: described(Schema.String, "O clone local. Aceita ~ e caminhos relativos a este arquivo."),
  base: Schema.optional(BranchName),
  remote: optionalKey("remoto", RemoteName),
  tracker: Schema.optional(Schema.Literal("nenhum", "taiga", "linear")),
  delivery: optionalKey("entrega", Schema.Literal("branch", "pr")),
  forge: optionalKey("forja", described(Schema.Literal("github", "gitlab"), "Se o nome do host não o diz.")),
  prepare: optionalKey("preparar", described(Argv, "Roda no worktree antes do agente.")),
  verify: optionalKey("verificar", described(Argv, "Precisa passar antes da entrega.")),
  agent: key("agente", Agent),
  states: optionalKey(
    "estados",
    Schema.Struct({ working: optionalKey("andamento", Schema.String), review: optionalKey("revisao", Schema.String) }),
  ),
  secrets: optionalKey(
    "segredos",
    described(Schema.Record({ key: Schema.String, value: Schema.String }), "Referências op://, por variável."),
  ),
})

export const ProjectsFile = Schema.Struct({
  $schema: Schema.optional(Schema.String),
  version: key("versao", Schema.Literal(1, "1")),
  projects: key("projetos", Schema.Record({ key: Schema.String, value: Entry })),
}).annotations({ title: "projetos.yaml" })

export type AgentKind = typeof Agent.Type.kind

export interface Project {
  readonly slug: string
  readonly repo: string
  readonly base: string
  readonly remote: string
  readonly tracker: "nenhum" | "taiga" | "linear"
  readonly delivery: "branch" | "pr"
  readonly forge?: "github" | "gitlab" | undefined
  readonly prepare?: Argv | undefined
  readonly verify?: Argv | undefined
  readonly agent: { readonly kind: AgentKind; readonly argv: ReadonlyArray<string> }
  /** For the agent, and apart for each of `preparar` and `verificar`. */
  readonly limit: Duration.Duration
  readonly states: { readonly working?: string | undefined; readonly review?: string | undefined }
  /** References by variable name, never values. */
  readonly secrets: Readonly<Record<string, string>>
}

const longestLimit = Duration.days(7)

/** `locate` makes a path absolute. */
export const parseProjects = (
  file: string,
  text: string,
  locate: (path: string) => string,
): Parsed<ReadonlyMap<string, Project>> =>
  Either.gen(function* () {
    const { value, problemAt } = yield* readYaml(ProjectsFile, { file, text, code: "projetos_invalido" })
    const projects = new Map<string, Project>()
    for (const [name, entry] of Object.entries(value.projects)) {
      const refuse = (path: ReadonlyArray<string>, reason: string, recovery?: string): Parsed<never> =>
        Either.left(problemAt(["projetos", name, ...path], `${[name, ...path].join(".")}: ${reason}`, recovery))

      const slug = yield* Either.orElse(parseProject(name), ({ message, recovery }) => refuse([], message, recovery))
      if (projects.has(slug)) return yield* refuse([], `o projeto ${slug} aparece mais de uma vez`)
      if (entry.repo.trim() === "" || !isSafe(entry.repo)) return yield* refuse(["repo"], "não é um caminho")
      if (entry.base?.startsWith("orq/")) return yield* refuse(["base"], "as branches orq/* são as que o motor cria")

      const { kind, argv = [], limit: typedLimit = "45m" } = entry.agent
      if (kind === "comando" && argv.length === 0) return yield* refuse(["agente"], "o tipo comando exige argv")
      const limit = Either.getOrElse(parseDuration(typedLimit.replaceAll(" ", "")), () => Duration.zero)
      if (Duration.isZero(limit) || Duration.greaterThan(limit, longestLimit)) {
        return yield* refuse(["agente", "limite"], `${quoted(typedLimit)} não é uma duração de até 168h, como 45m`)
      }

      const secrets = entry.secrets ?? {}
      for (const [variable, reference] of Object.entries(secrets)) {
        if (!/^[A-Za-z_]\w*$/.test(variable))
          return yield* refuse(["segredos"], `${quoted(variable)} não é uma variável`)
        // What is written there may be the secret itself, so it is not repeated.
        if (!/^op:\/\/[^/]+\/[^/]+\/./.test(reference) || !isSafe(reference)) {
          return yield* refuse(["segredos", variable], "esperava uma referência op://cofre/item/campo")
        }
      }

      projects.set(slug, {
        ...entry,
        slug,
        repo: locate(entry.repo),
        base: entry.base ?? "main",
        remote: entry.remote ?? "origin",
        tracker: entry.tracker ?? "nenhum",
        delivery: entry.delivery ?? "branch",
        agent: { kind, argv },
        limit,
        states: entry.states ?? {},
        secrets,
      })
    }
    return projects
  })
