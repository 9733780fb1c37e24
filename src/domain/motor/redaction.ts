/** Anything shorter would be found in ordinary text. */
const shortestSecret = 6
const shortestLine = 16

/** What gives a secret away: itself and, since output is read by line, each long line of it. Longest first. */
export const tracesOf = (secrets: Iterable<string>): ReadonlyArray<string> => {
  const traces = [...secrets].flatMap((secret) => [
    secret.trim(),
    ...secret.split(/\r?\n/).filter((line) => line.length >= shortestLine && !line.startsWith("-----")),
  ])
  return [...new Set(traces)].filter(({ length }) => length >= shortestSecret).sort((a, b) => b.length - a.length)
}

const mask = "[segredo]"

/** A message may have been cut, with `…`, in the middle of a secret. */
const withoutStump = (text: string, trace: string): string =>
  text.replace(/\S+(?=…)/g, (word) => {
    const start = word.indexOf(trace.slice(0, shortestSecret))
    return start >= 0 && trace.startsWith(word.slice(start)) ? word.slice(0, start) + mask : word
  })

export const redact = (text: string, traces: ReadonlyArray<string>): string =>
  traces.reduce((rest, trace) => {
    const masked = rest.replaceAll(trace, mask)
    return masked.includes("…") && masked.includes(trace.slice(0, shortestSecret))
      ? withoutStump(masked, trace)
      : masked
  }, text)

/** The tracker's key, and whatever would let someone read it from the vault. */
export const isWithheldFromAgents = (name: string): boolean =>
  /^(LINEAR_API_KEY|TAIGA_(TOKEN|PASSWORD)|OP_(SERVICE_ACCOUNT_TOKEN|CONNECT_TOKEN|SESSION(_\w+)?))$/.test(name)

/** Variables of the environment that are masked like a project's secrets. A short value is more likely a setting. */
export const isCredential = (name: string, value: string): boolean =>
  isWithheldFromAgents(name) ||
  (/_(TOKEN|API_KEY|SECRET|SECRET_ACCESS_KEY)$/.test(name) && value.length >= shortestLine)
