import type { CheckItem } from "../../../domain/projects/check-item.ts"
import { type Table, table, toned } from "../../kit/doc.ts"

export const checkTable = (items: ReadonlyArray<CheckItem>): Table =>
  table(
    undefined,
    items.map(({ name, ok, message }) => [ok ? toned("green", "ok") : toned("red", "erro"), name, message]),
    "  ",
  )
