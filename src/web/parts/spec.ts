import { linkTarget, type SpecFile } from "../../domain/specs/files.ts"
import { nameOf } from "../../domain/specs/folder.ts"
import { type Content, type Html, html, outsideLink, withQuery } from "../html.ts"
import { markdown } from "../markdown.ts"
import { tabs } from "./basics.ts"

/** A link to another of the files goes to `placeOf` it; any other relative link is plain text. */
export const specText = (
  file: SpecFile,
  files: ReadonlyArray<SpecFile>,
  placeOf: (file: SpecFile) => string,
  topLevel: number,
): Html =>
  markdown(file.content, {
    topLevel,
    resolve: (href) => {
      const target = files.find(({ path }) => path === linkTarget(file.path, href))
      return target && placeOf(target)
    },
  })

export const tooLarge = ({ size }: SpecFile): string =>
  `Este arquivo é grande demais para aparecer aqui (${Math.ceil(size / 1024)} KiB).`

const tabName = ({ role, path }: SpecFile): string => `${role === "epico" ? "epico:" : ""}${nameOf(path)}`

interface Reader {
  readonly files: ReadonlyArray<SpecFile>
  /** The page that the tabs are links to. */
  readonly path: string
  /** An unknown one gives the first. */
  readonly tab: string | null
  readonly mergeRequestUrl: string | null
}

export const specReader = ({ files, path, tab, mergeRequestUrl }: Reader): Content => {
  const shown = files.find((file) => tabName(file) === tab) ?? files[0]
  const hrefOf = (file: SpecFile): string => withQuery(path, { aba: tabName(file) })
  const items = files.map((file) => ({
    href: hrefOf(file),
    content: `${file.role === "epico" ? "épico: " : ""}${nameOf(file.path)}`,
    current: file === shown,
  }))
  return (
    shown &&
    html`<div>${tabs("Arquivos da spec", items)}<article class="card sheet">${
      shown.tooLarge
        ? html`<p>${tooLarge(shown)} ${outsideLink(mergeRequestUrl, "Leia-o na MR.")}</p>`
        : specText(shown, files, hrefOf, 2)
    }</article></div>`
  )
}
