import MarkdownIt from "markdown-it"
import { linkTarget, type SpecFile } from "./files.ts"

/** The repository's paths that these files link to, in order. What only looks like a link, in code, is none. */
export const mentionedPaths = (files: ReadonlyArray<SpecFile>): ReadonlyArray<string> => {
  const markdown = new MarkdownIt()
  return files.flatMap(({ path, content }) =>
    markdown
      .parse(content, {})
      .flatMap(({ children }) => children ?? [])
      .filter(({ type }) => type === "link_open")
      .flatMap((link) => linkTarget(path, String(link.attrGet("href") ?? "")) ?? []),
  )
}
