// What was typed and not yet accepted, by the address that it is to be sent to.
import { lasting } from "./storage.ts"

export const actionOf = (form: Element): string => form.getAttribute("action") ?? ""

const draftOf = (action: string): URLSearchParams | undefined => {
  const stored = lasting.get(`draft:${action}`)
  return stored === null ? undefined : new URLSearchParams(stored)
}

export const fieldsOf = (form: HTMLFormElement): URLSearchParams =>
  new URLSearchParams(Array.from(new FormData(form), ([name, value]) => [name, String(value)]))

export const formsIn = (root: ParentNode): ReadonlyArray<HTMLFormElement> => [
  ...root.querySelectorAll<HTMLFormElement>("form[method=post]"),
]

export const hasDraft = (form: HTMLFormElement): boolean => draftOf(actionOf(form)) !== undefined

export const saveDraft = (form: HTMLFormElement): void => {
  const fields = fieldsOf(form)
  const isEmpty = [...fields.values()].every((value) => value === "")
  lasting.set(`draft:${actionOf(form)}`, isEmpty ? null : fields.toString())
}

export const dropDraft = (form: HTMLFormElement): void => {
  lasting.set(`draft:${actionOf(form)}`, null)
  for (const each of formsIn(document)) if (actionOf(each) === actionOf(form)) each.reset()
}

export const restoreDrafts = (): void => {
  for (const form of formsIn(document)) {
    const draft = draftOf(actionOf(form))
    const box = form.querySelector("textarea")
    // Whoever is typing has the newest text, and setting it would move their cursor.
    if (draft === undefined || box === null || box === document.activeElement) continue
    box.value = draft.get("texto") ?? ""
    for (const radio of form.querySelectorAll("input")) radio.checked = radio.value === draft.get("opcao")
  }
  for (const place of document.querySelectorAll<HTMLElement>("[data-draft-of]")) {
    const text = draftOf(place.dataset.draftOf ?? "")?.get("texto")
    const box = place.querySelector("textarea")
    place.hidden = !text
    if (box) box.value = text ?? ""
  }
}
