import * as Effect from "effect/Effect"
import { type OrqError, problem } from "../../domain/errors.ts"
import type { DeclaredProject } from "../../domain/projects/projects.ts"
import { garbled } from "../../domain/text.ts"
import { readTextIfExists } from "../../system/files.ts"

/** The text of the project's `instrucoes`, which joins every brief. */
export const readInstructionsFile = ({
  slug,
  instructionsFile: file,
}: DeclaredProject): Effect.Effect<string | undefined, OrqError> =>
  Effect.gen(function* () {
    if (file === undefined) return undefined
    const refuse = (reason: string, recovery?: string): OrqError =>
      problem("projetos_invalido", `${slug}.instrucoes: ${file} ${reason}`, recovery)
    const text = yield* readTextIfExists(file)
    if (text === undefined) return yield* refuse("não existe")
    if (garbled.test(text)) return yield* refuse("não está em UTF-8", "salve-o como UTF-8")
    return text.replace(/\r\n?/g, "\n")
  })
