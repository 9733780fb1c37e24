import * as Effect from "effect/Effect"
import { Question, questionKey } from "../../../domain/questions/question.ts"
import { Database, read } from "../../../store/db/database.ts"
import { findQuestion } from "../../../store/questions/questions.ts"
import { resolveRef } from "../../../store/waves/stories.ts"
import { command } from "../../kit/command.ts"
import { type Doc, separated, toned } from "../../kit/doc.ts"
import { argument } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const indented = (text: string): Doc => text.split(/\r?\n/).map((line) => ["  ", line])

export const answerView = (question: Question): Doc => {
  const { kind, askedFrom, openedAt, text, open, resolvedAt, answer } = question
  return [
    separated(" · ", [toned("bold", questionKey(question)), kind, askedFrom, `aberta em ${openedAt}`]),
    ...indented(text),
    open
      ? toned("yellow", "ainda sem resposta")
      : toned("green", `resolvida em ${resolvedAt}`, !answer && ", sem texto"),
    ...(answer ? indented(answer) : []),
  ]
}

export const show = command({
  summary: "Mostra uma pendência, com a resposta.",
  example: "orq pend ver 'TG-215#P1'",
  input: { ref: argument("pendencia", Value.questionRef, "como TG-215#P1 ou loja/215#P1") },
  services: Database.Default,
  run: ({ ref }, { print }) =>
    Effect.flatMap(
      read(Effect.flatMap(resolveRef(ref.story), (story) => findQuestion(story, ref.number))),
      (question) => print(Question, question, answerView),
    ),
})
