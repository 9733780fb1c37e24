const EXPANSION = /\$\([^)]*\)|\$\{[^}]*\}|\$\w+|`[^`]*`/.source
const PIECE = `'(?<single>[^']*)'|"(?<double>(?:[^"\\\\]|\\\\.)*)"|\\\\(?<escaped>.)|${EXPANSION}|(?<bare>[^ \\t\\n'"\\\\;&|<>()])`
const WORD = new RegExp(`[ \\t]*(?!#)((?:${PIECE})+)`, "gsy")
const PIECES = new RegExp(PIECE, "gs")
const IN_DOUBLE_QUOTES = new RegExp(`\\\\([$\`"\\\\])|${EXPANSION}`, "g")
const ASSIGNMENT = /^[A-Za-z_]\w*=/

const unquote = (word: string) =>
  [...word.matchAll(PIECES)]
    .map(({ groups = {} }) => {
      const { single, double, escaped, bare } = groups
      return single ?? double?.replace(IN_DOUBLE_QUOTES, "$1") ?? escaped ?? bare ?? ""
    })
    .join("")

/**
 * The argv that a POSIX shell makes of a line's first command. Expansions yield nothing and an operator ends the
 * command, so text that was quoted badly arrives damaged here, as it would in a real shell.
 */
export function commandOf(line: string): string[] {
  const words = [...line.matchAll(WORD)].map(([, word = ""]) => word)
  const program = words.findIndex((word) => !ASSIGNMENT.test(word))
  return program < 0 ? [] : words.slice(program).map(unquote)
}
