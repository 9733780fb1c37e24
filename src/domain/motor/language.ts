export type Language = "pt" | "en"

/** Frequent words that the other language does not have. */
const english =
  /(?<![\p{L}-])(the|and|of|to|in|on|is|are|for|with|when|that|should|must|not|from|it|be|by|an|add|fix|update|show|allow|make|use)(?![\p{L}-])/giu
const portuguese =
  /(?<![\p{L}.-])(o|os|e|de|da|dos|das|em|na|nos|nas|um|uma|ao|para|por|com|sem|que|se|deve|quando|criar|adicionar|corrigir)(?![\p{L}-])|[ãõçáéíóúâêôà]/giu

/** The language of a story's prose, leaving out code and URLs. Portuguese, unless it is plainly English. */
export const languageOf = (text: string): Language => {
  const prose = text.slice(0, 10_000).replace(/```[^`]*```|`[^`\n]*`|https?:\S+/g, " ")
  const count = (words: RegExp): number => prose.match(words)?.length ?? 0
  return count(english) > count(portuguese) ? "en" : "pt"
}
