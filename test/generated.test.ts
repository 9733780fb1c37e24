import { join } from "node:path"
import * as JSONSchema from "effect/JSONSchema"
import { expect, test } from "vitest"
import { readmePicture } from "../scripts/picture/svg.ts"
import { Resources } from "../src/domain/cleanup/resources.ts"
import { ErrorEnvelope } from "../src/domain/error-envelope.ts"
import { CentralReport } from "../src/domain/herdr/central.ts"
import { ProjectsFile } from "../src/domain/projects/file.ts"
import { Snapshot } from "../src/domain/snapshot.ts"
import { WaveFile } from "../src/domain/waves/file.ts"
import { schemaFile } from "./support/json-schema.ts"
import { root } from "./support/orq.ts"

/** Where a later release may add keys, today's schema has to let them pass. */
const allowingNewKeys = (key: string, value: unknown) => (key === "additionalProperties" && !value ? undefined : value)

test.each([
  ["snapshot", Snapshot, allowingNewKeys],
  ["erro", ErrorEnvelope, allowingNewKeys],
  ["central", CentralReport, allowingNewKeys],
  ["recursos", Resources, allowingNewKeys],
  ["ondas", WaveFile, undefined],
  ["projetos", ProjectsFile, undefined],
])("the JSON Schema %s is current", async (name, schema, replacer) => {
  await expect(`${JSON.stringify(JSONSchema.make(schema), replacer, 2)}\n`).toMatchFileSnapshot(schemaFile(name))
})

test("the README's picture is current", async () => {
  await expect(await readmePicture()).toMatchFileSnapshot(join(root, "docs/tui.svg"))
})
