import { test } from "vitest"
import { ProjectsFile } from "../../src/domain/projects.ts"
import { expectCurrentSchema } from "../support/json-schema.ts"

test("the JSON Schema of projetos.yaml is current", () =>
  expectCurrentSchema("projetos", ProjectsFile, { open: false }))
