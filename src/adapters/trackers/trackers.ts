import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import type { DeclaredProject } from "../../domain/projects/projects.ts"
import type { CallScope } from "../../domain/sources/suspension.ts"
import { isWithheldFromAgents } from "../../domain/trackers/credentials.ts"
import type { TrackerName } from "../../domain/trackers/descriptors.ts"
import { Credentials, Secrets } from "../secrets.ts"
import { githubTracker } from "./github/tracker.ts"
import { gitlabTracker } from "./gitlab/tracker.ts"
import { linearTracker } from "./linear/tracker.ts"
import { taigaTracker } from "./taiga/tracker.ts"
import type { Call, MakeTracker, Tracker, TrackerServices } from "./tracker.ts"

const adapters: Record<TrackerName, MakeTracker> = {
  taiga: taigaTracker,
  linear: linearTracker,
  github: githubTracker,
  gitlab: gitlabTracker,
}

/** Asks something of a project's tracker. */
export type AskTracker = <A>(call: (tracker: Tracker) => Call<A>) => Call<A>

export interface TrackerAccess {
  /** What a refusal of a call suspends. */
  readonly scope: CallScope
  /** Reads the tracker's own secrets, and none of the project's others. */
  readonly open: Call<AskTracker>
}

/** Each project's tracker. */
export class Trackers extends Effect.Service<Trackers>()("Trackers", {
  effect: Effect.gen(function* () {
    const secrets = yield* Secrets
    const services = yield* Effect.context<TrackerServices>()
    // An edit of projetos.yaml gives new objects, and so new trackers.
    const made = new WeakMap<DeclaredProject, Tracker>()

    const accessTo = (tracker: Tracker, references: DeclaredProject["secrets"]): TrackerAccess => ({
      scope: tracker.scope,
      open: Effect.map(
        Effect.suspend(() => secrets.resolve(references)),
        (credentials): AskTracker =>
          (call) =>
            Effect.provideService(call(tracker), Credentials, credentials),
      ),
    })

    /** Undefined for a project without a tracker. It calls nothing outside this machine. */
    const of = (project: DeclaredProject): Call<TrackerAccess | undefined> =>
      Effect.gen(function* () {
        const name = project.tracker
        if (name === "nenhum") return undefined
        const tracker = made.get(project) ?? (yield* Effect.provide(adapters[name](project), services))
        made.set(project, tracker)
        return accessTo(
          tracker,
          Record.filter(project.secrets, (_, variable) => isWithheldFromAgents(variable, name)),
        )
      })

    /** A project that is not in `projetos.yaml` is in Taiga, so that coordinators who use it need no such file. */
    const ofUnlisted = (slug: string): Call<TrackerAccess> =>
      Effect.map(Effect.provide(taigaTracker({ slug, states: {} }), services), (tracker) => accessTo(tracker, {}))

    return { of, ofUnlisted }
  }),
}) {}
