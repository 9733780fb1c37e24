import * as Schema from "effect/Schema"
import { key, optionalKey } from "../schema.ts"

/** What `orq version --output json` says, in any version of this program or of the Go one. */
export const VersionReport = Schema.Struct({
  version: key("versao", Schema.String),
  commit: Schema.optional(Schema.String),
  schema: Schema.optional(Schema.Int),
  extSchema: optionalKey("schema_ext", Schema.Int),
})
export type VersionReport = typeof VersionReport.Type

/** A Go pseudo-version, like `git describe`, ends in the commit. */
export const commitOf = ({ version, commit }: VersionReport): string | undefined =>
  commit || /(?:^|-g?)([0-9a-f]{7,40})(?:-dirty)?$/i.exec(version)?.[1]

/** Either may be abbreviated. An unknown commit equals nothing. */
export const isSameCommit = (a = "", b = ""): boolean => {
  const length = Math.min(a.length, b.length)
  return length >= 7 && a.slice(0, length).toLowerCase() === b.slice(0, length).toLowerCase()
}
