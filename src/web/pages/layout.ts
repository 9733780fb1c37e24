import { type AttentionItem, attentionList } from "../../domain/attention/attention.ts"
import type { Snapshot } from "../../domain/snapshot.ts"
import { motorPath, reportPath } from "../../domain/web/paths.ts"
import { assetUrl } from "../assets.ts"
import type { Revision } from "../client/protocol.ts"
import { nameOfRows, type Rows } from "../held-rows.ts"
import { type Content, type Html, html } from "../html.ts"
import { type Icon, icon, iconSheet } from "../parts/icons.ts"

/** What every page is drawn from. */
export interface View {
  readonly snapshot: Snapshot
  readonly attention: ReadonlyArray<AttentionItem>
  readonly user: string
  readonly revision: Revision
  readonly now: number
  /** The rows that the browser has already. */
  readonly held: Rows
}

export const viewOf = (snapshot: Snapshot, visit: Omit<View, "snapshot" | "attention">): View => ({
  ...visit,
  snapshot,
  attention: attentionList(snapshot, visit.now),
})

type Section = "central" | "questions" | "motor" | "report"

export interface Page {
  readonly title: string
  readonly section: Section
  /** Where the page's script asks for its content again. */
  readonly source: string
  readonly width?: "reading"
  readonly body: Content
  /** Those of its rows that a later version of it may leave out. */
  readonly rows?: Rows
}

const sections: ReadonlyArray<readonly [Section, href: string, Icon, words: string]> = [
  ["central", "/", "home", "Central"],
  ["questions", "/pendencias", "question", "Pendências"],
  ["motor", motorPath, "motor", "Motor"],
  ["report", reportPath, "report", "Relatório"],
]

const navigation = ({ snapshot, attention }: View, current: Section): Html => {
  const counts: Partial<Record<Section, number>> = {
    central: attention.length,
    questions: snapshot.openQuestions.filter(({ state }) => state === "aberta").length,
  }
  return html`<nav class="sections" aria-label="Seções">${sections.map(
    ([section, href, glyph, words]) =>
      html`<a href="${href}" aria-current="${String(section === current)}">${icon(glyph)}<span>${words}</span>
        ${counts[section] ? html`<b class="pill">${counts[section]}</b>` : null}</a>`,
  )}</nav>`
}

const titleOf = ({ attention }: View, { title }: Page): string =>
  `${attention.length > 0 ? `(${attention.length}) ` : ""}${title} · orq`

export const logo = html`<img src="${assetUrl("icone.svg")}" alt="" width="28" height="28">`

/** The part of a document that is updated in place. */
export const pageContent = (view: View, page: Page): Html =>
  html`<div id="pagina" data-source="${page.source}" data-title="${titleOf(view, page)}"
    data-revision="${view.revision.data}" data-logs="${view.revision.logs}" data-rows="${page.rows && nameOfRows(page.rows)}">
    <header class="top"><div>
      <a class="brand" href="/">${logo}orq</a>
      ${navigation(view, page.section)}
      <span class="connection"><span class="live">ao vivo</span><span class="lost">sem conexão</span></span>
      <span class="user">${view.user}</span>
    </div></header>
    <main id="conteudo" class="${page.width}">${page.body}</main>
  </div>`

export const bareDocument = (title: string, head: Content, body: Content): Html =>
  html`<!doctype html>
<html lang="pt-BR">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover">
<meta name="color-scheme" content="light dark">
<meta name="theme-color" content="#f6f5f2" media="(prefers-color-scheme: light)">
<meta name="theme-color" content="#111216" media="(prefers-color-scheme: dark)">
<title>${title}</title>
<link rel="icon" href="${assetUrl("icone.svg")}">
<link rel="stylesheet" href="${assetUrl("orq.css")}">
${head}
</head>
<body>${body}</body>
</html>`

export const pageDocument = (view: View, page: Page): Html =>
  bareDocument(
    titleOf(view, page),
    html`<link rel="manifest" href="${assetUrl("orq.webmanifest")}" crossorigin="use-credentials">
<link rel="apple-touch-icon" href="${assetUrl("icone-192.png")}">
<script src="${assetUrl("orq.js")}" defer></script>`,
    html`<a class="skip" href="#conteudo">Ir para o conteúdo</a>${iconSheet}
      <div id="conexao" class="banner" role="alert"></div>
      ${pageContent(view, page)}
      <div id="recibo" class="toast" role="status"></div>`,
  )
