import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, realpathSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import Sqlite from "better-sqlite3"
import { expect, onTestFinished } from "vitest"
import { type Call, isRunningInProcess, runInProcess } from "./bundle.ts"

export const root = fileURLToPath(new URL("../..", import.meta.url))
export const orqScript = join(root, "dist/orq.cjs")

type Env = Record<string, string | undefined>

/** Words in one string are split on spaces; put a word that has spaces in an array. */
export type Words = Array<string | string[]>

const argvOf = (words: Words) => words.flatMap((word) => (Array.isArray(word) ? word : word.split(" ")))

/** Removed when the test ends. */
export function scratchDir() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "orq-")))
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }))
  return dir
}

/** Stops a test double when the test ends. */
export async function started<T extends { stop(): Promise<unknown> }>(starting: Promise<T>) {
  const double = await starting
  onTestFinished(async () => void (await double.stop()))
  return double
}

/** Every tool but git is missing until a test supplies it, so nothing of the developer's own is ever reached. */
export const isolatedEnv = (home: string): Env => ({
  HOME: home,
  PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
  LANG: "C.UTF-8",
  ORQ_STATE_DIR: join(home, "state"),
  ORQ_TRABALHO_DIR: join(home, "work"),
  ORQ_TMP_DIR: join(home, "tmp"),
  GIT_CONFIG_NOSYSTEM: "1",
  ...Object.fromEntries(
    ["HERDR", "GH", "GLAB", "TAIGA", "DOCKER", "OP", "CLAUDE", "CODEX"].map((tool) => [
      `ORQ_${tool}_BIN`,
      join(home, "missing", tool.toLowerCase()),
    ]),
  ),
})

/** Commands that depend on the process that runs them: its id, its script, its locks or its signals. */
const aboutTheProcess = /^(daemon|motor (run|vigia|--self-test)|us despachar|central|plugin|upgrade)\b/

/** Variables that Node reads only as it starts. */
const readAtStart = /^(NODE_|TZ$)/

const needsProcess = (argv: string[], env: Env) =>
  argv.some((_, index) => aboutTheProcess.test(argv.slice(index, index + 2).join(" "))) ||
  Object.keys(env).some((name) => readAtStart.test(name))

interface Options extends Omit<Call, "env"> {
  /**
   * True runs every command as a process of its own, for a test that kills it or looks at it from outside. False spares
   * even a motor its own, for a run that ends by itself and that nothing signals.
   */
  readonly spawn?: boolean
}

function driver(home: string, env: Env, options: Options) {
  const { cwd } = options

  /** The built program as a process of its own. It is killed when the test ends. */
  function start(...words: Words) {
    const child = spawn(process.execPath, [orqScript, ...argvOf(words)], { env, cwd })
    const output = { stdout: "", stderr: "" }
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (chunk) => {
        output[name] += chunk
      })
    }
    const ended = once(child, "close").then(([exit, signal]) => ({ exit, signal, ...output }))
    const stop = (signal: NodeJS.Signals = "SIGTERM") => {
      child.kill(signal)
      return ended
    }
    onTestFinished(async () => {
      if (child.kill("SIGKILL")) await once(child, "exit")
    })
    return { child, output, ended, stop }
  }

  /** In the test's own process, unless the command needs one of its own or overlaps another command. */
  function run(...words: Words) {
    const argv = argvOf(words)
    if (!(options.spawn ?? needsProcess(argv, env)) && !isRunningInProcess())
      return runInProcess(argv, { env, ...options })
    const { child, ended } = start(...words)
    // A command may exit without reading its input.
    child.stdin.on("error", () => {}).end(options.stdin)
    return ended
  }

  /** What a command that must succeed printed, parsed. */
  async function json(...words: Words) {
    const { exit, stdout, stderr } = await run(...words)
    expect(exit, `orq ${argvOf(words).join(" ")}\n${stderr}`).toBe(0)
    return JSON.parse(stdout)
  }

  /** The error envelope of a command that must fail, with its `exit`. */
  async function fails(...words: Words) {
    const { exit, stderr } = await run(...words)
    expect(exit, `orq ${argvOf(words).join(" ")} should fail`).not.toBe(0)
    return { exit, ...JSON.parse(stderr).error }
  }

  /** Resolves once the daemon has opened the database. */
  async function daemon(...words: Words) {
    const running = start("daemon", ...words)
    await expect.poll(() => running.output.stderr).toContain(" no ar ")
    return running
  }

  const stateDir = env.ORQ_STATE_DIR ?? join(home, ".local/state/orq")

  /** Runs one statement on `central.db` as another program would. */
  function sql(statement: string, ...params: unknown[]) {
    const database = new Sqlite(join(stateDir, "central.db"))
    try {
      const prepared = database.prepare(statement)
      return prepared.reader ? prepared.all(...params) : [prepared.run(...params)]
    } finally {
      database.close()
    }
  }

  return {
    home,
    env,
    stateDir,
    start,
    run,
    json,
    fails,
    daemon,
    sql,
    /** The same installation, called with other variables, from another directory or in another way. */
    with: (more: Env, how: Partial<Options> = {}) => driver(home, { ...env, ...more }, { ...options, ...how }),
  }
}

/** A fresh installation under a temporary HOME. */
export function makeOrq(env: Env = {}) {
  const home = scratchDir()
  return driver(home, { ...isolatedEnv(home), ...env }, { cwd: home })
}

export type Orq = ReturnType<typeof makeOrq>

/** An installation in which the coordinator `loja` is current and has wave 1 with these stories. */
export async function withWave(stories = "215,216,217", flags = "", env: Env = {}) {
  const orq = makeOrq({ ORQ_COORD: "loja", ...env })
  await orq.json("coord registrar loja --projeto loja")
  await orq.json(`onda criar Noite --us ${stories} ${flags}`.trim())
  return orq
}
