import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { Pace } from "../../../controllers/pace.ts"
import { type OrqError, problem } from "../../../domain/errors.ts"
import { type Address, formatAddress, parseCentralAddress } from "../../../domain/web/address.ts"
import { openSpecLink } from "../../../operations/spec-links.ts"
import { Changes } from "../../../store/db/changes.ts"
import { Database } from "../../../store/db/database.ts"
import type { Settings } from "../../../system/settings.ts"
import { portRequest, serving } from "../../../system/web/files.ts"
import type { ChosenWebSettings, WebSettings } from "../../../system/web/settings.ts"

type Services = Database | Changes | Settings | Scope.Scope

/** The bundle has an `OrqError` class of its own, so what it fails with is made again with ours. */
const loadBundle = Effect.promise(async () => {
  const bundle = await import("./web-bundle.ts")
  const listen: typeof bundle.listen = (address, app) =>
    Effect.mapError(bundle.listen(address, app), ({ code, message }) => problem(code, message))
  return { ...bundle, listen }
})

const servePublic = (address: Address): Effect.Effect<void, OrqError, Services> =>
  Effect.gen(function* () {
    const { listen, publicApp } = yield* loadBundle
    const context = yield* Effect.context<Database>()
    const bound = yield* listen(address, yield* publicApp((code) => Effect.provide(openSpecLink(code), context)))
    yield* Effect.log(`links públicos em ${formatAddress(bound)}`)
  })

const serveCentral = (address: Address, settings: WebSettings): Effect.Effect<void, OrqError, Services> =>
  Effect.gen(function* () {
    const { listen, centralApp, makeLive } = yield* loadBundle
    const { makeBackend } = yield* Effect.promise(() => import("./backend.ts"))
    const { stateDir } = yield* Database
    const backend = yield* makeBackend
    const live = yield* makeLive(backend)
    const { url, identityHeader: header, users } = settings
    const publicUrl = Effect.map(portRequest.read(stateDir), (request) => url ?? request?.url ?? undefined)
    const app = yield* centralApp(
      backend,
      live,
      address._tag === "Socket" ? { _tag: "Proxy", header, users } : { _tag: "Login", publicUrl },
    )
    const bound = yield* listen(address, app)
    // Streams of events never end by themselves, and the server waits for its requests.
    yield* Effect.addFinalizer(() => live.close)
    yield* Effect.log(`Central em ${formatAddress(bound)}`)
    if (bound._tag === "Socket") return
    const proxied = settings.central?._tag === "Socket"
    yield* serving.write(stateDir, { pid: process.pid, port: formatAddress(bound), proxied, url: url ?? null })
  })

/** Whether `orq web` has asked for a port. Any other will do if that one is taken: it must not stop the daemon. */
const serveIfAsked = (settings: WebSettings): Effect.Effect<boolean, never, Services> =>
  Effect.gen(function* () {
    const request = yield* portRequest.read((yield* Database).stateDir)
    if (request === undefined) return false
    yield* Effect.orElse(
      Effect.flatMap(parseCentralAddress(request.address, undefined), (address) => serveCentral(address, settings)),
      () => serveCentral({ _tag: "Port", host: "127.0.0.1", port: 0 }, settings),
    )
    return true
  }).pipe(Effect.catchAll(({ message }) => Effect.as(Effect.log(message), false)))

/** Starts the servers that the settings name, and later the one that `orq web` asks for. They end with the scope. */
export const serveWeb = (settings: ChosenWebSettings, { tick }: Pace): Effect.Effect<void, OrqError, Services> =>
  Effect.gen(function* () {
    if (settings.central) yield* serveCentral(settings.central, settings)
    if (settings.public) yield* servePublic(settings.public)
    yield* settings.keep
    if (settings.central?._tag === "Port" || (yield* serveIfAsked(settings))) return
    yield* Stream.merge((yield* Changes).foreign, Stream.tick(tick)).pipe(
      Stream.runForEachWhile(() => Effect.map(serveIfAsked(settings), (served) => !served)),
      Effect.forkScoped,
    )
  })
