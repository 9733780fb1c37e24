import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join, relative } from "node:path"
import { it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as TestClock from "effect/TestClock"
import { describe, expect, test } from "vitest"
import { runProcess } from "../../src/system/process.ts"
import { settingsFrom } from "../../src/system/settings.ts"
import { findTool } from "../../src/system/tools.ts"
import { eventually } from "../support/in-process.ts"
import { scratchDir } from "../support/orq.ts"

function put(path: string, content = "", mode = 0o755) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content)
  chmodSync(path, mode)
  return path
}

describe("tool lookup", () => {
  test("takes the variable, then HERDR_BIN_PATH, then the known folders, then PATH", () => {
    const HOME = scratchDir()
    const [chosen, own, local] = ["chosen", "own", ".local/bin/herdr"].map((path) => put(join(HOME, path)))
    const [taiga] = ["path/taiga", "path/herdr"].map((path) => put(join(HOME, path)))
    const find = (env = {}, tool = "herdr") => findTool(settingsFrom({ HOME, PATH: join(HOME, "path"), ...env }), tool)
    expect(find({ ORQ_HERDR_BIN: chosen, HERDR_BIN_PATH: own })).toMatchObject({ right: { path: chosen } })
    expect(find({ HERDR_BIN_PATH: own })).toMatchObject({ right: { path: own } })
    expect(find({ HERDR_BIN_PATH: "/gone" })).toMatchObject({ right: { path: local } })
    expect(find({ ORQ_HERDR_BIN: put(join(HOME, "plain"), "", 0o644) })).toMatchObject({
      left: { code: "binario_ausente" },
    })
    expect(find({}, "taiga")).toMatchObject({ right: { path: taiga, origin: "PATH" } })
    expect(find({ PATH: `:${relative(".", dirname(taiga))}` }, "taiga")._tag).toBe("Left")
    expect(find({ ORQ_TAIGA_BIN: "/gone" }, "taiga")._tag).toBe("Left")
  })
})

describe("a child process", () => {
  const isRunning = (pid: string) =>
    existsSync(`/proc/${pid}`) && !readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z ")

  it.effect("dies with its whole group when it times out", () =>
    Effect.gen(function* () {
      const file = join(scratchDir(), "pid")
      const script = `trap '' TERM; sleep 600 & echo $! > ${file}; wait`
      const fiber = yield* Effect.fork(Effect.flip(runProcess("/bin/sh", ["-c", script], { env: process.env })))
      yield* eventually(() => expect(readFileSync(file, "utf8")).toMatch(/\n$/))
      yield* TestClock.adjust("30 seconds")
      expect(yield* Fiber.join(fiber)).toMatchObject({ code: "tempo_esgotado", class: "indisponivel" })
      yield* eventually(() => expect(isRunning(readFileSync(file, "utf8").trim())).toBe(false))
    }),
  )

  it.live("is refused past 64 MiB of output", () =>
    Effect.gen(function* () {
      const flood = runProcess("/bin/sh", ["-c", "head -c 80000000 /dev/zero"], { env: process.env })
      expect(yield* Effect.flip(flood)).toMatchObject({ code: "resposta_invalida" })
    }),
  )
})
