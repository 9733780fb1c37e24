import { html as template } from "hono/html"

export { raw as trusted } from "hono/html"

/** Markup. Any plain string that goes into it is escaped. */
export type Html = ReturnType<typeof template>

/** Null, undefined and booleans leave nothing. */
export type Content = Html | string | number | boolean | null | undefined | ReadonlyArray<Content>

export const html: (strings: TemplateStringsArray, ...values: ReadonlyArray<Content>) => Html = template

/** A link to an address that came from outside. Anything but http and https stays text. */
export const outsideLink = (url: string | null, content: Content, className = ""): Html =>
  url !== null && /^https?:\/\//i.test(url)
    ? html`<a class="${className}" href="${url}" target="_blank" rel="noopener noreferrer nofollow">${content}</a>`
    : html`<span class="${className}">${content}</span>`

/** A path with the parameters that have a value. */
export const withQuery = (path: string, parameters: Readonly<Record<string, string | number | undefined>>): string => {
  const given = Object.entries(parameters).flatMap(
    ([name, value]): Array<[string, string]> => (value === undefined ? [] : [[name, String(value)]]),
  )
  return given.length === 0 ? path : `${path}?${new URLSearchParams(given)}`
}
