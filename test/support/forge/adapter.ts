import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { describe, onTestFinished } from "vitest"
import { Forge } from "../../../src/adapters/forge/forge.ts"
import type { MergeRequestRef } from "../../../src/domain/deliveries/merge-request.ts"
import { parseMergeRequestUrl } from "../../../src/domain/deliveries/merge-request-url.ts"
import type { SourceFailure } from "../../../src/domain/sources/source-failure.ts"
import { Environment, type Variables } from "../../../src/system/settings.ts"
import { type Clients, realClients, startForge } from "./index.ts"

export const refOf = (url: string): MergeRequestRef => Either.getOrThrow(parseMergeRequestUrl(url))

/** Declares the same tests for the stand-in clients and, where their paths are given, for the real ones. */
export const withEachClient = (declare: (clients: Clients) => void): void => {
  describe("with the stand-in clients", () => declare("stand-in"))
  if (realClients) describe("with the real gh and glab", () => declare("real"))
}

/** A forge that lasts for the current test, and the adapter pointed at it. */
export const startAdapter = async (clients: Clients) => {
  const server = await startForge({ clients })
  const home = mkdtempSync(join(tmpdir(), "orq-home-"))
  onTestFinished(async () => {
    await server.stop()
    rmSync(home, { recursive: true, force: true })
  })
  const run = <A, E>(use: (forge: Forge) => Effect.Effect<A, E>, env: Variables = {}): Promise<A> =>
    Effect.flatMap(Forge, use).pipe(
      Effect.provide(Forge.Default),
      Effect.provideService(Environment, { HOME: home, ...server.env, ...env }),
      Effect.runPromise,
    )
  const failureOf = <A>(use: (forge: Forge) => Effect.Effect<A, SourceFailure>, env?: Variables) =>
    run((forge) => Effect.flip(use(forge)), env)
  return { server, run, failureOf }
}
