import { test } from "vitest"
import { Resources } from "../../src/domain/resources.ts"
import { expectCurrentSchema } from "../support/json-schema.ts"

test("the JSON Schema of recursos.json is current", () => expectCurrentSchema("recursos", Resources))
