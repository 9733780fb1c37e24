import * as Schema from "effect/Schema"
import { key, NullableInt, NullableString } from "../schema.ts"
import { NullableTimestamp, Timestamp } from "../time.ts"
import { type QuestionQuery, StoryKey, type StoryRef, shortId, storyOfKey } from "../waves/refs.ts"

export const questionKinds = ["duvida", "autorizacao", "decisao", "validacao"] as const
export type QuestionKind = (typeof questionKinds)[number]

/** An answered question stays open until whoever acts on the answer resolves it. */
export const QuestionState = Schema.Literal("aberta", "respondida", "resolvida")
export type QuestionState = typeof QuestionState.Type

export const QuestionOption = Schema.Struct({
  id: Schema.Int,
  title: key("titulo", Schema.String),
  description: key("descricao", Schema.String),
  recommended: key("recomendada", Schema.Boolean),
}).annotations({ identifier: "Opcao" })
export type QuestionOption = typeof QuestionOption.Type

export const Question = Schema.Struct({
  id: Schema.String,
  story: key("us", StoryKey),
  number: key("numero", Schema.Int),
  /** Open-ended, because later versions of the Go orq store kinds of their own. */
  kind: key("tipo", Schema.String),
  text: key("texto", Schema.String),
  askedFrom: key("pane_origem", NullableString),
  /** Not resolved; it may have been answered. */
  open: key("aberta", Schema.Boolean),
  answer: key("resposta", NullableString),
  openedAt: key("aberta_em", Timestamp),
  resolvedAt: key("resolvida_em", NullableTimestamp),
  waveId: key("onda_id", Schema.Int),
  coordinator: key("coordenador", Schema.String),
  key: key("chave", Schema.String),
  state: key("estado", QuestionState),
  hasDetail: key("tem_detalhe", Schema.Boolean),
  options: key("opcoes", Schema.Array(QuestionOption)),
  /** The name of the file that it came from, without `.md`. */
  slug: NullableString,
  file: key("arquivo", NullableString),
  author: key("autor", NullableString),
  optionId: key("resposta_opcao", NullableInt),
  answeredAt: key("respondida_em", NullableTimestamp),
  answeredBy: key("respondida_por", NullableString),
  /** When the coordinator was told of the present answer. */
  announcedAt: key("avisada_em", NullableTimestamp),
  /** How many times it has been answered. */
  answerVersion: key("resposta_versao", Schema.Int),
  fileChanged: key("arquivo_alterado", Schema.Boolean),
  /** For a `validacao`, the commit of the spec that it asks about. */
  validationSha: key("sha_validacao", NullableString),
  /** It is answered, and no agent was there to be told. */
  noCoordinator: key("sem_coordenador", Schema.Boolean),
}).annotations({ identifier: "Pendencia" })
export type Question = typeof Question.Type

/** What a question says. */
export interface QuestionContent {
  readonly kind: QuestionKind
  readonly text: string
  /** Markdown. */
  readonly detail?: string | undefined
  readonly options?: ReadonlyArray<QuestionOption> | undefined
}

/** `TG-215#P1`. */
export const questionId = (story: StoryRef, number: number): string => `${shortId(story)}#P${number}`

type Numbered = Pick<Question, "story" | "number">

/** `loja/215#P1`: works in any command, whatever projects the wave mixes. */
export const questionKey = ({ story, number }: Numbered): string => `${story}#P${number}`

export const questionRef = ({ story, number }: Numbered): QuestionQuery => ({ story: storyOfKey(story), number })

/** Its page on the web; only the path, if the web has no known address. */
export const questionUrl = (webUrl: string | undefined, { story, number }: Numbered): string =>
  `${webUrl?.replace(/\/+$/, "") ?? ""}/p/${story}/${number}`

export const waitsForPerson = ({ state, noCoordinator }: Question): boolean => state === "aberta" || noCoordinator

const fixedOptions = (...titles: ReadonlyArray<string>): ReadonlyArray<QuestionOption> =>
  titles.map((title, index) => ({ id: index + 1, title, description: "", recommended: false }))

export const authorizationOptions = fixedOptions("Autorizo", "Não autorizo")

/** Whatever its author wrote, a validation has this text and these options. The first approves the spec. */
export const validationOf = (story: StoryRef): QuestionContent => ({
  kind: "validacao",
  text: `Spec da ${shortId(story)} pronta para validar`,
  options: fixedOptions("Aprovar", "Pedir ajustes"),
})
