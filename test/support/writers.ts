import { spawn } from "node:child_process"
import { once } from "node:events"
import { join } from "node:path"
import { type Orq, root } from "./orq.ts"

/** Runs the built program many times in one process, each time opening the database anew. */
const writer = `
  const { main } = require(${JSON.stringify(join(root, "dist/main.cjs"))})
  const [id, writes] = process.argv.slice(1)
  process.setMaxListeners(0)
  process.send("ready")
  process.once("message", async () => {
    const exits = []
    for (let n = 0; n < writes; n++) exits.push(await main(["coord", "registrar", id + "-" + n, "--projeto", "p" + id]))
    process.send(exits, () => process.exit())
  })`

/** Releases the writers together, and gives each one's exit codes. */
export async function runWriters(orq: Orq, processes: number, writes: number): Promise<number[][]> {
  const children = Array.from({ length: processes }, (_, id) =>
    spawn(process.execPath, ["-e", writer, String(id), String(writes)], {
      env: orq.env,
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    }),
  )
  await Promise.all(children.map((child) => once(child, "message")))
  for (const child of children) child.send("go")
  return Promise.all(children.map(async (child) => (await once(child, "message"))[0]))
}
