import { existsSync } from "node:fs"
import { dirname, join } from "node:path"
import MarkdownIt from "markdown-it"
import { expect, test } from "vitest"
import { root } from "../support/orq.ts"
import { allMarkdown, manual, textOf } from "./pages.ts"

const markdown = new MarkdownIt()
const tokensOf = (page: string) => markdown.parse(textOf(page), {})

/** As GitHub makes them from the headings. */
const anchorsOf = (page: string) =>
  tokensOf(page)
    .filter((_, index, tokens) => tokens[index - 1]?.type === "heading_open")
    .map(({ content }) => content.toLowerCase().replace(/[^\p{L}\d _-]/gu, ""))
    .map((title) => title.replaceAll(" ", "-"))

const linksOf = (page: string) =>
  tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
    .filter((target) => !URL.canParse(target))
    .map((target) => {
      const [path, anchor] = decodeURI(target).split("#")
      return { page, file: path ? join(dirname(page), path) : page, anchor }
    })

test("every link and image leads to a file and a heading that exist", () => {
  const links = allMarkdown.flatMap(linksOf)
  expect(links.filter(({ anchor }) => anchor).length).toBeGreaterThan(20)
  const broken = links.filter(
    ({ file, anchor }) => !existsSync(join(root, file)) || (anchor && !anchorsOf(file).includes(anchor)),
  )
  expect(broken).toEqual([])
})

test("the README leads to every page", () => {
  const listed = ["README.md", ...linksOf("README.md").map(({ file }) => file)]
  expect(manual.filter((page) => !listed.includes(page))).toEqual([])
})
