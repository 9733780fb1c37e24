import * as Response from "@effect/platform/HttpServerResponse"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { loginPath } from "../../domain/web/paths.ts"
import { tokenLifetimes } from "../../domain/web/tokens.ts"
import { announcementsOf } from "../announcements.ts"
import { eventsPath } from "../client/protocol.ts"
import { cookieName, identify } from "../guard.ts"
import { notFound, plain, redirect, refusal, staticFile } from "../responses.ts"
import type { Route } from "./route.ts"

const unavailable = (): Effect.Effect<Response.HttpServerResponse> => Effect.succeed(plain("indisponível", 503))

const loginRoute = (): Route => {
  const used = new Set<string>()
  return {
    pattern: loginPath,
    audience: "beforeLogin",
    handle: ({ backend, gate, query, request }) =>
      Effect.gen(function* () {
        if (gate._tag === "Proxy") return redirect("/")
        const token = query.get("t") ?? ""
        const isFirstLaunch = (yield* backend.isValidToken("launch", token)) && !used.has(token) && used.add(token)
        if (!isFirstLaunch && !(yield* backend.isValidToken("link", token))) {
          // A browser that is logged in already may have kept the link as its bookmark.
          const expired = refusal(401, "Este link não vale mais. Rode `orq web` no terminal para ter outro.")
          return yield* Effect.mapBoth(identify(gate, backend, request, "person"), {
            onSuccess: () => redirect("/"),
            onFailure: () => expired,
          })
        }
        return Response.unsafeSetCookie(redirect("/"), cookieName(request), yield* backend.issueToken("session"), {
          path: "/",
          httpOnly: true,
          // A link in a notification is a visit from another site, and must arrive logged in.
          sameSite: "lax",
          secure: request.headers["x-forwarded-proto"] === "https",
          maxAge: tokenLifetimes.session,
        })
      }),
  }
}

const eventsRoute: Route = {
  pattern: eventsPath,
  handle: ({ backend, gate, live, request }) =>
    Effect.map(live.follow, (revisions) =>
      Response.stream(
        revisions.pipe(
          // A login that is revoked ends its streams too.
          Stream.tap(() => identify(gate, backend, request, "person")),
          Stream.map((revision) => Buffer.from(`data: ${JSON.stringify(revision)}\n\n`)),
          Stream.catchAll(() => Stream.empty),
        ),
        { contentType: "text/event-stream", headers: { "x-accel-buffering": "no" } },
      ),
    ),
}

/** The routes that are not pages. */
export const serviceRoutes = (): ReadonlyArray<Route> => [
  loginRoute(),
  eventsRoute,
  {
    pattern: "/saude",
    audience: "anyone",
    handle: ({ backend }) => Effect.orElse(Effect.as(backend.ensureWritable, plain("ok")), unavailable),
  },
  {
    pattern: "/avisos",
    handle: ({ backend }) =>
      backend.snapshot.pipe(
        Effect.map((snapshot) => Response.unsafeJson({ itens: announcementsOf(snapshot) })),
        Effect.orElse(unavailable),
      ),
  },
  {
    pattern: "/estatico/:arquivo",
    audience: "beforeLogin",
    handle: ({ params, query }) => staticFile(params.arquivo ?? "", query.get("v")) ?? Effect.fail(notFound),
  },
]
