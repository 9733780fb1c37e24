import { test } from "vitest"
import { WaveFile } from "../../src/domain/wave-file.ts"
import { expectCurrentSchema } from "../support/json-schema.ts"

test("the wave file's JSON Schema is current", () => expectCurrentSchema("ondas", WaveFile, { open: false }))
