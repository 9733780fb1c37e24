import { createHash } from "node:crypto"
import type * as HttpApp from "@effect/platform/HttpApp"
import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as Response from "@effect/platform/HttpServerResponse"
import * as Effect from "effect/Effect"
import type { OpenLink } from "./backend.ts"
import { publicSpecPage } from "./pages/public-spec.ts"
import { recentReplies } from "./recent-replies.ts"
import { acceptsGzip, logRequest, markup, plain, staticFile, withSafetyHeaders } from "./responses.ts"

/** Those that its page uses. */
const publicFiles = ["orq.css", "inter.woff2", "icone.svg"]

/** The one answer to everything else, so that it tells nobody whether a link ever existed. */
const nothing = plain("Página não encontrada.\n", 404)

/** Serves specs to whoever has a link, and knows nothing of the Central. */
export const publicApp = (openLink: OpenLink): Effect.Effect<HttpApp.Default> =>
  Effect.sync(() => {
    const rendered = recentReplies<never>(8)

    const showSpec = (code: string): HttpApp.Default =>
      Effect.gen(function* () {
        const spec = yield* openLink(code)
        if (spec === undefined) return nothing
        // Megabytes of Markdown take far longer to render than to hash.
        const key = createHash("sha256").update(JSON.stringify(spec)).digest("hex")
        const page = Effect.suspend(() => markup(publicSpecPage(spec)))
        return yield* rendered(`${key} ${yield* acceptsGzip}`, page)
      }).pipe(Effect.catchAllCause(() => Effect.succeed(plain("Indisponível.\n", 503))))

    const route = ({ method, url }: HttpServerRequest): readonly [pattern: string, reply: HttpApp.Default] => {
      const [, folder, name = "", query] = /^\/(s|estatico)\/([\w.-]+)(\?.*)?$/.exec(url) ?? []
      const reads = method === "GET" || method === "HEAD"
      if (reads && folder === "s") return ["/s/:codigo", showSpec(name)]
      const file = reads && publicFiles.includes(name) && staticFile(name, new URLSearchParams(query).get("v"))
      return file ? ["/estatico/:arquivo", file] : ["/*", Effect.succeed(nothing)]
    }

    return Effect.gen(function* () {
      const [pattern, handling] = route(yield* HttpServerRequest)
      const reply = withSafetyHeaders(Response.setHeader(yield* handling, "x-robots-tag", "noindex"))
      yield* logRequest(`pública ${pattern}`, reply)
      return reply
    })
  })
