import * as Arr from "effect/Array"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as ParseResult from "effect/ParseResult"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import * as AST from "effect/SchemaAST"
import type { Parsed } from "../errors.ts"
import { excerpt, nearest, quoted } from "../text.ts"

/** Keys and list indexes, from the top of a document. */
export type Path = ReadonlyArray<PropertyKey>

export interface SchemaFlaw {
  readonly path: Path
  readonly reason: string
  readonly recovery?: string | undefined
}

/** A field read by one of the command line's parsers. It may be written as a number, as in `ref: 215`. */
export const parsedBy = <A>(parse: (text: string) => Parsed<A>): Schema.Schema<A, string | number> =>
  Schema.transformOrFail(
    Schema.Union(Schema.String, Schema.Number),
    Schema.declare((_): _ is A => true),
    {
      decode: (typed, _, ast) =>
        Either.mapLeft(
          parse(String(typed)),
          ({ message, recovery }) => new ParseResult.Type(ast, typed, recovery ? `${message}; ${recovery}` : message),
        ),
      encode: (value, _, ast) => ParseResult.fail(new ParseResult.Forbidden(ast, value)),
    },
  )

/** A value of the wrong kind. A union gives one for each of its members. */
interface Mismatch {
  readonly path: Path
  readonly expected: ReadonlyArray<string>
  readonly actual: unknown
}

const kinds: Partial<Record<AST.AST["_tag"], string>> = {
  StringKeyword: "um texto",
  NumberKeyword: "um número",
  BooleanKeyword: "true ou false",
  TupleType: "uma lista",
  TypeLiteral: "um mapa de chaves",
}

const kindsOf = (ast: AST.AST): ReadonlyArray<string> => {
  if (AST.isUnion(ast)) return ast.types.flatMap(kindsOf)
  return AST.isLiteral(ast) ? [String(ast.literal)] : Arr.fromNullable(kinds[ast._tag])
}

const shown = (value: unknown): string => {
  if (Predicate.isString(value)) return quoted(excerpt(value, 60))
  return Array.isArray(value) ? "uma lista" : Predicate.isObject(value) ? "um mapa" : String(value)
}

const unknownKey = (path: Path, parent: AST.AST | undefined): SchemaFlaw => {
  const known = parent ? AST.getPropertySignatures(parent).map(({ name }) => String(name)) : []
  const meant = nearest(String(path.at(-1)), known)
  const recovery = meant ? `você quis dizer ${meant}?` : `as chaves aceitas aqui são ${known.join(", ")}`
  return { path, reason: "chave desconhecida", recovery }
}

const leavesOf = (issue: ParseResult.ParseIssue, path: Path, parent?: AST.AST): Array<SchemaFlaw | Mismatch> => {
  switch (issue._tag) {
    case "Pointer":
      return leavesOf(issue.issue, [...path, ...Arr.ensure<PropertyKey>(issue.path)], parent)
    case "Composite":
      return Arr.ensure<ParseResult.ParseIssue>(issue.issues).flatMap((each) => leavesOf(each, path, issue.ast))
    case "Transformation":
      return leavesOf(issue.issue, path)
    case "Refinement": {
      if (issue.kind === "From" || issue.issue._tag !== "Type" || issue.issue.message)
        return leavesOf(issue.issue, path)
      const own = Option.getOrUndefined(AST.getMessageAnnotation(issue.ast))?.(issue)
      return [{ path, reason: Predicate.isString(own) ? own : `valor inválido: ${shown(issue.actual)}` }]
    }
    case "Unexpected":
      return [unknownKey(path, parent)]
    case "Missing":
      return [{ path, reason: "falta o valor" }]
    default:
      return [
        issue.message ? { path, reason: issue.message } : { path, expected: kindsOf(issue.ast), actual: issue.actual },
      ]
  }
}

/** What a decoding failure means, in Portuguese. Of a union's members, the one that got furthest is taken as meant. */
export const flawOf = ({ issue }: ParseResult.ParseError): SchemaFlaw => {
  const leaves = leavesOf(issue, [])
  const depth = Math.max(...leaves.map(({ path }) => path.length))
  const deepest = leaves.filter(({ path }) => path.length === depth)
  const explained = deepest.find((leaf) => "reason" in leaf)
  if (explained) return explained

  const mismatches = deepest.filter((leaf) => "expected" in leaf)
  const { path = [], actual } = mismatches[0] ?? {}
  if (Predicate.isNullable(actual)) return { path, reason: "falta o valor" }
  const expected = Arr.dedupe(mismatches.flatMap((each) => each.expected))
    .join(", ")
    .replace(/, (?=[^,]*$)/, " ou ")
  return { path, reason: `deve ser ${expected}, e não ${shown(actual)}` }
}
