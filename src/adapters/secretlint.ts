import { basename, extname } from "node:path"
import { lintSource } from "@secretlint/core"
import { rules } from "@secretlint/secretlint-rule-preset-recommend"
import { hasRealLogin } from "../domain/secrets/token-shapes.ts"

const prefix = "@secretlint/secretlint-rule-"

/** The rule left out obeys `secretlint-disable` comments, which an agent could write. */
const scanners = rules
  .filter(({ meta }) => meta.id !== `${prefix}filter-comments`)
  .map((rule) => ({ id: rule.meta.id, rule }))

/** These two report any login in a URL, a local database's included. */
const urlRules = ["basicauth", "database-connection-string"]

export interface Match {
  /** The rule's short name, such as `github`. */
  readonly rule: string
  readonly value: string
}

/** What secretlint's recommended rules find. Some of them go by the file's name. */
export const lint = async (path: string, content: string): Promise<ReadonlyArray<Match>> => {
  // The library fails on an empty name, and on one with a line break.
  const name = basename(path).replace(/\s/g, "_") || "text"
  const { messages } = await lintSource({
    source: { filePath: name, ext: extname(name), content, contentType: "text" },
    options: { config: { rules: scanners }, noPhysicFilePath: true },
  })
  // The range of AWS's rule stops short of the key's end.
  const valueAt = ([start, end]: readonly [number, number]): string =>
    content.slice(start, end) + (/^[\w/+=]*/.exec(content.slice(end, end + 100))?.[0] ?? "")
  return messages
    .map(({ ruleId, range }) => ({ rule: ruleId.replace(prefix, ""), value: valueAt(range) }))
    .filter(({ rule, value }) => !urlRules.includes(rule) || hasRealLogin(value))
}
