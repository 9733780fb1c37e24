import { channels } from "../phone/channel.ts"
import { type TrackerName, trackers } from "./descriptors.ts"

/** Whoever has one of these, or an `OP_SESSION`, can read a tracker's key from 1Password. */
const vaultTokens = ["OP_SERVICE_ACCOUNT_TOKEN", "OP_CONNECT_TOKEN"]

/** The variables with a fixed name that no project's agent gets. */
export const alwaysWithheld: ReadonlyArray<string> = [
  ...vaultTokens,
  ...channels,
  ...Object.values(trackers).flatMap(({ credentials, forge }) => (forge ? [] : credentials)),
]

/**
 * Whether a variable is kept from the programs that run a story's code. A forge's token also installs private
 * packages, so it is kept only from the projects whose tracker that forge is.
 */
export const isWithheldFromAgents = (variable: string, projectTracker: TrackerName | "nenhum" = "nenhum"): boolean =>
  alwaysWithheld.includes(variable) ||
  /^OP_SESSION(_\w+)?$/.test(variable) ||
  (projectTracker !== "nenhum" && trackers[projectTracker].credentials.includes(variable))
