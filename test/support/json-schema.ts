import { readFileSync } from "node:fs"
import { join } from "node:path"
import { Ajv } from "ajv"
import * as JSONSchema from "effect/JSONSchema"
import type * as Schema from "effect/Schema"
import { expect } from "vitest"
import { root } from "./orq.ts"

const fileOf = (name: string) => join(root, "schemas", `${name}.schema.json`)

/** Fails when `schemas/<name>.schema.json` is stale; `npm run generate` rewrites it. */
export function expectCurrentSchema(name: string, schema: Schema.Schema.All, { open = true } = {}) {
  const generated = JSONSchema.make(schema as Schema.Schema.Any)
  // Where a later release may add keys, today's schema has to let them pass.
  const text = JSON.stringify(
    generated,
    (key, value) => (open && key === "additionalProperties" && !value ? undefined : value),
    2,
  )
  return expect(`${text}\n`).toMatchFileSnapshot(fileOf(name))
}

/** What a published schema finds wrong with a value; empty if nothing. */
export function violations(name: string, value: unknown) {
  const ajv = new Ajv({ strict: false, formats: { "date-time": /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/ } })
  const validate = ajv.compile(JSON.parse(readFileSync(fileOf(name), "utf8")))
  return validate(value) ? [] : validate.errors
}
