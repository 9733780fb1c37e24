import type { SpecFile } from "../../domain/specs/files.ts"
import { nameOf } from "../../domain/specs/folder.ts"
import type { PublicSpec } from "../../domain/specs/link.ts"
import { type Html, html } from "../html.ts"
import { badge, facts, heading, look, type Tone, when } from "../parts/basics.ts"
import { specText, tooLarge } from "../parts/spec.ts"
import { bareDocument } from "./layout.ts"

interface Section {
  readonly id: string
  readonly title: string
}

const usualSections = new Map<string, Section>([
  ["pasta spec.md", { id: "us-spec", title: "Especificação" }],
  ["pasta plano.md", { id: "us-plano", title: "Plano" }],
  ["pasta decisoes.md", { id: "us-decisoes", title: "Decisões" }],
  ["epico README.md", { id: "epico-readme", title: "Épico" }],
])

const usualSection = ({ role, path }: SpecFile): Section | undefined => usualSections.get(`${role} ${nameOf(path)}`)

/** A file's name may tell the story's number, so the others are only counted. */
const sectionOf = (file: SpecFile, files: ReadonlyArray<SpecFile>): Section => {
  const number = files.filter((each) => each.role === file.role && !usualSection(each)).indexOf(file) + 1
  const counted =
    file.role === "pasta"
      ? { id: `us-extra-${number}`, title: `Anexo ${number}` }
      : { id: `epico-compartilhada-${number}`, title: `Documento do épico ${number}` }
  return usualSection(file) ?? counted
}

const tones: Record<PublicSpec["state"], Tone> = { entregue: "good", aprovada: "good", "em validação": "attention" }

/** For someone outside. It has no script, and no link into the Central. */
export const publicSpecPage = ({ title, state, version, replacedAt, readAt, files }: PublicSpec): Html => {
  const name = title ?? "Especificação"
  const anchorOf = (file: SpecFile): string => `#${sectionOf(file, files).id}`
  const sections = files.map((file) => {
    const section = sectionOf(file, files)
    return html`<section id="${section.id}"><h2 class="label">${section.title}</h2>
      <div class="card sheet">${file.tooLarge ? tooLarge(file) : specText(file, files, anchorOf, 3)}</div></section>`
  })
  return bareDocument(
    name,
    html`<meta name="robots" content="noindex, nofollow">`,
    html`<main class="reading public">
      ${heading({
        above: badge(look(state, tones[state])),
        title: name,
        below: facts(
          readAt ? html`Lida em ${when(readAt)}` : "O texto ainda não foi lido. Volte em instantes.",
          replacedAt && html`Versão ${version}, que substituiu a anterior em ${when(replacedAt)}`,
        ),
      })}
      ${
        files.length > 0 &&
        html`<nav class="tabs index" aria-label="Índice">${files.map(
          (file) => html`<a href="${anchorOf(file)}">${sectionOf(file, files).title}</a>`,
        )}</nav>`
      }
      ${sections}
    </main>`,
  )
}
