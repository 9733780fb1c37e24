import { realpathSync } from "node:fs"
import { relative, resolve, sep } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { importFile, type Registered } from "../../../controllers/questions/import-file.ts"
import { validationServices } from "../../../controllers/questions/validation.ts"
import { problem } from "../../../domain/errors.ts"
import { type QuestionPath, questionPathOf } from "../../../domain/questions/file-path.ts"
import { key, NullableString } from "../../../domain/schema.ts"
import { quoted } from "../../../domain/text.ts"
import { Database } from "../../../store/db/database.ts"
import { absolutePath } from "../../../store/questions/files.ts"
import { Settings } from "../../../system/settings.ts"
import { command } from "../../kit/command.ts"
import { type Doc, indented, separated, toned } from "../../kit/doc.ts"
import { argument } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const Result = Schema.Struct({
  file: key("arquivo", Schema.String),
  state: key("estado", Schema.Literal("registrada", "ja_registrada", "retida", "erro")),
  id: NullableString,
  key: key("chave", NullableString),
  url: NullableString,
  isChanged: key("alterado", Schema.Boolean),
  error: key("erro", NullableString),
})
type Result = typeof Result.Type

/** The working directory is known only by its real path, and the root may be spelt through a link. */
const locate = (root: string, typed: string): QuestionPath | undefined =>
  [root, ...Option.toArray(Option.liftThrowable(() => realpathSync(root))())]
    .map((base) => questionPathOf(relative(base, resolve(typed)).split(sep)))
    .find((path) => path !== undefined)

const registered = (file: string, { question, url, isNew, isChanged }: Registered): Result => {
  const { id, key } = question
  return { file, state: isNew ? "registrada" : "ja_registrada", id, key, url, isChanged, error: null }
}

const notTaken = (file: string, state: Result["state"], error: string): Effect.Effect<Result> =>
  Effect.succeed({ file, state, id: null, key: null, url: null, isChanged: false, error })

const view = ({ file, state, key, url, isChanged, error }: Result): Doc => [
  separated(" · ", [toned("bold", key ?? file), state.replace("ja_", "já "), url]),
  isChanged && toned("yellow", "o arquivo mudou depois de importado; a pendência fica como estava"),
  ...indented(error),
]

export const importOne = command({
  summary: "Importa agora um arquivo de pendência, como o daemon faria.",
  details:
    "O arquivo fica em <ORQ_TRABALHO_DIR>/<projeto>/TG-<ref>/pendencias/<slug>.md, e ganha ao lado um <slug>.registrada.json ou um <slug>.erro.txt.",
  example: "orq pend importar pendencias/qual-banco.md",
  input: { typed: argument("arquivo", Value.path, "o arquivo, com cabeçalho YAML e corpo em Markdown") },
  services: Layer.provideMerge(validationServices, Database.Default),
  run: ({ typed }, { print }) =>
    Effect.gen(function* () {
      const root = yield* (yield* Settings).workRoot
      const path = locate(root, typed)
      if (path === undefined) {
        const shape = `${root}/<projeto>/TG-<ref>[/<papel>/<rodada>]/pendencias/<slug>.md`
        return yield* problem("uso", `${quoted(typed)} não é o caminho de um arquivo de pendência`, `use ${shape}`)
      }
      const file = absolutePath(root, path)
      const result = yield* importFile(root, path, { force: true }).pipe(
        Effect.map((imported) => registered(file, imported)),
        Effect.catchTags({
          Refused: ({ problems }) => notTaken(file, "erro", problems.join("\n")),
          SourceFailure: ({ message }) => notTaken(file, "retida", message),
          OrqError: (error) => (error.code === "forja_indisponivel" ? notTaken(file, "retida", error.message) : error),
        }),
      )
      yield* print(Result, result, view)
      if (result.state !== "erro") return
      return yield* problem("pendencia_invalida", `${file} não foi importado: ${result.error?.replaceAll("\n", "; ")}`)
    }),
})
