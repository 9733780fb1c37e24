import { Idiomorph } from "idiomorph"
import { updateAges } from "./ages.ts"
import { actionOf, formsIn, hasDraft, restoreDrafts } from "./drafts.ts"
import { isBeingRead, loadBodies, unfoldTo } from "./folds.ts"

export const content = (): HTMLElement => document.getElementById("pagina") ?? document.body

const byId = (root: ParentNode, id: string): Element | null => (id ? root.querySelector(`#${CSS.escape(id)}`) : null)

const outdatedNote = `<p class="notice attention outdated"><span>Isto mudou enquanto você lia ou escrevia, e está desatualizado.</span>
  <button type="button" class="button" data-dismiss>Dispensar</button></p>`

/** A wave's card holds its questions' cards, whose forms are not its own. */
const ownForms = (card: Element): ReadonlyArray<HTMLFormElement> =>
  formsIn(card).filter((form) => form.closest("[data-keep]") === card)

const outdatedCopy = (card: Element): Node => {
  const copy = card.cloneNode(true)
  if (copy instanceof Element && !copy.querySelector(".outdated")) {
    ownForms(copy)[0]?.insertAdjacentHTML("beforebegin", outdatedNote)
  }
  return copy
}

/** A card that the person is reading or typing in stays where it is, marked, when the new page has no place for it. */
const keepCardsInUse = (next: Element): void => {
  for (const card of content().querySelectorAll<HTMLElement>("[data-keep]")) {
    const successor = byId(next, card.id)
    const forms = ownForms(card)
    const stays = (form: HTMLFormElement): boolean =>
      successor !== null && formsIn(successor).some((each) => actionOf(each) === actionOf(form))
    const losesDraft = forms.some((form) => hasDraft(form) && !stays(form))
    const losesReader = card.dataset.keep === "read" && successor === null && isBeingRead(card)
    if (card.closest("details:not([open])") && !losesDraft) continue
    if (!losesDraft && !losesReader) continue
    const previous = byId(next, card.previousElementSibling?.id ?? "")
    const parent = byId(next, card.parentElement?.id ?? "") ?? next.querySelector("main")
    if (successor) successor.replaceWith(outdatedCopy(card))
    else if (previous) previous.after(outdatedCopy(card))
    else parent?.prepend(outdatedCopy(card))
  }
}

/** The script's own: a fetched body, a form's error, and a field that is being filled in. */
const isOurs = (node: Node): boolean =>
  (node instanceof Element && node.matches("[data-loaded], .form-error, select:focus")) ||
  ((node instanceof HTMLTextAreaElement || node instanceof HTMLInputElement) && !!node.form && hasDraft(node.form))

/** Elements with no id are matched by their tag alone, so one may be asked to become something else. */
const isSameKind = (old: Node, fresh: Node): boolean =>
  old instanceof Element &&
  fresh instanceof Element &&
  ["class", "name", "value", "data-lazy"].every((name) => old.getAttribute(name) === fresh.getAttribute(name))

/** None while a card is kept as outdated, since its row is then not as the server sent it. */
export const heldRows = (): string => (content().querySelector(".outdated") ? "" : (content().dataset.rows ?? ""))

const isUnchanged = (old: Node, fresh: Node): boolean =>
  (fresh instanceof Element && fresh.hasAttribute("data-unchanged")) || old.isEqualNode(fresh)

/** Makes the page's content that of `html`, touching only what differs. */
export const update = (html: string): void => {
  const template = document.createElement("template")
  template.innerHTML = html
  const next = template.content.getElementById("pagina")
  if (next === null) throw new Error("not a page")
  keepCardsInUse(next)
  const focused = document.activeElement
  const unfolded = Array.from(content().querySelectorAll("details[open]"), ({ id }) => id)
  Idiomorph.morph(content(), next, {
    callbacks: {
      beforeNodeMorphed: (old, fresh) => !isUnchanged(old, fresh) && !(isOurs(old) && isSameKind(old, fresh)),
      beforeAttributeUpdated: (name) => name !== "open" && name !== "aria-busy",
    },
  })
  // An element that moved may have been made anew.
  for (const id of unfolded) document.getElementById(id)?.setAttribute("open", "")
  document.title = content().dataset.title ?? document.title
  restoreDrafts()
  updateAges()
  // An answer from elsewhere folds the form away, which must not happen under the person's fingers.
  const field = focused instanceof HTMLTextAreaElement && focused.value !== "" && document.getElementById(focused.id)
  if (field) {
    unfoldTo(field)
    field.focus({ preventScroll: true })
  }
  loadBodies()
}
