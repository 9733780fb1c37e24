import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Forge } from "../../adapters/forge/forge.ts"
import { maskedFile, type Problems, parseQuestionFile, type QuestionFile } from "../../domain/questions/file.ts"
import { isSlug, markdownName, type QuestionPath } from "../../domain/questions/file-path.ts"
import { type Question, questionUrl } from "../../domain/questions/question.ts"
import { printable } from "../../domain/text.ts"
import type { Story } from "../../domain/waves/story.ts"
import type { ReconcileError } from "../../reconcile/controller.ts"
import { type Database, read, write } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { absolutePath, readQuestionFile, writeErrorFile, writeReceipt } from "../../store/questions/files.ts"
import { findImported, type Imported, namesakesOf } from "../../store/questions/imports.ts"
import { askQuestion } from "../../store/questions/questions.ts"
import type { GuardOptions, Suspensions } from "../../store/sources/suspensions.ts"
import { getStory } from "../../store/waves/stories.ts"
import { getOpenWave } from "../../store/waves/waves.ts"
import { redactor } from "../../system/redactor.ts"
import { Settings } from "../../system/settings.ts"
import { sha256 } from "../../system/sha256.ts"
import { prepareValidation } from "./validation.ts"

/** The file is not a question, and its error file says why. */
export class Refused extends Data.TaggedError("Refused")<{
  readonly problems: Problems
  /** What has to change for it to be taken. */
  readonly blame: "file" | "story" | "forge"
}> {}

export interface Registered {
  readonly question: Question
  readonly url: string
  /** Whether the question or its receipt was written now. */
  readonly isNew: boolean
  readonly isChanged: boolean
}

type Importing<A> = Effect.Effect<A, Refused | ReconcileError, Database | Forge | Settings | Suspensions>

const storyFaults = ["nao_encontrado", "onda_encerrada", "uso"]

/** Any other failure, such as a busy database or a forge that is down, is not the file's and gets no error file. */
const asRefusal = (error: Refused | ReconcileError): Refused | ReconcileError => {
  if (error._tag === "OrqError" && storyFaults.includes(error.code)) {
    return new Refused({ blame: "story", problems: [error.message] })
  }
  return error._tag === "SourceFailure" && error.class === "nao_encontrado"
    ? new Refused({ blame: "forge", problems: [`a forja não achou a MR da spec: ${error.message}`] })
    : error
}

const storyInOpenWave = ({ story }: QuestionPath): Query<Story> =>
  Effect.tap(getStory(story), ({ waveId }) => getOpenWave(waveId))

const register = (root: string, path: QuestionPath, options?: GuardOptions): Importing<Imported & { isNew: boolean }> =>
  Effect.gen(function* () {
    const refused = (...problems: Problems): Refused => new Refused({ blame: "file", problems })
    if (!isSlug(path.slug)) {
      return yield* refused("o nome leva até 64 letras minúsculas sem acento, dígitos, _ e -, e não começa com _ nem -")
    }
    const { bytes } = yield* Effect.mapError(readQuestionFile(root, path), ({ message }) => refused(message))
    const hash = sha256(bytes)
    const redact = yield* redactor
    const parse = (): Either.Either<QuestionFile, Problems> =>
      Either.map(parseQuestionFile(path.story, bytes), (file) => maskedFile(file, redact))

    // Asked again in each write, since the daemon and `pend importar` may take one file at once.
    const updated = Effect.tap(
      findImported(path, hash),
      (found) => found?.update?.(Either.getOrUndefined(parse())?.detail ?? "") ?? Effect.void,
    )
    const known = yield* read(findImported(path, hash))
    if (known?.update) yield* write(updated)
    if (known) return { ...known, isNew: false }

    yield* read(storyInOpenWave(path))
    const { author, ...content } = yield* Either.mapLeft(parse(), (problems) => refused(...problems))
    const validation = content.kind === "validacao" ? yield* prepareValidation(path.story, options) : undefined
    return yield* write(
      Effect.gen(function* () {
        const meanwhile = yield* updated
        if (meanwhile) return { ...meanwhile, isNew: false }
        const isNamesake = (yield* namesakesOf(path)).length > 0
        const source = { slug: path.slug, path: absolutePath(root, path), hash, author, isNamesake }
        const asked = { ...content, ...(validation && (yield* validation)), source }
        const question = yield* askQuestion(yield* storyInOpenWave(path), asked)
        return { question, isChanged: false, update: undefined, isNew: true }
      }),
    )
  }).pipe(Effect.mapError(asRefusal))

const leaveErrorFile = (root: string, path: QuestionPath, refusal: Refused): Effect.Effect<never, Refused> =>
  Effect.gen(function* () {
    const redact = yield* redactor
    const problems = refusal.problems.map((each) => printable(redact(each)))
    const text = [`${printable(markdownName(path.slug))} não foi importado:`, ...problems, ""].join("\n")
    // The file may be gone, or its folder out of reach; the refusal is still what the caller needs to hear.
    yield* Effect.ignore(writeErrorFile(root, path, text))
    return yield* new Refused({ blame: refusal.blame, problems })
  })

/** Makes a question of a file, once, and leaves a receipt or an error file beside it. */
export const importFile = (root: string, path: QuestionPath, options?: GuardOptions): Importing<Registered> =>
  Effect.gen(function* () {
    const { question, isNew, isChanged } = yield* Effect.catchTag(register(root, path, options), "Refused", (refusal) =>
      leaveErrorFile(root, path, refusal),
    )
    const url = questionUrl((yield* Settings).value("ORQ_WEB_URL"), question)
    const wroteReceipt = yield* writeReceipt(root, path, { id: question.id, chave: question.key, url })
    return { question, url, isChanged, isNew: isNew || wroteReceipt }
  })
