import type { ForgeProject, ForgeTool } from "../../domain/deliveries/merge-request.ts"
import { forgeTokens } from "../../domain/deliveries/remote.ts"
import type { HostSettings, Variables } from "../../system/settings.ts"

export type ForgeHost = Pick<ForgeProject, "tool" | "host">

const publicHost: Record<ForgeTool, string> = { gh: "github.com", glab: "gitlab.com" }
const hostVariable: Record<ForgeTool, string> = { gh: "GH_HOST", glab: "GITLAB_HOST" }

/** Each of these makes a client decorate its output or print something ahead of it. */
const noisyVariables = ["NO_PROMPT", "GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "GLAB_DEBUG_HTTP", "DEBUG"]

const unattended: Variables = {
  NO_COLOR: "1",
  GH_PROMPT_DISABLED: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  GLAB_NO_PROMPT: "1",
  GLAB_CHECK_UPDATE: "false",
}

const removing = (names: ReadonlyArray<string>): Variables => Object.fromEntries(names.map((name) => [name, undefined]))

/** People write a host as a URL too. */
const bareHost = (text: string): string =>
  text
    .trim()
    .toLowerCase()
    .replace(/^https?:\/\//, "")
    .replace(/\/.*$/, "")

const defaultHost = ({ env }: HostSettings, tool: ForgeTool): string =>
  bareHost(env[hostVariable[tool]] || publicHost[tool])

/** Which client speaks to a host, as far as its name tells. Self-hosted forges are more often GitLab. */
export const toolOfHost = (settings: HostSettings, host: string): ForgeTool =>
  host === defaultHost(settings, "gh") || /(^|\.)(github|ghe)[.-]/.test(host) ? "gh" : "glab"

/** The clients send an environment token to whichever host is named, and MR URLs come from agents. */
export const isTrusted = (settings: HostSettings, { tool, host }: ForgeHost): boolean =>
  host === publicHost[tool] ||
  host === defaultHost(settings, tool) ||
  (settings.value("ORQ_FORJAS") ?? "").split(/[\s,]+/).some((listed) => bareHost(listed) === host)

/** Whether the settings or its name say that a host is a forge. Any other may be a plain git server. */
export const isKnownForge = (settings: HostSettings, target: ForgeHost): boolean =>
  isTrusted(settings, target) || /(^|\.)(github|ghe|gitlab)[.-]/.test(target.host)

/** Whether the environment holds a token that this host does not get. */
export const withholdsToken = (settings: HostSettings, target: ForgeHost): boolean =>
  !isTrusted(settings, target) && forgeTokens[target.tool].some((name) => settings.env[name])

/** The arguments and the changes to the environment that aim a client at one host. */
export const aimAt = (
  settings: HostSettings,
  target: ForgeHost,
): { readonly args: ReadonlyArray<string>; readonly env: Variables } => {
  const { tool, host } = target
  // `--hostname` refuses a port, which only the variable can carry.
  const hasPort = host.includes(":")
  const isDefault = host === defaultHost(settings, tool)
  return {
    args: hasPort ? [] : ["--hostname", host],
    env: {
      ...unattended,
      ...removing(noisyVariables),
      ...removing(isTrusted(settings, target) ? [] : Object.values(forgeTokens).flat()),
      // It redirects every call, so the default host would answer for another's MRs.
      ...removing(isDefault ? [] : ["GITLAB_API_HOST"]),
      ...(hasPort && !isDefault ? { [hostVariable[tool]]: host } : {}),
    },
  }
}
