import * as Effect from "effect/Effect"
import { prepareValidation, validationServices } from "../../../controllers/questions/validation.ts"
import { asProblem } from "../../../domain/sources/source-failure.ts"
import { read } from "../../../store/db/database.ts"
import { resolveRef } from "../../../store/waves/stories.ts"
import { addWith } from "./add.ts"

export const add = addWith((ref) =>
  read(resolveRef(ref)).pipe(
    Effect.flatMap((story) => prepareValidation(story, { force: true })),
    Effect.catchTag("SourceFailure", asProblem("forja_indisponivel")),
    Effect.provide(validationServices),
  ),
)
