// What is folded and unfolded.
import { askingForFragment } from "./protocol.ts"
import { thisTab } from "./storage.ts"

const keyOf = ({ id }: Element): string => `fold:${location.pathname}#${id}`

/** The person unfolded it, and has not sent its form since. */
export const isBeingRead = (element: Element): boolean => thisTab.get(keyOf(element)) === "open"

export const rememberFold = (details: HTMLDetailsElement, open: boolean): void =>
  thisTab.set(keyOf(details), open ? "open" : "closed")

export const forgetFold = (element: Element): void => thisTab.set(keyOf(element), null)

export const restoreFolds = (): void => {
  for (const details of document.querySelectorAll("details")) {
    const state = thisTab.get(keyOf(details))
    if (state !== null) details.open = state === "open"
  }
}

export const unfoldTo = (element: Element): void => {
  for (let details = element.closest("details"); details; details = details.parentElement?.closest("details") ?? null) {
    details.open = true
  }
}

export const revealAnchor = (): void => {
  const target = document.getElementById(location.hash.slice(1))
  if (target === null) return
  unfoldTo(target)
  target.scrollIntoView()
}

/** Fetches the bodies that have come into sight. One that fails keeps its link, and is tried again later. */
export const loadBodies = (): void => {
  for (const place of document.querySelectorAll<HTMLElement>("[data-lazy]:not([data-loaded])")) {
    if (place.closest("details:not([open])")) continue
    place.dataset.loaded = ""
    fetch(place.dataset.lazy ?? "", { headers: askingForFragment })
      .then(async (response) => {
        if (!response.ok) throw new Error(response.statusText)
        place.innerHTML = await response.text()
      })
      .catch(() => place.removeAttribute("data-loaded"))
  }
}
