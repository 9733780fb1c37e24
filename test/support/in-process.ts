import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { vi } from "vitest"
import { controllerServices } from "../../src/controllers/services.ts"
import { Environment } from "../../src/system/settings.ts"

/** The real services, as a process with these variables would build them. For tests that drive the clock. */
export const servicesFor = (env: Record<string, string | undefined>) =>
  Layer.provide(controllerServices, Layer.succeed(Environment, env))

/** Waits in real time, which a `TestClock` does not pass, for processes and sockets to answer. */
export const eventually = (assertion: () => unknown) =>
  Effect.promise(() => vi.waitFor(assertion, { timeout: 30_000, interval: 10 }))
