import * as Effect from "effect/Effect"
import { Secrets } from "../../adapters/secrets.ts"
import type { DeclaredProject } from "../../domain/projects/projects.ts"
import { declaring } from "../../domain/secrets/variables.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { isWithheldFromAgents } from "../../domain/trackers/credentials.ts"
import { Settings, type Variables } from "../../system/settings.ts"

export interface ProjectEnvironment {
  /** The values of all its `segredos`, for orq's own calls. */
  readonly credentials: Variables
  /** Laid over the environment of whatever runs the project's code. */
  readonly env: Variables
}

export const projectEnvironment = ({
  secrets,
  tracker,
}: DeclaredProject): Effect.Effect<ProjectEnvironment, SourceFailure, Secrets | Settings> =>
  Effect.gen(function* () {
    const credentials = yield* (yield* Secrets).resolve(secrets)
    const names = Object.keys({ ...(yield* Settings).env, ...credentials })
    const withheld = names.filter((name) => isWithheldFromAgents(name, tracker)).map((name) => [name, undefined])
    return { credentials, env: { ...credentials, ...declaring(Object.keys(secrets)), ...Object.fromEntries(withheld) } }
  })
