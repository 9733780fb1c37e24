import { age } from "../../domain/age.ts"
import { localTime } from "../../domain/time.ts"
import type { Paged } from "../backend.ts"
import { type Content, type Html, html, withQuery } from "../html.ts"
import { withoutPanes } from "../panes.ts"
import { type Icon, icon } from "./icons.ts"

export type Tone = "neutral" | "attention" | "bad" | "good" | "active"

/** How a state is shown: never by its colour alone. */
export interface Look {
  readonly words: string
  readonly tone: Tone
  readonly icon?: Icon | undefined
}

export const look = (words: string, tone: Tone = "neutral", glyph?: Icon): Look => ({ words, tone, icon: glyph })

export const badge = ({ words, tone, icon: glyph }: Look): Html =>
  html`<span class="badge ${tone}">${glyph && icon(glyph)}${words}</span>`

type Maybe<A> = A | false | null | undefined | ""

export const badges = (...looks: ReadonlyArray<Maybe<Look>>): Content => looks.map((each) => each && badge(each))

/** Short facts on one line, which wraps. */
export const facts = (...items: ReadonlyArray<Content>): Html =>
  html`<span class="facts">${items.map((item) => (item ? html`<span>${item}</span> ` : null))}</span>`

export const properties = (...rows: ReadonlyArray<readonly [name: string, value: Content]>): Html =>
  html`<dl class="properties">${rows.map(([name, value]) => (value ? html`<dt>${name}</dt><dd>${value}</dd>` : null))}</dl>`

export const when = (at: string): Html => html`<time datetime="${at}">${localTime(at)}</time>`

/** The page's script keeps it up to date. */
export const ago = (at: string, now: number): Html =>
  html`<time datetime="${at}" title="${localTime(at)}" data-age>${age(at, now)}</time>`

/** The age of a reading, which the script leaves alone: the source is read again without the page being told. */
export const readAgo = (at: string, now: number): Html =>
  html`<time datetime="${at}" title="${localTime(at)}">${age(at, now)}</time>`

/** Plain text in which only what is in backticks becomes code. */
export const withCode = (text: string): Content =>
  text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part))

/** One of orq's own sentences: commands in backticks become code, and instants local time. */
export const sentence = (text: string): Content =>
  withCode(withoutPanes(text).replace(/\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g, localTime))

export const notice = (tone: Tone, glyph: Icon, content: Content): Html =>
  html`<p class="notice ${tone}">${icon(glyph)}<span>${content}</span></p>`

export const linkButton = (href: string, glyph: Icon, words: string): Html =>
  html`<a class="button" href="${href}">${icon(glyph)}${words}</a>`

export const emptyState = (glyph: Icon, title: string, hint: Content): Html =>
  html`<div class="empty">${icon(glyph)}<p><strong>${title}</strong></p><p>${hint}</p></div>`

/** Nothing, if it has no items. */
export const section = (id: string, title: string, items: ReadonlyArray<Content>): Content =>
  items.length > 0 &&
  html`<section id="${id}"><h2 class="label">${title} <span class="count">${items.length}</span></h2>
    <div class="stack">${items}</div></section>`

export interface Heading {
  readonly title: Content
  readonly back?: readonly [href: string, words: string]
  readonly above?: Content
  readonly below?: Content
}

export const heading = ({ title, back, above, below }: Heading): Html =>
  html`<div class="heading">
    ${back && html`<a class="back" href="${back[0]}">${icon("back")}${back[1]}</a>`}
    ${above && html`<div class="badges">${above}</div>`}
    <h1>${title}</h1>
    ${below && html`<p class="lead">${below}</p>`}
  </div>`

export interface Tab {
  readonly href: string
  readonly content: Content
  readonly current: boolean
}

export const tabs = (label: string, items: ReadonlyArray<Tab>): Html =>
  html`<nav class="tabs" aria-label="${label}">${items.map(
    ({ href, content, current }) => html`<a href="${href}" aria-current="${String(current)}">${content}</a>`,
  )}</nav>`

export const pager = (path: string, { page, pages }: Paged<unknown>): Content =>
  pages > 1 &&
  html`<nav class="pager" aria-label="Páginas">
    ${page > 1 && html`<a class="button" rel="prev" href="${withQuery(path, { pagina: page - 1 })}">Mais novas</a>`}
    <span>Página ${page} de ${pages}</span>
    ${page < pages && html`<a class="button" rel="next" href="${withQuery(path, { pagina: page + 1 })}">Mais antigas</a>`}
  </nav>`

export const fold = html`<span class="fold">${icon("chevron")}</span>`
