import * as Effect from "effect/Effect"
import { parseDependency, planStories } from "../../../domain/waves/plan.ts"
import { Limit, Order } from "../../../domain/waves/wave.ts"
import { Database, write } from "../../../store/db/database.ts"
import { requireCoordinator } from "../../../store/waves/caller.ts"
import { closeWave, createWave } from "../../../store/waves/edits.ts"
import { command } from "../../kit/command.ts"
import { argument, flag, flagOr, listFlag, requiredFlag, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { remindOfOpenQuestions } from "../pend/reminder.ts"
import { printEdited } from "./edited.ts"

export const projectFlag = flag(
  "projeto",
  Value.orNone(Value.project),
  "projeto das refs sem projeto (padrão: o do coordenador)",
)

const dependenciesFlag = listFlag(
  "depende",
  { placeholder: "<ref>:<ref>[+<ref>]", parse: parseDependency },
  "a primeira US espera as outras",
)

export const create = command({
  summary: "Cria uma onda, com as US em wait.",
  details: "Uma US de onda encerrada guarda o status se o limite é o mesmo; se é outro, volta a wait.",
  example: 'orq onda criar "Melhorias da noite" --us 215,216,217,218 --ordem estrita --depende 216:215',
  input: {
    title: argument("titulo", Value.label, "título da onda"),
    refs: requiredFlag("us", Value.commaSeparated(Value.storyRef), "as US, na ordem"),
    project: projectFlag,
    limit: flagOr("ate", Value.oneOf(Limit.literals), "mr-pronta", "até onde as US podem ir"),
    order: flagOr("ordem", Value.oneOf(Order.literals), "livre", "estrita despacha uma US de cada vez"),
    dependencies: dependenciesFlag,
    name: flag("nome", Value.label, "identifica a onda para `orq aplicar`"),
    maxParallel: flag("max-paralelo", Value.positive, "máximo de US em plan, exec ou rev ao mesmo tempo"),
    waitForMerge: toggle("esperar-merge", "uma dependência só conta depois do merge"),
  },
  services: Database.Default,
  run: ({ refs, dependencies, project, ...settings }, output) =>
    Effect.gen(function* () {
      const { name, defaultProject } = yield* requireCoordinator
      const stories = yield* planStories(refs, dependencies, project ?? defaultProject ?? undefined)
      return yield* createWave({ ...settings, coordinator: name, stories })
    }).pipe(
      write,
      Effect.flatMap((wave) => printEdited(output, wave)),
    ),
})

export const close = command({
  summary: "Encerra uma onda; as US ficam como estão.",
  example: "orq onda encerrar 1",
  input: { id: argument("id", Value.positive, "id da onda") },
  services: Database.Default,
  run: ({ id }, output) =>
    write(closeWave(id)).pipe(
      Effect.tap((wave) => printEdited(output, wave)),
      Effect.flatMap(({ stories }) => remindOfOpenQuestions(output, stories)),
    ),
})
