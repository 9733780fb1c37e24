import * as Arr from "effect/Array"
import * as Option from "effect/Option"
import type * as ParseResult from "effect/ParseResult"
import * as Predicate from "effect/Predicate"
import * as AST from "effect/SchemaAST"
import { excerpt, nearest, quoted } from "../text.ts"
import { straySyntaxIn } from "./stray-syntax.ts"

/** Keys and list indexes, from the top of a document. */
export type Path = ReadonlyArray<PropertyKey>

export interface SchemaFlaw {
  readonly path: Path
  readonly reason: string
  readonly recovery?: string | undefined
}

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

const adviceForKey = (name: string, value: unknown, known: ReadonlyArray<string>): string => {
  const meant = nearest(name, known)
  if (meant) return `você quis dizer ${meant}?`
  const accepted = `as chaves aceitas aqui são ${known.join(", ")}`
  // In `{ titulo: Frete, CEP e peso }`, what follows the comma is a key with no value.
  return value === undefined ? `entre { }, ponha entre aspas o texto que tem vírgula; ${accepted}` : accepted
}

export const unknownKey = (path: Path, value: unknown, known: ReadonlyArray<string>): SchemaFlaw => {
  const name = String(path.at(-1))
  return { path, reason: "chave desconhecida", recovery: straySyntaxIn(name) ?? adviceForKey(name, value, known) }
}

const keysOf = (ast: AST.AST | undefined): ReadonlyArray<string> =>
  ast ? AST.getPropertySignatures(ast).map(({ name }) => String(name)) : []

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
      return [unknownKey(path, issue.actual, keysOf(parent))]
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
