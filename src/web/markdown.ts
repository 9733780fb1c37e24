import MarkdownIt, { type Token } from "markdown-it"
import { type Html, html, trusted } from "./html.ts"

export interface MarkdownOptions {
  /** The level that `#` gets, so that the text fits under the page's own headings. */
  readonly topLevel: number
  /** Where a relative link leads; undefined makes it plain text. By default it stays as it is. */
  readonly resolve?: (href: string) => string | undefined
}

const parser = new MarkdownIt({ html: false, linkify: true })
// Every link is parsed as one, so that a refused one shows its text instead of its syntax.
parser.validateLink = () => true
parser.linkify.set({ fuzzyLink: false })

const { rules } = parser.renderer
const { escapeHtml } = parser.utils
rules.image = (tokens, index) => `<span class="image">[imagem: ${escapeHtml(tokens[index]?.content ?? "")}]</span>`
// It may scroll sideways, which a keyboard must be able to do.
rules.table_open = () => '<div class="table" tabindex="0"><table>'
rules.table_close = () => "</table></div>"

/** The parser has percent-encoded white space and backslashes, so neither can hide a scheme or a host. */
const destination = (href: string, { resolve }: MarkdownOptions): string | undefined => {
  if (/^(https?:\/\/|mailto:|#)/i.test(href)) return href
  if (/^([^/?#]*:|\/\/)/.test(href) || href === "") return undefined
  return resolve ? resolve(href) : href
}

const disarmLinks = (inline: ReadonlyArray<Token>, options: MarkdownOptions): void => {
  let tag = "a"
  for (const token of inline) {
    if (token.type === "link_open") {
      const href = destination(String(token.attrGet("href") ?? ""), options)
      tag = href === undefined ? "span" : "a"
      token.attrs =
        href === undefined
          ? null
          : [
              ["href", href],
              ["rel", "noopener noreferrer nofollow"],
            ]
    }
    if (token.type === "link_open" || token.type === "link_close") token.tag = tag
  }
}

const markTask = (item: Token, [first]: ReadonlyArray<Token>): void => {
  const [box, tick] = /^\[([ x])\] /i.exec(first?.type === "text" ? first.content : "") ?? []
  if (first === undefined || box === undefined) return
  first.content = first.content.replace(box, tick === " " ? "☐ " : "☑ ")
  item.attrSet("class", "task")
}

const isOneLink = (inline: ReadonlyArray<Token>): boolean =>
  inline[0]?.type === "link_open" && inline.findIndex(({ type }) => type === "link_close") === inline.length - 1

/** GitHub-flavoured Markdown from someone else. HTML in it stays text, and no image is loaded. */
export const markdown = (source: string, options: MarkdownOptions): Html => {
  const tokens = parser.parse(source, {})
  for (const [index, token] of tokens.entries()) {
    if (token.type.startsWith("heading_")) token.tag = `h${Math.min(6, Number(token.tag[1]) + options.topLevel - 1)}`
    // A column's alignment comes as an inline style, which the content security policy forbids.
    const style = token.attrGet("style")
    if (style) token.attrs = [["class", String(style).replace("text-align:", "align-")]]
    const item = tokens[index - 2]
    if (item?.type === "list_item_open") markTask(item, token.children ?? [])
    // A tight list's paragraphs are not rendered.
    const block = tokens[index - 1]?.hidden ? item : tokens[index - 1]
    if (isOneLink(token.children ?? [])) block?.attrJoin("class", "one-link")
    disarmLinks(token.children ?? [], options)
  }
  return html`<div class="prose">${trusted(parser.renderer.render(tokens, parser.options, {}))}</div>`
}
