/** Controls and bidirectional marks, which could hide a command from the rules below or reorder what is read. */
const hidden = /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu

const keyword = "clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?"
const reference = [
  /(?:[\w./-]{1,200})?(?:#|&#35;|&num;)\d/,
  /https?:\/\/\S{1,300}\/(?:issues|work_items|pull|issue|browse)\//,
  /\[issue:/,
  // The key of a tracker that the forge is linked to, and not the name of a standard.
  /(?!(?:utf|sha|iso|rfc|aes|cve|http|tls|md|x)-)[a-z][a-z0-9_]{1,20}-\d+\b/,
].map(({ source }) => source)

/** The keyword, up to where its reference starts. */
const closing = new RegExp(
  `(?<![a-z0-9])(?:${keyword})[*_]{0,3}(?::[*_]{0,3}\\s{0,80}|\\s{1,80})(?=(?:issues?\\s+)?[*_[<\\\\]{0,3}(?:${reference.join("|")}))`,
  "gi",
)

/** A URL is matched too, so that an `@` inside it is passed over. */
const mention = /https?:\/\/[\w./:%-]{1,200}\/@|(?<![A-Za-z0-9])(?:@|&#0*64;|&#x0*40;|&commat;)(?=\w)/gi

const skipMarker = /\[(\s*(?:skip(?:ci|[\s_-]+[a-z][\w-]*)|[a-z]+[\s_-]*skip|no[\s_-]*ci)\s*)\]/gi
const quickAction = /^([ \t]*)(?=\/[a-z][\w-]*(?:\s|$))/gim
const draftPrefix = /^(\s*)(\[(?:draft|wip)\]|\((?:draft|wip)\)|draft(?=\s*:|\s+-)|wip\b|(?:fixup|squash|amend)!)/i

const rewrites: ReadonlyArray<(text: string) => string> = [
  (text) => text.replace(hidden, ""),
  (text) => text.replace(skipMarker, "($1)"),
  (text) => text.replace(/\*\*\*NO_CI\*\*\*/gi, "(NO CI)").replace(/\bskip-checks(?=\s*:)/gi, "skip checks"),
  (text) => text.replace(closing, "$&ref. "),
  (text) => text.replace(mention, (found) => (/^http/i.test(found) ? found : "＠")),
  (text) => text.replace(quickAction, "$1\\"),
  (text) => text.replace(draftPrefix, '$1"$2"'),
]

/**
 * Rewrites what a forge would obey, and keeps it readable: `Closes ref. #7`, `＠all`, `(skip ci)`, `\/merge`,
 * `"Draft": …`. Code is no exception, since GitLab and commit messages know no fences. A second pass changes nothing.
 */
export const disarm = (text: string): string => rewrites.reduce((rest, rewrite) => rewrite(rest), text)
