import * as Effect from "effect/Effect"
import { isWithheldFromAgents } from "../../domain/motor/redaction.ts"
import type { Project } from "../../domain/projects/projects.ts"
import { Linear } from "../linear.ts"
import { Credentials, Secrets } from "../secrets.ts"
import { Taiga } from "../taiga.ts"
import { linearTracker } from "./linear.ts"
import { taigaTracker } from "./taiga.ts"
import type { Call, Tracker } from "./tracker.ts"

export type TrackedProject = Pick<Project, "slug" | "tracker" | "states" | "secrets">

/** Asks something of a project's tracker. */
export type AskTracker = <A>(call: (tracker: Tracker) => Call<A>) => Call<A>

/** Each project's tracker. A simulation provides its own. */
export class Trackers extends Effect.Service<Trackers>()("Trackers", {
  effect: Effect.gen(function* () {
    const linear = yield* Linear
    const taiga = yield* Taiga
    const secrets = yield* Secrets

    /** Undefined for a project without a tracker. Of its secrets, only the tracker's own are read. */
    const open = (project: TrackedProject): Call<AskTracker | undefined> => {
      if (project.tracker === "nenhum") return Effect.succeed(undefined)
      const tracker = project.tracker === "linear" ? linearTracker(linear, project) : taigaTracker(taiga, project)
      const keys = Object.entries(project.secrets).filter(([name]) => isWithheldFromAgents(name))
      return Effect.map(
        secrets.resolve(Object.fromEntries(keys)),
        (credentials): AskTracker =>
          (call) =>
            Effect.provideService(call(tracker), Credentials, credentials),
      )
    }

    return { open }
  }),
  dependencies: [Linear.Default, Taiga.Default, Secrets.Default],
}) {}
