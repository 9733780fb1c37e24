import { actionOf, dropDraft, fieldsOf, saveDraft } from "./drafts.ts"
import { forgetFold } from "./folds.ts"
import { askingForFragment } from "./protocol.ts"
import { refresh } from "./refresh.ts"

let receiptTimer = 0

const showReceipt = (text: string): void => {
  const toast = document.getElementById("recibo")
  toast?.replaceChildren(text)
  clearTimeout(receiptTimer)
  receiptTimer = setTimeout(() => toast?.replaceChildren(), 4000)
}

/** Gives the reason if it was not accepted. */
const post = async (action: string, body: URLSearchParams): Promise<string | undefined> => {
  try {
    const response = await fetch(action, {
      method: "POST",
      body,
      headers: askingForFragment,
      signal: AbortSignal.timeout(30_000),
    })
    if (response.ok) return undefined
    // Anything else is a proxy's page.
    if (response.headers.get("content-type")?.startsWith("text/plain")) return await response.text()
  } catch {}
  return "Sem conexão com a Central. O texto está guardado; tente de novo."
}

/** Lets the next update take the card away. */
export const release = (card: Element | null): void => {
  if (card === null) return
  forgetFold(card)
  for (const details of card.querySelectorAll("details.more")) {
    forgetFold(details)
    details.removeAttribute("open")
  }
}

const sending = new Set<string>()

export const submit = async (form: HTMLFormElement): Promise<void> => {
  const [action, fields, { id }] = [actionOf(form), fieldsOf(form), form]
  if (sending.has(action)) return
  sending.add(action)
  form.setAttribute("aria-busy", "true")
  const error = await post(action, fields)
  sending.delete(action)

  // An update may have replaced the form meanwhile.
  const present = document.forms.namedItem(id) ?? form
  present.removeAttribute("aria-busy")
  present.querySelector(".form-error")?.replaceChildren(error ?? "")
  if (error !== undefined) {
    saveDraft(present)
  } else {
    if (fieldsOf(present).toString() === fields.toString()) dropDraft(present)
    release(present.closest("[data-keep=read], section[data-keep]"))
    showReceipt(form.dataset.receipt ?? "")
  }
  await refresh()
}

/** The change that a form causes may arrive before its reply, and must not be taken for someone else's. */
export const isSending = (): boolean => sending.size > 0
