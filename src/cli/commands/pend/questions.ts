import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Question, questionKinds } from "../../../domain/questions/question.ts"
import { answerQuestion } from "../../../operations/answer-question.ts"
import { Database, read, write } from "../../../store/db/database.ts"
import { askQuestion, listQuestions } from "../../../store/questions/questions.ts"
import { findStory } from "../../../store/waves/stories.ts"
import { command } from "../../kit/command.ts"
import { type Doc, listing } from "../../kit/doc.ts"
import { argument, flag, requiredFlag, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { questionRow, warnIfCancelled } from "../onda/views.ts"

export const add = command({
  summary: "Abre uma pendência e imprime o id dela.",
  example: 'orq pend add TG-215 --tipo autorizacao "aplicar a migration no banco de homologação"',
  input: {
    ref: argument("ref", Value.storyRef, "a US"),
    text: argument("texto", Value.nonBlankText, "o que precisa de uma pessoa"),
    kind: requiredFlag("tipo", Value.oneOf(questionKinds), "tipo da pendência"),
    askedFrom: flag("pane", Value.id, "pane de quem pergunta, que recebe o aviso da resposta"),
  },
  services: Database.Default,
  run: ({ ref, ...question }, output) =>
    Effect.gen(function* () {
      const story = yield* findStory(ref)
      return { story, asked: yield* askQuestion(story, question) }
    }).pipe(
      write,
      Effect.tap(({ story }) => warnIfCancelled(output, story)),
      Effect.flatMap(({ asked }) => output.print(Question, asked, ({ id }) => [id])),
    ),
})

export const resolve = command({
  summary: "Resolve uma pendência.",
  example: "orq pend resolver 'TG-215#P1' --resposta \"pode aplicar\"",
  input: {
    ref: argument("pendencia", Value.questionRef, "como TG-215#P1 ou loja/215#P1"),
    answer: flag("resposta", Value.text, "a resposta"),
  },
  services: Database.Default,
  run: ({ ref, answer }, { print }) =>
    Effect.flatMap(answerQuestion(ref, answer), (resolved) =>
      print(Question, resolved, ({ id }) => [`${id} resolvida`]),
    ),
})

const listView = (questions: ReadonlyArray<Question>): Doc =>
  listing(
    ["coordenador", "pendência", "tipo", "estado", "texto"],
    questions.map((question) => [question.coordinator, ...questionRow(question)]),
    "nenhuma pendência",
  )

export const list = command({
  summary: "Lista as pendências, da mais antiga à mais nova.",
  details: "Aqui, --coord filtra pelo dono da onda.",
  example: "orq pend list --abertas",
  input: { onlyOpen: toggle("abertas", "só as abertas"), waveId: flag("onda", Value.positive, "só as desta onda") },
  services: Database.Default,
  run: (filter, { print, coordinatorFlag }) =>
    Effect.flatMap(read(listQuestions({ ...filter, coordinator: coordinatorFlag })), (questions) =>
      print(Schema.Array(Question), questions, listView),
    ),
})
