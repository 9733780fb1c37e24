const assignment = /^(?:export\s+)?(ORQ_\w*)\s*=(.*)$/
const quotedValue = /^\s*(["'])(.*?)\1\s*(?:\s#.*)?$/

/** A `#` starts a comment only after white space and outside quotes, so `/a#b` stays whole. */
const readValue = (text: string): string => quotedValue.exec(text)?.[2] ?? text.replace(/\s#.*$/, "").trim()

/** The `ORQ_*` assignments of an `orq.env`; the last of a name wins. Trimming a line also drops a BOM. */
export const parseEnvFile = (text: string): ReadonlyMap<string, string> =>
  new Map(
    text.split(/\r\n?|\n/).flatMap((line) => {
      const [, name, value = ""] = assignment.exec(line.trim()) ?? []
      return name === undefined ? [] : [[name, readValue(value)] as const]
    }),
  )
