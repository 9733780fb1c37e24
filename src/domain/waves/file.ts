import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import type { Parsed } from "../errors.ts"
import { Label, Positive, parsedBy, Switch } from "../parsing/fields.ts"
import type { Path } from "../parsing/schema-flaw.ts"
import { type CommentCheck, problemAtOffset, readYaml, type YamlDocument, type YamlSource } from "../parsing/yaml.ts"
import { key, optionalKey } from "../schema.ts"
import { parseText, quoted } from "../text.ts"
import type { DeclaredStory, DeclaredWave } from "./diff.ts"
import { findFlaw } from "./plan.ts"
import { parseProject, parseStoryQuery, type StoryQuery, type StoryRef, storyKey, withProject } from "./refs.ts"
import { Limit, Order } from "./wave.ts"

const Ref = parsedBy(parseStoryQuery)

const about = (description: string): { readonly description: string } => ({ description })

const StoryEntry = Schema.Struct({
  ref: Ref,
  dependsOn: optionalKey("depende", Schema.Union(Schema.Array(Ref), Ref)).annotations(about("US desta onda")),
  title: optionalKey("titulo", Label).annotations(about("Vale no lugar do título do tracker")),
  description: optionalKey("descricao", parsedBy(parseText)).annotations(about("Para projetos sem tracker")),
})

const WaveEntry = Schema.Struct({
  name: optionalKey("nome", Label).annotations(about("Identifica a onda entre as abertas do coordenador")),
  id: optionalKey("id", Positive).annotations(about("Identifica uma onda criada sem nome, ou que muda de nome")),
  title: optionalKey("titulo", Label).annotations(about("Padrão: o nome")),
  limit: optionalKey("ate", Limit).annotations(about("Até onde as US podem ir. Padrão: mr-pronta")),
  order: optionalKey("ordem", Order).annotations(about("estrita despacha uma US de cada vez. Padrão: livre")),
  maxParallel: optionalKey("max_paralelo", Positive).annotations(about("US em plan, exec ou rev ao mesmo tempo")),
  waitForMerge: optionalKey("esperar_merge", Switch).annotations(about("Dependências esperam o merge")),
  stories: key("us", Schema.Array(Schema.Union(Ref, StoryEntry))).annotations(about("Na ordem: 215, TG-215, loja/215")),
})

export const WaveFile = Schema.Struct({
  version: key("versao", Schema.Literal(1, "1")),
  coordinator: optionalKey("coordenador", Label).annotations(about("Registrado se for novo. Padrão: o corrente")),
  project: optionalKey("projeto", parsedBy(parseProject)).annotations(about("Projeto das refs sem projeto")),
  waves: key("ondas", Schema.Array(WaveEntry)),
  editorSchema: optionalKey("$schema", Schema.String),
}).annotations({ title: "Arquivo de ondas do orq" })
export type WaveFile = typeof WaveFile.Type

/** After other text on its line, or alone on one as the item of a list. */
const swallowedRef = /(?<=\S[ \t]+)#\d+|(?<=[[,][ \t]*)#\d+|#\d+(?=[ \t]*(?:[,\]]|$))/my

/** YAML takes an unquoted `#215` for a comment, and the story would silently be left out, and so cancelled. */
const refuseSwallowedRefs =
  (source: YamlSource): CommentCheck =>
  (offset) => {
    swallowedRef.lastIndex = offset
    const [ref] = swallowedRef.exec(source.text) ?? []
    if (ref === undefined) return Either.void
    const recovery = `ponha entre aspas o valor que tem ${ref}; se é mesmo um comentário, deixe um espaço depois do #`
    return Either.left(problemAtOffset(source, offset, `sem aspas, o YAML lê ${ref} como um comentário`, recovery))
  }

export const readWaveFile = (source: YamlSource): Parsed<YamlDocument<WaveFile>> =>
  readYaml(WaveFile, source, refuseSwallowedRefs(source))

/** The file's waves with full refs and every default filled in, once they make sense by themselves. */
export const declaredWaves = (
  { value: file, problemAt }: YamlDocument<WaveFile>,
  defaultProject: string | undefined,
): Parsed<ReadonlyArray<DeclaredWave>> => {
  const refuse = (path: Path, reason: string): Parsed<never> => Either.left(problemAt(path, reason))
  const complete = (query: StoryQuery, path: Path): Parsed<StoryRef> =>
    Either.mapLeft(withProject(query, file.project ?? defaultProject), ({ message }) =>
      problemAt(path, message, "declare `projeto:` no início do arquivo, ou escreva projeto/ref"),
    )

  const declareStory = (entry: StoryQuery | typeof StoryEntry.Type, path: Path): Parsed<DeclaredStory> =>
    Either.gen(function* () {
      const {
        ref,
        dependsOn = [],
        title,
        description,
      }: typeof StoryEntry.Type = "project" in entry ? { ref: entry } : entry
      const dependencies = yield* Either.all([dependsOn].flat().map((query) => complete(query, [...path, "depende"])))
      return {
        ...(yield* complete(ref, path)),
        dependsOn: [...new Set(dependencies.map(storyKey))],
        title: title ?? null,
        description: description || null,
      }
    })

  const names = new Set<string>()
  const homes = new Map<string, string>()
  const declareWave = (entry: typeof WaveEntry.Type, path: Path): Parsed<DeclaredWave> =>
    Either.gen(function* () {
      const { id, name, title, limit = "mr-pronta", order = "livre", maxParallel = null, waitForMerge = false } = entry
      if (id === undefined && name === undefined) return yield* refuse(path, "falta o nome da onda")
      const label = name === undefined ? String(id) : quoted(name)
      if (names.has(label)) return yield* refuse(path, `a onda ${label} aparece mais de uma vez`)
      names.add(label)

      const stories = yield* Either.all(entry.stories.map((story, at) => declareStory(story, [...path, "us", at])))
      const flaw = findFlaw(stories, order)
      if (flaw) return yield* refuse([...path, "us", flaw.index], flaw.reason)
      for (const [at, key] of stories.map(storyKey).entries()) {
        if (homes.has(key)) return yield* refuse([...path, "us", at], `${key} já aparece na onda ${homes.get(key)}`)
        homes.set(key, label)
      }
      return { id, name, title: title ?? name, limit, order, maxParallel, waitForMerge, stories }
    })

  return Either.all(file.waves.map((entry, index) => declareWave(entry, ["ondas", index])))
}
