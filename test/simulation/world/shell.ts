import { execFileSync, spawn } from "node:child_process"
import { closeSync, openSync, readFileSync, readSync, writeFileSync, writeSync } from "node:fs"
import { join } from "node:path"

const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`

/**
 * Runs programs and waits for them, like `spawnSync`, but from one small shell. Node forks itself to start a program,
 * and with a test runner's heap that costs several times what git does.
 */
export class Shell {
  readonly #requests: number
  readonly #replies: number

  constructor(readonly folder: string) {
    const pipes = [join(folder, "requests"), join(folder, "replies")] as const
    execFileSync("mkfifo", pipes)
    spawn("sh", ["-c", 'exec sh <"$0" >"$1"', ...pipes], { stdio: "ignore", env: { PATH: process.env.PATH } }).unref()
    this.#requests = openSync(pipes[0], "w")
    this.#replies = openSync(pipes[1], "r")
  }

  /** The program gets `env` and PATH, and no other variable. */
  run(argv: readonly string[], env: Record<string, string | undefined>, stdin: string | Uint8Array = "") {
    const [input, output, errors] = ["stdin", "stdout", "stderr"].map((name) => join(this.folder, name))
    writeFileSync(input, stdin)
    const variables = Object.entries(env).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}=${quoted(value)}`,
    )
    const redirections = `<${quoted(input)} >${quoted(output)} 2>${quoted(errors)}`
    writeSync(this.#requests, `${[...variables, ...argv.map(quoted)].join(" ")} ${redirections}; echo $?\n`)
    const reply = Buffer.alloc(8)
    const length = readSync(this.#replies, reply)
    if (length === 0) throw new Error("the simulation's shell has ended")
    const exitCode = Number(reply.toString("utf8", 0, length))
    return { exitCode, stdout: readFileSync(output, "utf8"), stderr: readFileSync(errors, "utf8") }
  }

  /** The shell exits at the end of its input. */
  close() {
    closeSync(this.#requests)
    closeSync(this.#replies)
  }
}
