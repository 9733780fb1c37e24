import { join } from "node:path"
import { expect, test } from "vitest"
import { readmePicture } from "../../scripts/picture/svg.ts"
import { root } from "../support/orq.ts"

test("the README's picture is current", async () => {
  await expect(await readmePicture()).toMatchFileSnapshot(join(root, "docs/tui.svg"))
})
