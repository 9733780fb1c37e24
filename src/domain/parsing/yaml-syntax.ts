import type { ErrorCode, YAMLError } from "yaml"
import { excerpt, quoted } from "../text.ts"
import { straySyntaxIn } from "./stray-syntax.ts"

const quoteIt = "se é um texto, ponha-o entre aspas"

const reasons: Record<ErrorCode, string> = {
  ALIAS_PROPS: "um alias (*) não leva âncora nem tag",
  BAD_ALIAS: `falta o nome depois de * ou &; ${quoteIt}`,
  BAD_COLLECTION_TYPE: `a tag (!) não serve para este valor; ${quoteIt}`,
  BAD_DIRECTIVE: "uma linha que começa com % deve ser uma diretiva do YAML",
  BAD_DQ_ESCAPE: "entre aspas duplas, escreva a barra como \\\\, ou use aspas simples",
  BAD_INDENT: "confira a indentação e o fecho de [ ] e { }",
  BAD_PROP_ORDER: "a âncora (&) e a tag (!) vêm depois do - ou do ?",
  BAD_SCALAR_START: "ponha entre aspas o texto que começa com um sinal",
  BLOCK_AS_IMPLICIT_KEY: "confira a indentação, e ponha entre aspas o texto que tem dois-pontos",
  BLOCK_IN_FLOW: "dentro de [ ] e { }, separe os itens com vírgulas, e ponha entre aspas o texto que tem dois-pontos",
  DUPLICATE_KEY: "a chave aparece mais de uma vez",
  IMPOSSIBLE: "confira a indentação, as aspas e o fecho de [ ] e { }",
  KEY_OVER_1024_CHARS: "a chave passa de 1024 caracteres",
  MISSING_CHAR: "falta um sinal: o fecho de [ ] ou { }, uma vírgula, dois-pontos, o - do item ou um espaço",
  MULTILINE_IMPLICIT_KEY: "faltam os dois-pontos depois da chave, ou um espaço depois deles",
  MULTIPLE_ANCHORS: `um valor leva uma âncora (&) só; ${quoteIt}`,
  MULTIPLE_DOCS: "o arquivo deve ter um documento só",
  MULTIPLE_TAGS: `um valor leva uma tag (!) só; ${quoteIt}`,
  NON_STRING_KEY: "a chave deve ser um texto",
  RESOURCE_EXHAUSTION: "há níveis demais, um dentro do outro",
  TAB_AS_INDENT: "indente com espaços, não com tabs",
  TAG_RESOLVE_FAILED: `o YAML lê o que começa com ! como uma tag; ${quoteIt}`,
  UNEXPECTED_TOKEN: `há algo fora do lugar, ou falta uma vírgula; ${quoteIt}`,
}

const restOfLine = (text: string, offset: number): string => text.slice(offset, offset + 200).split("\n", 1)[0] ?? ""

/** The parser's complaint in Portuguese, with the rest of the line from where it stopped. */
export const syntaxReason = ({ code, pos: [start] }: YAMLError, text: string): string => {
  const lineStart = text.slice(0, start).lastIndexOf("\n") + 1
  const reason = straySyntaxIn(restOfLine(text, lineStart)) ?? reasons[code]
  const near = excerpt(restOfLine(text, start), 40)
  return near ? `${reason} (em ${quoted(near)})` : reason
}
