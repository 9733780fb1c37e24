import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Fiber from "effect/Fiber"
import * as Schema from "effect/Schema"
import * as TestClock from "effect/TestClock"
import * as TestContext from "effect/TestContext"
import { expect, it, onTestFinished } from "vitest"
import { type Taiga, taigaClient } from "../../src/adapters/trackers/taiga/client.ts"
import { taigaTracker } from "../../src/adapters/trackers/taiga/tracker.ts"
import type { FailureClass, FailureCode } from "../../src/domain/sources/source-failure.ts"
import { Environment } from "../../src/system/settings.ts"
import { Tools } from "../../src/system/tools.ts"
import { type Fault, startTaiga, THROTTLED_SECONDS } from "../support/taiga/index.ts"

/** The clock stands at zero, so that a time to retry is also the length of the wait. */
const start = async () => {
  const server = await startTaiga()
  const home = mkdtempSync(join(tmpdir(), "orq-home-"))
  onTestFinished(async () => {
    await server.stop()
    rmSync(home, { recursive: true, force: true })
  })
  const run = <A, E>(use: (taiga: Taiga) => Effect.Effect<A, E, Tools>): Promise<A> =>
    Effect.flatMap(taigaClient, use).pipe(
      Effect.provide([Tools.Default, TestContext.TestContext]),
      Effect.provideService(Environment, { HOME: home, ...server.env }),
      Effect.runPromise,
    )
  const stories = async (project: string, refs: ReadonlyArray<number>) => {
    const readings = await run((taiga) => taiga.stories(project, refs))
    return Object.fromEntries([...readings].map(([ref, reading]) => [ref, Either.merge(reading)]))
  }
  const failure = () => run((taiga) => Effect.flip(taiga.stories("loja", [1, 2])))
  return { server, run, stories, failure }
}

const Versioned = Schema.Struct({ version: Schema.Int })

it("reads 200 stories, finished ones included, with one process", async () => {
  const { server, stories } = await start()
  const refs = Array.from({ length: 200 }, (_, i) => server.put("loja", i + 1, { status: "Done" }).ref)
  server.put("loja", 201)
  expect(await stories("loja", refs)).toEqual(
    Object.fromEntries(
      refs.map((ref) => [
        ref,
        { title: `Story ${ref}`, status: "Done", closed: true, url: `https://taiga.test/project/loja/us/${ref}` },
      ]),
    ),
  )
  expect(server.calls()).toHaveLength(1)
})

it("spares the project's list for one story, and any process for none", async () => {
  const { server, stories } = await start()
  server.put("loja", 215, { subject: 'Ação "já" 🚀' })
  expect(await stories("loja", [])).toEqual({})
  expect(await stories("loja", [215, 215])).toMatchObject({ 215: { title: 'Ação "já" 🚀', status: "New" } })
  expect(server.calls().map(({ args }) => args.join(" "))).toEqual(["story get 215 --project loja --output json"])
})

it("fails a missing or unreadable story alone", async () => {
  const { server, stories } = await start()
  server.put("loja", 1)
  server.put("loja", 2, { subject: "" })
  expect(await stories("loja", [1, 2, 3])).toMatchObject({
    1: { title: "Story 1" },
    2: { code: "resposta_invalida" },
    3: { class: "nao_encontrado" },
  })
  expect(await stories("loja", [3])).toMatchObject({ 3: { class: "nao_encontrado" } })
})

it("charges a missing or forbidden project to each of its stories", async () => {
  const { server, stories } = await start()
  const missing = { class: "nao_encontrado", message: expect.stringContaining("No Project") }
  expect(await stories("gone", [1, 2])).toMatchObject({ 1: missing, 2: missing })
  server.fail("forbidden")
  expect(await stories("loja", [1, 2])).toMatchObject({ 1: { class: "proibido" }, 2: { class: "proibido" } })
})

it.each<[Fault, FailureClass, FailureCode, string]>([
  ["unauthorized", "autenticacao", "autenticacao", "Invalid token"],
  ["no-login", "autenticacao", "autenticacao", "auth_no_source"],
  ["session-expired", "autenticacao", "autenticacao", "could not be refreshed"],
  ["not-configured", "indisponivel", "falha_comando", "no Taiga URL"],
  ["network", "indisponivel", "falha_comando", "connection refused"],
  ["server-error", "indisponivel", "falha_comando", "502"],
  ["crash", "indisponivel", "falha_comando", "panic"],
  ["html", "indisponivel", "resposta_invalida", "Sign in"],
])("classifies %s as %s, %s, and keeps the tool's words", async (fault, kind, code, words) => {
  const { server, failure } = await start()
  server.fail(fault)
  expect(await failure()).toMatchObject({ class: kind, code, message: expect.stringContaining(words) })
})

it("waits out a throttled request, even behind a warning", async () => {
  const { server, failure } = await start()
  server.fail("throttled", { warning: "warning: {config} is readable by others\n" })
  expect(await failure()).toMatchObject({ class: "limite_de_taxa", retryAt: THROTTLED_SECONDS * 1000 })
})

it("gives up on a CLI that never answers", async () => {
  const { server, run } = await start()
  server.fail("hang")
  const cause = await run((taiga) =>
    Effect.gen(function* () {
      const call = yield* Effect.fork(Effect.flip(taiga.stories("loja", [1])))
      yield* Effect.promise(() => expect.poll(() => server.calls()).toHaveLength(1))
      yield* TestClock.adjust("30 seconds")
      return yield* Fiber.join(call)
    }),
  )
  expect(cause.code).toBe("tempo_esgotado")
})

it("sends text on stdin and decodes the answer", async () => {
  const { server, run } = await start()
  const story = server.put("loja", 1)
  const args = ["story", "comment", "1", "--project", "loja", "--body-file", "-"]
  expect(await run((taiga) => taiga.call(args, Versioned, { stdin: "--force\nsegunda linha" }))).toEqual({ version: 2 })
  expect(story.comments).toMatchObject([{ text: "--force\nsegunda linha" }])
})

it("gives the CLI's code for a write that lost a race or may have been saved", async () => {
  const { server, run } = await start()
  const { id } = server.put("loja", 1)
  server.put("loja", 1, { status: "Ready" })
  const stale = ["api", "PATCH", `userstories/${id}`, "--field", "version=1", "--field", "status=22"]
  expect(await run((taiga) => Effect.flip(taiga.call(stale, Versioned)))).toMatchObject({
    class: "proibido",
    reason: "version_conflict",
  })
  server.fail("unconfirmed")
  const update = ["story", "update", "1", "--project", "loja", "--status", "Done"]
  expect(await run((taiga) => Effect.flip(taiga.call(update, Versioned)))).toMatchObject({
    class: "indisponivel",
    reason: "story_update_unconfirmed",
  })
})

it("tells an account that cannot be assigned from a story that is gone", async () => {
  const { server, run } = await start()
  server.put("loja", 1)
  server.fail("outsider")
  const { ticket, take } = await run(() => taigaTracker({ slug: "loja", states: {} }))
  const [outsider, gone] = await run(() =>
    Effect.flatMap(ticket(1), (read) => Effect.forEach([1, 2], (ref) => Effect.flip(take({ ...read, ref })))),
  )
  expect(outsider).toMatchObject({ class: "indisponivel", message: expect.stringContaining("membro do projeto loja") })
  expect(gone).toMatchObject({ class: "nao_encontrado" })
})
