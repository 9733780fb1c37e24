import { test } from "vitest"
import { ErrorEnvelope } from "../src/domain/error-envelope.ts"
import { Snapshot } from "../src/domain/snapshot.ts"
import { expectCurrentSchema } from "./support/json-schema.ts"

test("the snapshot's JSON Schema is current", () => expectCurrentSchema("snapshot", Snapshot))

test("the error envelope's JSON Schema is current", () => expectCurrentSchema("erro", ErrorEnvelope))
