import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { isKnownForge } from "../../adapters/forge/environment.ts"
import { Forge } from "../../adapters/forge/forge.ts"
import type { CleanupContext, OpenRequest, OpenRequests } from "../../domain/cleanup/facts.ts"
import { deliveriesFrom } from "../../domain/cleanup/gate.ts"
import { type Checkout, remoteOf } from "../../domain/cleanup/resources.ts"
import { isFinished } from "../../domain/deliveries/delivery.ts"
import { parseMergeRequestUrl } from "../../domain/deliveries/merge-request-url.ts"
import type { TargetProject } from "../../domain/deliveries/remote.ts"
import { forgeToolOf } from "../../domain/projects/projects.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { Settings } from "../../system/settings.ts"
import { declaredProjects, guarded } from "./forge-calls.ts"
import type { Cleaning } from "./services.ts"

type Found = ReadonlyArray<TargetProject> | "unknown"

/** A plain git server has no API. A refused login may be a forge's or not, and waiting would never tell. */
const afterFailureAtUnknownHost = (cause: SourceFailure): Effect.Effect<Found, SourceFailure> => {
  if (cause.class === "limite_de_taxa" || cause.reason?.startsWith("http_5")) return cause
  return Effect.succeed(cause.class === "autenticacao" || cause.class === "proibido" ? "unknown" : [])
}

/** With no MR to name the project, the remote's host is asked whether it is a forge. */
const projectsOfRemote = ({ trigger }: CleanupContext, checkout: Checkout): Cleaning<Found> =>
  Effect.gen(function* () {
    const forge = yield* Forge
    const declared = [...(yield* declaredProjects).values()].find(({ repo }) => repo === checkout.repo)
    const clone = { repo: checkout.repo, remote: remoteOf(checkout), tool: declared && forgeToolOf(declared) }
    const host = yield* forge.locate(clone)
    if (host === undefined) return []
    const resolving = Effect.map(forge.resolveProject(clone), Arr.fromNullable)
    if (!declared?.forge && !isKnownForge(yield* Settings, host))
      return yield* Effect.catchAll(resolving, afterFailureAtUnknownHost)
    return yield* Effect.catchTag(guarded(host, trigger, resolving), "SourceFailure", (cause) =>
      cause.class === "ferramenta_ausente" ? Effect.succeed<Found>("unknown") : cause,
    )
  })

const projectsOf = (context: CleanupContext, checkout: Checkout): Cleaning<Found> => {
  const refs = Arr.getRights(deliveriesFrom(checkout, context.deliveries).map(({ id }) => parseMergeRequestUrl(id)))
  return refs.length > 0
    ? Effect.succeed(Arr.dedupeWith(refs, (a, b) => a.host === b.host && a.path === b.path))
    : projectsOfRemote(context, checkout)
}

/** Anybody's open MRs at either end of the checkout's branch, asked of the forge at this moment. */
export const openRequestsAt = (context: CleanupContext, checkout: Checkout): Cleaning<OpenRequests> =>
  Effect.gen(function* () {
    const forge = yield* Forge
    const projects = yield* projectsOf(context, checkout)
    if (projects === "unknown") return projects
    const found: Array<OpenRequest> = []
    for (const project of projects) {
      // A fork's branch is the source of MRs elsewhere, and the target of the fork's own.
      const holder = { ...project, path: project.fork?.path ?? project.path }
      const asking = Effect.all([forge.openInto(holder, checkout.branch), forge.findByBranch(project, checkout.branch)])
      const [into, from] = yield* guarded(project, context.trigger, asking)
      for (const { ref } of into) found.push({ url: ref.url, side: "target" })
      if (from && !isFinished(from.observed)) found.push({ url: from.ref.url, side: "source" })
    }
    return found
  })
