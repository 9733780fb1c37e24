import { readFileSync } from "node:fs"
import { join } from "node:path"
import { Ajv } from "ajv"
import { root } from "./orq.ts"

export const schemaFile = (name: string) => join(root, "schemas", `${name}.schema.json`)

/** What a published schema finds wrong with a value; empty if nothing. */
export function violations(name: string, value: unknown) {
  const ajv = new Ajv({ strict: false, formats: { "date-time": /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/ } })
  const validate = ajv.compile(JSON.parse(readFileSync(schemaFile(name), "utf8")))
  return validate(value) ? [] : validate.errors
}
