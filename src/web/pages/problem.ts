import { type Html, html } from "../html.ts"
import { sentence } from "../parts/basics.ts"
import { keptText } from "../parts/forms.ts"
import type { Refusal } from "../responses.ts"
import { bareDocument, logo } from "./layout.ts"

const titles: Readonly<Record<number, string>> = {
  401: "Entre para ver a Central",
  403: "Acesso recusado",
  404: "Página não encontrada",
  500: "Algo deu errado",
  503: "Indisponível por ora",
}

/** It reads nothing, since whoever sees it may not be let in. `typed` is a form's text, which must not be lost. */
export const problemPage = ({ status, message }: Refusal, typed = ""): Html => {
  const title = titles[status] ?? "Pedido recusado"
  return bareDocument(
    `${title} · orq`,
    null,
    html`<main class="alone">${logo}<h1>${title}</h1><p class="lead">${sentence(message)}</p>${keptText(typed)}
      ${status !== 401 && html`<a class="button" href="/">Ir para a Central</a>`}</main>`,
  )
}
