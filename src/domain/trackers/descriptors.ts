import * as Struct from "effect/Struct"
import type { ForgeTool } from "../deliveries/merge-request.ts"
import { forgeTokens } from "../deliveries/remote.ts"

export interface TrackerDescriptor {
  /** The variables that open the tracker. Naming one here is what keeps it from agents. */
  readonly credentials: ReadonlyArray<string>
  /** Set if the stories are the issues of the project's own repository, reached with this client. */
  readonly forge?: ForgeTool
}

const descriptors = {
  taiga: { credentials: ["TAIGA_TOKEN", "TAIGA_PASSWORD"] },
  linear: { credentials: ["LINEAR_API_KEY"] },
  github: { credentials: forgeTokens.gh, forge: "gh" },
  gitlab: { credentials: forgeTokens.glab, forge: "glab" },
} satisfies Record<string, TrackerDescriptor>

/** A value of `tracker` in `projetos.yaml`, other than `nenhum`. */
export type TrackerName = keyof typeof descriptors

export const trackers: Readonly<Record<TrackerName, TrackerDescriptor>> = descriptors
export const trackerNames: ReadonlyArray<TrackerName> = Struct.keys(descriptors)

export const usesRepositoryIssues = (tracker: TrackerName | "nenhum"): boolean =>
  tracker !== "nenhum" && trackers[tracker].forge !== undefined
