// The page's script. Every page and form works without it.
import { updateAges } from "./ages.ts"
import { follow } from "./connection.ts"
import { dropDraft, formsIn, restoreDrafts, saveDraft } from "./drafts.ts"
import { loadBodies, rememberFold, restoreFolds, revealAnchor } from "./folds.ts"
import { askPermission, lookForAnnouncements, startNotifications } from "./notifications.ts"
import { hear, refresh } from "./refresh.ts"
import { isSending, release, submit } from "./submit.ts"

const dismiss = (card: Element | null): void => {
  if (card) formsIn(card).forEach(dropDraft)
  release(card)
  void refresh()
}

document.addEventListener("input", ({ target }) => {
  const form = target instanceof Element ? target.closest("form") : null
  if (form?.method === "post") saveDraft(form)
  else if (form?.matches("[data-filters]")) form.submit()
})

document.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement) || event.target.method !== "post") return
  event.preventDefault()
  void submit(event.target)
})

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element)) return
  const details = target.closest("summary")?.closest("details")
  if (details) rememberFold(details, !details.open)
  if (target.closest("[data-dismiss]")) dismiss(target.closest("[data-keep]"))
  if (target.closest("[data-notify]")) void askPermission()
})

document.addEventListener("toggle", loadBodies, { capture: true })
addEventListener("hashchange", revealAnchor)

document.documentElement.dataset.scripted = ""
restoreFolds()
restoreDrafts()
revealAnchor()
loadBodies()
startNotifications()
setInterval(() => document.hidden || updateAges(), 15_000)
document.addEventListener("visibilitychange", updateAges)
follow((news) => {
  if (!isSending()) hear(news)
  if (news !== "lost") void lookForAnnouncements()
})
