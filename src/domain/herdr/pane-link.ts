import * as Either from "effect/Either"
import { invalid, type Parsed } from "../errors.ts"
import { quoted } from "../text.ts"

/** No such host exists: the plugin's link handler claims these URLs before a browser sees them. */
const prefix = "https://orq.local/pane/"

export const paneLink = (paneId: string): string =>
  prefix + encodeURIComponent(paneId.replace(/\p{Cs}/gu, "")).replaceAll("%3A", ":")

const idInLink = (link: string): string => {
  const path = link.startsWith(prefix) ? link.slice(prefix.length).replace(/\/?([?#].*)?$/s, "") : ""
  return Either.getOrElse(
    Either.try(() => decodeURIComponent(path)),
    () => "",
  )
}

/** A pane's id, given bare or as its link. */
export const parsePaneTarget = (text: string): Parsed<string> => {
  const id = text.includes("://") ? idInLink(text.trim()) : text.trim()
  return /^[A-Za-z0-9][\w:.-]{0,63}$/.test(id)
    ? Either.right(id)
    : invalid(`pane inválido: ${quoted(text)}`, `use um id como w1:p3, ou ${prefix}<id>`)
}
