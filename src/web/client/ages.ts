import { age } from "../../domain/age.ts"

/** So that the passing of a minute costs the server nothing. */
export const updateAges = (): void => {
  for (const time of document.querySelectorAll<HTMLTimeElement>("time[data-age]")) {
    const text = age(time.dateTime, Date.now())
    if (time.textContent !== text) time.textContent = text
  }
}
