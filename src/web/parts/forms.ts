import type { Refused } from "../form.ts"
import { type Content, type Html, html } from "../html.ts"
import { sentence } from "./basics.ts"
import { icon } from "./icons.ts"

export interface TextForm {
  /** Unique in the page. */
  readonly id: string
  readonly action: string
  readonly label: string
  readonly placeholder?: string
  readonly required: boolean
  readonly text?: string | null
  /** What goes above the text box. */
  readonly choices?: Content
  readonly button: string
  /** What the page's script says once it has been accepted. */
  readonly receipt: string
  readonly refused?: Refused | undefined
}

// A browser drops the line break that opens a textarea, so one is put there for it to drop.
export const textForm = (form: TextForm): Html =>
  html`<form id="${form.id}" method="post" action="${form.action}" data-receipt="${form.receipt}">
    ${form.choices}
    <label class="field" for="${form.id}-texto">${form.label}</label>
    <textarea id="${form.id}-texto" name="texto" rows="2" placeholder="${form.placeholder}" ${form.required && "required"}>
${form.refused?.text ?? form.text}</textarea>
    <p class="form-error" role="alert">${form.refused && sentence(form.refused.error)}</p>
    <button class="button primary">${form.button}</button>
  </form>`

export const keptText = (text: string): Content =>
  text !== "" &&
  html`<label class="field">O que você escreveu<textarea readonly rows="4">
${text}</textarea></label>`

/** In the place of a form that no longer applies. The page's script puts an unsent draft of it here. */
export const formerForm = (action: string, refused: Refused | undefined): Html =>
  refused
    ? html`<div><p class="notice bad" role="alert">${icon("alert")}<span>${sentence(refused.error)}</span></p>
        ${keptText(refused.text)}</div>`
    : html`<label class="field" data-draft-of="${action}" hidden>Você escreveu isto, e não chegou a enviar
        <textarea readonly rows="4"></textarea></label>`
