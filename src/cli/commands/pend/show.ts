import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { answerText, choiceLabel, PastAnswer } from "../../../domain/questions/answer.ts"
import { Question, type QuestionOption, questionUrl } from "../../../domain/questions/question.ts"
import { key, NullableString } from "../../../domain/schema.ts"
import { paneName } from "../../../domain/sources/observation.ts"
import { excerpt } from "../../../domain/text.ts"
import { localTime } from "../../../domain/time.ts"
import { Database, read } from "../../../store/db/database.ts"
import { paneView, readHerdrCache } from "../../../store/herdr/session-cache.ts"
import { readPastAnswers } from "../../../store/questions/answers.ts"
import { findQuestion, readAppendedText, readDetail } from "../../../store/questions/questions.ts"
import { resolveRef } from "../../../store/waves/stories.ts"
import { Settings } from "../../../system/settings.ts"
import { command } from "../../kit/command.ts"
import { type Doc, type Inline, indented, section, separated, toned } from "../../kit/doc.ts"
import { argument } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

export const questionArgument = argument("pendencia", Value.questionRef, "como TG-215#P1 ou loja/215#P1")

const QuestionOutput = Schema.Struct({
  ...Question.fields,
  detail: key("detalhe", NullableString),
  appended: key("acrescimo", NullableString),
  url: Schema.String,
  history: key("historico", Schema.Array(PastAnswer)),
  askedFromName: key("pane_origem_ref", NullableString),
})
type QuestionOutput = typeof QuestionOutput.Type

const headingView = ({ key, kind, author, askedFrom, openedAt, text }: Question): Doc => [
  separated(" · ", [toned("bold", key), kind, author, askedFrom, `aberta em ${localTime(openedAt)}`]),
  ...indented(text),
]

const outcomeView = (question: Question): Doc => {
  const { state, answeredAt, answeredBy, resolvedAt, answer, noCoordinator } = question
  return [
    state === "aberta" && toned("yellow", "ainda sem resposta"),
    answeredAt && toned("green", "respondida por ", answeredBy, ` em ${localTime(answeredAt)}`),
    resolvedAt && toned("green", `resolvida em ${localTime(resolvedAt)}`, !answer && ", sem texto"),
    ...indented(choiceLabel(question)),
    ...indented(answerText(question)),
    noCoordinator && toned("yellow", "não havia coordenador para avisar"),
  ]
}

export const answerView = (question: Question): Doc => [...headingView(question), ...outcomeView(question)]

const optionView = ({ id, title, description, recommended }: QuestionOption): Doc => [
  [`  ${id}. `, toned("bold", title), recommended && toned("cyan", " (recomendada)")],
  ...indented(description, "     "),
]

const pastAnswerView = ({ at, by, optionId, optionTitle, text }: PastAnswer): Inline => [
  "  ",
  separated(" · ", [localTime(at), by, optionId !== null && [`${optionId}. `, optionTitle], text && excerpt(text)]),
]

const wholeView = (question: QuestionOutput): Doc => {
  const { askedFromName, validationSha, detail, appended, options, history, fileChanged, file, url } = question
  return [
    ...headingView({ ...question, askedFrom: askedFromName }),
    validationSha && ["  commit ", validationSha],
    ...section("detalhe", indented(detail)),
    ...section("acrescentado ao arquivo depois", indented(appended)),
    ...section("opções", options.flatMap(optionView)),
    ...section("respostas anteriores", history.slice(0, -1).map(pastAnswerView)),
    "",
    ...outcomeView(question),
    fileChanged && toned("yellow", file, " mudou depois de importado; vale o que está acima"),
    !url.startsWith("/") && toned("dim", url),
  ]
}

export const show = command({
  summary: "Mostra uma pendência inteira: detalhe, opções e respostas.",
  example: "orq pend ver 'TG-215#P1'",
  input: { ref: questionArgument },
  services: Database.Default,
  run: ({ ref }, { print }) =>
    Effect.gen(function* () {
      const webUrl = (yield* Settings).value("ORQ_WEB_URL")
      const whole = yield* read(
        Effect.gen(function* () {
          const question = yield* findQuestion(yield* resolveRef(ref.story), ref.number)
          const paneId = question.askedFrom
          return {
            ...question,
            detail: yield* readDetail(question),
            appended: yield* readAppendedText(question),
            url: questionUrl(webUrl, question),
            history: yield* readPastAnswers(question),
            askedFromName: paneName({ paneId, pane: paneView(yield* readHerdrCache, paneId) }),
          }
        }),
      )
      yield* print(QuestionOutput, whole, wholeView)
    }),
})
