import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Parsed } from "../../../domain/errors.ts"
import type { Addition } from "../../../domain/waves/addition.ts"
import { parseDependency } from "../../../domain/waves/plan.ts"
import { parseStoryQuery } from "../../../domain/waves/refs.ts"
import { Database, write } from "../../../store/db/database.ts"
import { currentCoordinator, findCoordinator } from "../../../store/waves/caller.ts"
import { addStories } from "../../../store/waves/diffs.ts"
import { getOpenWave } from "../../../store/waves/waves.ts"
import { command } from "../../kit/command.ts"
import { argument, argumentList, flag, listFlag } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { projectFlag } from "./edit.ts"
import { printEdited } from "./edited.ts"

const parseLink = (text: string): Parsed<Addition["dependencies"][number]> =>
  text.includes(":") ? parseDependency(text) : Either.all({ on: Either.all(text.split("+").map(parseStoryQuery)) })

export const add = command({
  summary: "Acrescenta US a uma onda aberta.",
  example: "orq onda adicionar 1 219 220 --apos 216 --depende 220:219",
  input: {
    id: argument("id", Value.positive, "id da onda"),
    refs: argumentList("ref", Value.commaSeparated(Value.storyRef), "as US, na ordem"),
    after: flag("apos", Value.storyRef, "entram depois desta US (padrão: no fim)"),
    dependencies: listFlag(
      "depende",
      { placeholder: "[<ref>:]<ref>[+<ref>]", parse: parseLink },
      "a primeira US espera as outras; sem ela, todas as novas esperam",
    ),
    project: projectFlag,
  },
  services: Database.Default,
  run: ({ id, refs, project, ...addition }, output) =>
    Effect.gen(function* () {
      const wave = yield* getOpenWave(id)
      const fallback =
        (yield* currentCoordinator)?.defaultProject ??
        (yield* findCoordinator(wave.coordinator))?.defaultProject ??
        undefined
      return yield* addStories(wave, { ...addition, refs: refs.flat(), project: project ?? fallback })
    }).pipe(
      write,
      Effect.flatMap((wave) => printEdited(output, wave)),
    ),
})
