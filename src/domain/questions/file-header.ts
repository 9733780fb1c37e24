import * as Arr from "effect/Array"
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { invalid, type Parsed } from "../errors.ts"
import { Positive, parsedBy } from "../parsing/fields.ts"
import { flawOf, type Path, type SchemaFlaw, unknownKey } from "../parsing/schema-flaw.ts"
import { excerpt, folded, parseFreeText, parseLine, quoted } from "../text.ts"
import { type QuestionKind, type QuestionOption, questionKinds } from "./question.ts"

export const Fields = Schema.Record({ key: Schema.String, value: Schema.Unknown })
type Fields = typeof Fields.Type

/** A field that is wrong is left undefined, and the others are still read, so that all flaws are told at once. */
export interface Header {
  readonly kind: QuestionKind | undefined
  readonly title: string | undefined
  readonly author: string | undefined
  readonly options: ReadonlyArray<QuestionOption>
  readonly flaws: ReadonlyArray<SchemaFlaw>
}

const parseKind = (typed: string): Parsed<QuestionKind> => {
  const kind = questionKinds.find((each) => each === folded(typed))
  return kind ? Either.right(kind) : invalid(`${quoted(excerpt(typed, 60))} não é um de ${questionKinds.join(", ")}`)
}

const parseYesOrNo = (typed: string): Parsed<boolean> => {
  if (/^(true|yes|sim)$/.test(folded(typed))) return Either.right(true)
  return /^(false|no|nao)$/.test(folded(typed)) ? Either.right(false) : invalid("deve ser true ou false")
}

const Kind = parsedBy(parseKind)
const Title = parsedBy((typed) => parseLine(typed, 200))
const Author = parsedBy((typed) => parseLine(typed, 100))
const Description = parsedBy((typed) => parseFreeText(typed, { maxBytes: 2000 }))
const Recommended = parsedBy(parseYesOrNo)

const [fewestOptions, mostOptions] = [2, 10]

const countFlaw = (kind: QuestionKind | undefined, count: number): string | undefined => {
  const range = `de ${fewestOptions} a ${mostOptions}`
  const fits = count >= fewestOptions && count <= mostOptions
  if (kind === "autorizacao" && count > 0) return "uma autorizacao não leva opções; ela ganha Autorizo e Não autorizo"
  if (kind === "decisao" && !fits) return `uma decisao leva ${range} opções, e não ${count}`
  return count > 0 && !fits ? `dê ${range} opções, ou nenhuma, e não ${count}` : undefined
}

export const readHeader = (fields: Fields): Header => {
  const flaws: Array<SchemaFlaw> = []

  const decode = <A, I>(schema: Schema.Schema<A, I>, value: unknown, path: Path): A | undefined => {
    // YAML makes a boolean of a title such as `true`.
    const decoded = Schema.decodeUnknownEither(schema)(Predicate.isBoolean(value) ? String(value) : value)
    if (Either.isLeft(decoded)) flaws.push({ ...flawOf(decoded.left), path })
    return Either.getOrUndefined(decoded)
  }

  const refuseOtherKeys = (map: Fields, known: ReadonlyArray<string>, path: Path): void => {
    for (const [name, value] of Object.entries(map)) {
      if (!known.includes(name)) flaws.push(unknownKey([...path, name], value, known))
    }
  }

  const readOptions = (kind: QuestionKind | undefined): ReadonlyArray<QuestionOption> => {
    const items = decode(Schema.Array(Schema.Unknown), fields.opcoes ?? [], ["opcoes"])
    if (items === undefined) return []
    const reason = countFlaw(kind, items.length)
    if (reason !== undefined) flaws.push({ path: ["opcoes"], reason })
    const ids = new Set<number | undefined>()
    let hasRecommended = false
    return Arr.take(items, mostOptions).flatMap((item, index) => {
      const at = (...keys: Path): Path => ["opcoes", index, ...keys]
      if (!Predicate.isRecord(item)) {
        flaws.push({ path: at(), reason: "uma opção é um mapa com id e titulo" })
        return []
      }
      refuseOtherKeys(item, ["id", "titulo", "descricao", "recomendada"], at())
      const id = decode(Positive, item.id, at("id"))
      const title = decode(Title, item.titulo, at("titulo"))
      const description = decode(Description, item.descricao ?? "", at("descricao")) ?? ""
      const recommended = decode(Recommended, item.recomendada ?? false, at("recomendada")) ?? false
      if (id !== undefined && ids.has(id)) flaws.push({ path: at("id"), reason: `outra opção já tem o id ${id}` })
      if (recommended && hasRecommended)
        flaws.push({ path: at("recomendada"), reason: "outra opção já é a recomendada" })
      ids.add(id)
      hasRecommended ||= recommended
      return id === undefined || title === undefined ? [] : [{ id, title, description, recommended }]
    })
  }

  refuseOtherKeys(fields, ["tipo", "titulo", "autor", "opcoes"], [])
  const kind = decode(Kind, fields.tipo, ["tipo"])
  const isValidation = kind === "validacao"
  const title = isValidation ? undefined : decode(Title, fields.titulo, ["titulo"])
  const author = decode(Author, fields.autor, ["autor"])
  return { kind, title, author, options: isValidation ? [] : readOptions(kind), flaws }
}
