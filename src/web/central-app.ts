import type * as HttpApp from "@effect/platform/HttpApp"
import * as HttpRouter from "@effect/platform/HttpRouter"
import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as Response from "@effect/platform/HttpServerResponse"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { messageOf, type OrqError } from "../domain/errors.ts"
import type { Backend } from "./backend.ts"
import { fragmentHeader, heldRowsHeader } from "./client/protocol.ts"
import { checkOrigin, type Gate, identify } from "./guard.ts"
import { sentRows } from "./held-rows.ts"
import type { Live } from "./live.ts"
import { pageContent, pageDocument, viewOf } from "./pages/layout.ts"
import { problemPage } from "./pages/problem.ts"
import { recentReplies } from "./recent-replies.ts"
import {
  acceptsGzip,
  logRequest,
  markup,
  notFound,
  plain,
  type Refusal,
  type Reply,
  refusal,
  refusalOf,
  unexpected,
  withSafetyHeaders,
} from "./responses.ts"
import { readingRoutes } from "./routes/reading.ts"
import type { Handling, Route, Visit } from "./routes/route.ts"
import { serviceRoutes } from "./routes/service.ts"
import { writingRoutes } from "./routes/writing.ts"

type App = HttpApp.Default<never, Scope.Scope>

/** It stands for every other address, so that those pass the guard before they get their 404. */
const unknownRoute: Route = { pattern: "/*", handle: () => Effect.fail(notFound) }

const tell = (refused: Refusal): App =>
  Effect.flatMap(HttpServerRequest, ({ headers }) =>
    fragmentHeader in headers
      ? Effect.succeed(plain(refused.message, refused.status))
      : markup(problemPage(refused), refused.status),
  )

const failed = (route: Route, thrown: unknown): App =>
  Effect.zipRight(Effect.log(`web ${route.pattern}: ${messageOf(thrown)}`), tell(unexpected))

export const centralApp = (backend: Backend, live: Live, gate: Gate): Effect.Effect<App> => {
  const shared = recentReplies<Refusal | OrqError>(16)
  const sent = sentRows(16)

  const dispatch = (route: Route, params: Visit["params"]): Handling<Reply> =>
    Effect.gen(function* () {
      const request = yield* HttpServerRequest
      const user = yield* identify(gate, backend, request, route.audience ?? "person")
      yield* checkOrigin(request)
      const allowed = route.method ? [route.method] : ["GET", "HEAD"]
      if (route !== unknownRoute && !allowed.includes(request.method)) {
        const reply = yield* tell(refusal(405, "Este endereço não aceita esse método."))
        return Response.setHeader(reply, "allow", allowed.join(", "))
      }

      // Taken before anything is read, so that a page is never newer by its label than by its content.
      const revision = yield* live.current
      const isScripted = fragmentHeader in request.headers
      const heldName = isScripted ? request.headers[heldRowsHeader] : undefined
      const show: Visit["show"] = (draw, status) =>
        Effect.gen(function* () {
          const now = yield* Clock.currentTimeMillis
          const view = viewOf(yield* backend.snapshot, { user, revision, now, held: sent.named(heldName) })
          const page = draw(view)
          if (page.rows) sent.remember(page.rows)
          return yield* markup((isScripted || route.fragment ? pageContent : pageDocument)(view, page), status)
        })
      const query = new URLSearchParams(/\?.*/s.exec(request.url)?.[0])
      const reply = route.handle({ request, params, query, user, isScripted, backend, live, gate, show })
      if (!isScripted || !route.refreshed) return yield* reply
      const logs = route.refreshed === "onDataOrLogs" && revision.logs
      // The revision follows the clock only while a stream is open.
      const minute = Math.floor((yield* Clock.currentTimeMillis) / 60_000)
      const key = [revision.data, logs, minute, user, request.url, heldName, yield* acceptsGzip]
      return yield* shared(JSON.stringify(key), reply)
    })

  const serve = (route: Route, params: Visit["params"]): App =>
    dispatch(route, params).pipe(
      Effect.catchAll((error) => (refusalOf(error) === unexpected ? failed(route, error) : tell(refusalOf(error)))),
      Effect.catchAllDefect((thrown) => failed(route, thrown)),
      Effect.map(withSafetyHeaders),
      Effect.tap((reply) => logRequest(route.pattern, reply)),
    )

  const routes = [...readingRoutes, ...writingRoutes, ...serviceRoutes()].map((route) =>
    HttpRouter.makeRoute(
      "*",
      route.pattern,
      Effect.flatMap(HttpRouter.params, (params) => serve(route, params)),
    ),
  )
  return HttpRouter.toHttpApp(HttpRouter.fromIterable(routes)).pipe(
    HttpRouter.withRouterConfig({ caseSensitive: true, ignoreTrailingSlash: false, ignoreDuplicateSlashes: false }),
    Effect.map(Effect.catchTag("RouteNotFound", () => serve(unknownRoute, {}))),
  )
}
