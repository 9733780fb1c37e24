const paneId = String.raw`\bw[0-9A-Za-z]{1,8}:[pt][0-9A-Za-z]{1,8}\b`

/** An id alone, with a name after it in parentheses, or in parentheses after a name. */
const mention = new RegExp(String.raw`(?:[^\s()]{1,200} )?\(${paneId}\)|${paneId}(?: \([^()\n]{0,200}\))?`, "g")

/** Herdr's ids and names stay off the web: they are how one types into an agent's terminal. */
export const withoutPanes = (text: string): string => (/:[pt]/.test(text) ? text.replace(mention, "[pane]") : text)
