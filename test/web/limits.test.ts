import { once } from "node:events"
import { connect } from "node:net"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Logger from "effect/Logger"
import * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { expect, onTestFinished, test } from "vitest"
import { type OrqError, problem } from "../../src/domain/errors.ts"
import { listen } from "../../src/system/web/http-server.ts"
import { centralApp } from "../../src/web/central-app.ts"
import { makeLive } from "../../src/web/live.ts"
import { publicApp } from "../../src/web/public-app.ts"
import { scratchDir } from "../support/orq.ts"
import { client } from "./http.ts"

/** Both servers, over a backend of which every call fails with `error`. */
async function failingWith(error: OrqError) {
  const fail = () => Effect.fail(error)
  const calls = { snapshot: fail(), ensureWritable: fail(), marks: fail(), question: fail, answer: fail }
  const backend = { ...calls, changes: Stream.never } as never
  const [socketPath, publicPath] = ["central.sock", "public.sock"].map((name) => join(scratchDir(), name))
  const scope = Effect.runSync(Scope.make())
  onTestFinished(() => Effect.runPromise(Scope.close(scope, Exit.void)))
  await Effect.gen(function* () {
    const live = yield* makeLive(backend)
    const central = yield* centralApp(backend, live, { _tag: "Proxy", header: "quem", users: [] })
    yield* listen({ _tag: "Socket", path: socketPath }, central)
    yield* listen({ _tag: "Socket", path: publicPath }, yield* publicApp(fail))
    yield* Effect.addFinalizer(() => live.close)
  }).pipe(Scope.extend(scope), Effect.provide(Logger.remove(Logger.defaultLogger)), Effect.runPromise)
  return { socketPath, web: client({ socketPath }, { quem: "ana" }), outsider: client({ socketPath: publicPath }) }
}

const answer = "/p/loja/1/1/responder"
const busy = problem("banco_ocupado", "ocupado")

test.each([
  ["banco_ocupado", 503, "O banco não está disponível"],
  ["banco_somente_leitura", 503, "O banco não está disponível"],
  ["versao_do_banco", 503, "O banco não está disponível"],
  ["estado_indisponivel", 500, "Algo deu errado"],
  ["transicao_invalida", 409, "está com o agente em [pane]"],
] as const)("%s is a %i that keeps the typed text and names no pane", async (code, status, words) => {
  const { web } = await failingWith(problem(code, "está com o agente em w1:p2"))
  const form = { texto: "não perca isto" }
  const [page, fragment] = [await web(answer, { form }), await web(answer, { form, headers: { "hx-request": "true" } })]
  for (const reply of [page, fragment]) {
    expect(reply).toMatchObject({ status, text: expect.stringContaining(words) })
    expect(reply.text).not.toContain("w1:p2")
  }
  expect(page.text).toContain("não perca isto</textarea>")
})

test("without its database, each server answers 503", async () => {
  const { web, outsider } = await failingWith(busy)
  for (const path of ["/", "/saude", "/avisos"]) expect(await web.status(path), path).toBe(503)
  expect(await outsider(`/s/${"a".repeat(43)}`)).toMatchObject({ status: 503, headers: { "x-robots-tag": "noindex" } })
})

test("headers over 16 KiB are refused", async () => {
  const { web } = await failingWith(busy)
  const withHeader = (bytes: number) => web.status("/nada", { headers: { grande: "a".repeat(bytes) } })
  expect([await withHeader(15_000), await withHeader(17_000)]).toEqual([404, 431])
})

test("the stream after the 200th is refused until one leaves", async () => {
  const { web } = await failingWith(busy)
  const follow = async () => (await once(web.open("/eventos").end(), "response"))[0].on("error", () => {})
  const streams = await Promise.all(Array.from({ length: 200 }, follow))
  expect(streams.filter(({ statusCode }) => statusCode !== 200)).toEqual([])
  expect(await web.status("/eventos")).toBe(503)
  streams[0].destroy()
  await expect.poll(async () => (await follow()).statusCode).toBe(200)
})

test("the connection after the 512th is dropped until one leaves", async () => {
  const { web, socketPath } = await failingWith(busy)
  const idle = []
  while (idle.length < 512) {
    const socket = connect(socketPath).on("error", () => {})
    idle.push(socket)
    await once(socket, "connect")
    // The server accepts between turns of the event loop, and its backlog is shorter than the limit.
    await new Promise(setImmediate)
  }
  await expect(web("/nada")).rejects.toMatchObject({ code: expect.stringMatching(/ECONNRESET|EPIPE/) })
  idle[0].destroy()
  await expect.poll(() => web.status("/nada")).toBe(404)
})
