import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Question } from "../../../domain/questions/question.ts"
import { Database, read } from "../../../store/db/database.ts"
import { listQuestions, type QuestionFilter } from "../../../store/questions/questions.ts"
import { command } from "../../kit/command.ts"
import { type Doc, listing } from "../../kit/doc.ts"
import { flag, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { questionRow } from "../onda/views.ts"

const listView = (questions: ReadonlyArray<Question>): Doc =>
  listing(
    ["coordenador", "pendência", "tipo", "estado", "texto"],
    questions.map((question) => [question.coordinator, ...questionRow(question)]),
    "nenhuma pendência",
  )

const byState = (onlyOpen: boolean, answered: boolean, resolved: boolean): QuestionFilter => {
  if (resolved) return { state: "resolvida" }
  return answered ? { state: "respondida" } : { onlyOpen }
}

export const list = command({
  summary: "Lista as pendências, da mais antiga à mais nova.",
  details:
    "Aqui, --coord filtra pelo dono da onda. --resolvidas vale mais que --respondidas, e esta mais que --abertas.",
  example: "orq pend list --abertas",
  input: {
    open: toggle("abertas", "só as não resolvidas, com resposta ou sem"),
    answered: toggle("respondidas", "só as respondidas que falta resolver"),
    resolved: toggle("resolvidas", "só as resolvidas, da última à primeira"),
    waveId: flag("onda", Value.positive, "só as desta onda"),
    project: flag("projeto", Value.orNone(Value.project), "só as deste projeto"),
  },
  services: Database.Default,
  run: ({ open, answered, resolved, ...scope }, { print, coordinatorFlag }) =>
    Effect.flatMap(
      read(listQuestions({ ...scope, ...byState(open, answered, resolved), coordinator: coordinatorFlag })),
      (questions) => print(Schema.Array(Question), questions, listView),
    ),
})
