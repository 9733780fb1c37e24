import { test } from "vitest"
import { CentralReport } from "../../src/domain/central.ts"
import { expectCurrentSchema } from "../support/json-schema.ts"

test("the JSON Schema of central abrir is current", () => expectCurrentSchema("central", CentralReport))
