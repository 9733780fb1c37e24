import { once } from "node:events"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { createServer, type Socket } from "node:net"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { runCommand } from "./commands.ts"
import { type Fault, faultErrors, notFound, TaigaError } from "./errors.ts"
import { blankStory, change, type Fields, type Story } from "./model.ts"

export { type Fault, THROTTLED_SECONDS } from "./errors.ts"
export { me } from "./model.ts"

interface Call {
  readonly args: string[]
  readonly stdin: string
}

const standIn = fileURLToPath(new URL("./stand-in.mjs", import.meta.url))
const quote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`
const indented = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`

const respond = (stories: Story[], { args, stdin }: Call, fault: Exclude<Fault, "hang"> | undefined) => {
  if (fault === "html") return { exitCode: 0, stdout: "<html><h1>Sign in to continue</h1></html>", stderr: "" }
  if (fault === "crash") return { exitCode: 2, stdout: "", stderr: "panic: runtime error: index out of range\n" }
  try {
    if (fault === "outsider" && args.includes("--owner-assignee")) throw notFound('member "me" not found')
    if (fault && fault !== "unconfirmed" && fault !== "outsider") throw faultErrors[fault]
    const result = runCommand(stories, args, stdin)
    if (fault !== "unconfirmed") return { exitCode: 0, stdout: indented(result), stderr: "" }
    throw new TaigaError(1, args.includes("comment") ? "comment_unconfirmed" : "story_update_unconfirmed", "EOF")
  } catch (error) {
    if (!(error instanceof TaigaError)) throw error
    return {
      exitCode: error.exitCode,
      stdout: "",
      stderr: indented({ error: { code: error.code, cause: error.message } }),
    }
  }
}

/** A `taiga` executable whose state lives in this process, so whatever calls it must be spawned asynchronously. */
export const startTaiga = async () => {
  const dir = mkdtempSync(join(tmpdir(), "orq-taiga-"))
  const stories: Story[] = []
  const calls: Call[] = []
  const connections = new Set<Socket>()
  let active: { fault: Fault; warning: string } | undefined

  const server = createServer({ allowHalfOpen: true }, (connection) => {
    let received = ""
    connections.add(connection)
    connection.setEncoding("utf8")
    connection.on("error", () => connection.destroy())
    connection.on("data", (chunk) => {
      received += chunk
    })
    connection.on("end", () => {
      // A stand-in that was killed may have sent nothing.
      if (!received) return
      const call: Call = JSON.parse(received)
      calls.push(call)
      if (active?.fault === "hang") return
      const output = respond(stories, call, active?.fault)
      connection.end(JSON.stringify({ ...output, stderr: (active?.warning ?? "") + output.stderr }))
    })
  })
  const socket = join(dir, "taiga.sock")
  await once(server.listen(socket), "listening")

  const executable = join(dir, "taiga")
  const command = [process.execPath, standIn, socket].map(quote).join(" ")
  writeFileSync(executable, `#!/bin/sh\nunset NODE_EXTRA_CA_CERTS NODE_OPTIONS\nexec ${command} "$@"\n`, {
    mode: 0o755,
  })

  const get = (project: string, ref: number) => stories.find((story) => story.project === project && story.ref === ref)

  return {
    env: { ORQ_TAIGA_BIN: executable },
    /** The processes started so far. */
    calls: () => [...calls],
    get,
    /** Adds the story, or changes the given fields of it as another user would. */
    put: (project: string, ref: number, fields: Partial<Fields> = {}) => {
      const existing = get(project, ref)
      const story = existing ?? { ...blankStory(9000 + stories.length, project, ref), ...fields }
      if (existing) change(existing, fields)
      else stories.push(story)
      return story
    },
    /** A `warning` is printed on stderr ahead of the error. */
    fail: (fault: Fault, { warning = "" } = {}) => {
      active = { fault, warning }
    },
    heal: () => {
      active = undefined
    },
    stop: async () => {
      server.close()
      for (const connection of connections) connection.destroy()
      await once(server, "close")
      rmSync(dir, { recursive: true, force: true })
    },
  }
}
