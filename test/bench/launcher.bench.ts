import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { test } from "vitest"
import { writeFile } from "../install/machine.ts"
import { orqScript, root, withWave } from "../support/orq.ts"
import { interleaved, report } from "./measure.ts"

test("the plugin's launcher", async () => {
  const { env, home } = await withWave(Array.from({ length: 200 }, (_, index) => index + 1).join(","))
  writeFile(join(home, ".config/herdr/plugins/config/orq/orq.env"), "ORQ_CENTRAL_NOME=Central\n# a comment\n")
  const setStatus = (program: string, story: string) => (round: number) =>
    execFileSync(program, ["us", "status", story, round % 2 ? "exec" : "rev"], { env })
  const { direct, launcher } = await interleaved(
    { direct: setStatus(orqScript, "1"), launcher: setStatus(join(root, "plugin/bin/orq"), "2") },
    100,
  )
  report("us status through bin.orq", direct, " ms")
  report("us status through the plugin's launcher, to bin.orq", launcher / direct, "×", 1.1)
})
