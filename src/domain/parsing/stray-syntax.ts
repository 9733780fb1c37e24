/** What a file picks up when it is copied from a chat, a web page or a word processor. */
const strays: ReadonlyArray<readonly [RegExp, string]> = [
  [/^\s*```/, "tire as linhas com ```, que são do Markdown"],
  [/^\s*\/[/*]/, "o formato não tem comentários com // nem com /*"],
  [/\r(?!$)/, "há uma quebra de linha só com CR; salve com LF ou CRLF"],
  [/^[ \t-]*\u00a0|[:=]\u00a0|\u00a0[:=]/, "troque o espaço não separável (U+00A0) por um espaço comum"],
  [/^\s*[“”]|(=|":)\s*[“”]/, "troque as aspas curvas (“ ”) por aspas retas"],
]

/** For a line that a parser has refused: the cause, if it is one that the parser's own words would not reveal. */
export const straySyntaxIn = (line: string): string | undefined => strays.find(([pattern]) => pattern.test(line))?.[1]
