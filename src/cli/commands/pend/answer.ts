import * as Effect from "effect/Effect"
import { choiceLabel, localPerson, relayedInChat } from "../../../domain/questions/answer.ts"
import { Question } from "../../../domain/questions/question.ts"
import * as Operations from "../../../operations/answer-question.ts"
import { Database } from "../../../store/db/database.ts"
import { command } from "../../kit/command.ts"
import { separated } from "../../kit/doc.ts"
import { flag, optionalArgument, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { questionArgument } from "./show.ts"

export const answer = command({
  summary: "Registra a resposta da pessoa; a pendência segue aberta até ser resolvida.",
  details: "Sem --avisar, é o coordenador repassando o que ouviu, e ninguém é avisado. Repetir troca a resposta.",
  example: "orq pend responder 'TG-215#P1' --opcao 2 \"só depois do backup\"",
  input: {
    ref: questionArgument,
    text: optionalArgument("texto", Value.text, "a resposta, ou um comentário à opção; até 8 KiB"),
    optionId: flag("opcao", Value.positive, "o id da opção escolhida"),
    announce: toggle("avisar", "quem responde é a própria pessoa, e o coordenador é avisado"),
  },
  services: Database.Default,
  run: ({ ref, announce, ...given }, { print }) =>
    Effect.flatMap(
      Operations.answerQuestion(ref, { ...given, by: announce ? localPerson : relayedInChat }),
      (answered) =>
        print(Question, answered, ({ id }) => [separated(": ", [`${id} respondida`, choiceLabel(answered)])]),
    ),
})

export const resolve = command({
  summary: "Resolve uma pendência.",
  example: "orq pend resolver 'TG-215#P1' --resposta \"pode aplicar\"",
  input: {
    ref: questionArgument,
    text: flag("resposta", Value.text, "a resposta; sem ela, vale a que já foi registrada"),
  },
  services: Database.Default,
  run: ({ ref, text }, { print }) =>
    Effect.flatMap(Operations.resolve(ref, text), (resolved) =>
      print(Question, resolved, ({ id }) => [`${id} resolvida`]),
    ),
})
