import { isChannel } from "../phone/channel.ts"
import { type TrackerName, trackerNames, trackers } from "./descriptors.ts"

/** Whoever has one of these can read a tracker's key from 1Password. */
const vaultCredential = /^OP_(SERVICE_ACCOUNT_TOKEN|CONNECT_TOKEN|SESSION(_\w+)?)$/

/**
 * Whether a variable is kept from the programs that run a story's code. A forge's token also installs private
 * packages, so it is kept only from the projects whose tracker that forge is.
 */
export const isWithheldFromAgents = (variable: string, projectTracker?: TrackerName | "nenhum"): boolean =>
  vaultCredential.test(variable) ||
  isChannel(variable) ||
  trackerNames.some((name) => {
    const { credentials, forge } = trackers[name]
    return credentials.includes(variable) && (forge === undefined || name === projectTracker)
  })
