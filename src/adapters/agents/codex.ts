import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { CheckItem } from "../../domain/projects/check-item.ts"
import { excerpt } from "../../domain/text.ts"
import { readTextIfExists } from "../../system/files.ts"
import { codexReader } from "./codex-output.ts"
import {
  type AgentDialect,
  asPattern,
  type CheckContext,
  hasFlag,
  type Invocation,
  unless,
  valuesOf,
  without,
} from "./dialect.ts"

const sandboxFlags = ["--sandbox", "-s"]
const bypassFlags = ["--dangerously-bypass-approvals-and-sandbox", "--yolo"]
/** Each of these chooses the sandbox, and Codex refuses it beside `--sandbox`. */
const sandboxSwitches = [...bypassFlags, "--approve-for-me"]

const credentialVariables = ["CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "OPENAI_API_KEY"]
const providerFlags = ["--oss", "--local-provider", "--profile", "-p", "--remote"]
const providerSetting = /^[^#\n]*\b(model_provider\s*=(?!\s*["']?openai["']?\s*(#|$))|openai_base_url\s*=)/m

/** `codex login status` knows only OpenAI's own login, and denies one even where another provider needs none. */
const hasOtherProvider = ({ cwd, env, extra }: CheckContext): Effect.Effect<boolean> => {
  const folders = [env.CODEX_HOME || join(env.HOME ?? "/", ".codex"), join(cwd, ".codex"), "/etc/codex"]
  return Effect.map(
    Effect.allSuccesses(folders.map((folder) => readTextIfExists(join(folder, "config.toml")))),
    (files) => hasFlag(extra, providerFlags) || [...extra, ...files].some((text) => providerSetting.test(text ?? "")),
  )
}

const checkLogin = (context: CheckContext): Effect.Effect<CheckItem> =>
  Effect.gen(function* () {
    const item = (ok: boolean, message: string): CheckItem => ({ name: "login", ok, message })
    const variable = credentialVariables.find((name) => context.env[name])
    if (variable) return item(true, `codex se autentica por ${variable}`)
    if (yield* hasOtherProvider(context)) return item(true, "codex usa um provedor próprio")
    const answer = yield* context.ask(["login", "status"])
    if (answer?.exitCode === 0) return item(true, "codex está autenticado")
    return answer && /not logged in/i.test(answer.stdout + answer.stderr)
      ? item(false, "codex não está autenticado; rode `codex login` ou defina CODEX_API_KEY")
      : item(true, "codex não disse se está autenticado")
  })

const sandboxTrouble = /bwrap|bubblewrap|landlock|seccomp|namespace|not permitted|sandbox.*(fail|denied|unavailable)/i

const checkSandbox = ({ extra, ask }: CheckContext): Effect.Effect<CheckItem> =>
  Effect.gen(function* () {
    const item = (ok: boolean, message: string): CheckItem => ({ name: "sandbox", ok, message })
    if (hasFlag(extra, bypassFlags) || valuesOf(extra, sandboxFlags).includes("danger-full-access")) {
      return item(true, "o projeto roda o codex sem sandbox")
    }
    const answer = yield* ask(["sandbox", "--", "/bin/sh", "-c", ":"])
    if (answer?.exitCode === 0) return item(true, "a sandbox do codex funciona")
    const trouble = answer?.stderr.split("\n").findLast((line) => sandboxTrouble.test(line))
    return trouble === undefined
      ? item(true, "codex não disse se a sandbox funciona")
      : item(false, `a sandbox do codex não funciona aqui, e todo comando do agente falharia: ${excerpt(trouble)}`)
  })

const networkSetting = /^sandbox_workspace_write\.network_access *= *true$/
const sandboxSetting = /^(sandbox_|default_permissions|permissions\b)/

const builtInProfiles = { "read-only": ":read-only", "workspace-write": ":workspace" }

/**
 * Only a permission profile can hide a file, and Codex drops it beside `--sandbox`. A profile ignores the settings of
 * the plain sandbox, so the network is carried over, and a project that tunes anything else keeps the plain one.
 */
const sandbox = (mode: keyof typeof builtInProfiles, { extra, hidden }: Invocation): ReadonlyArray<string> => {
  const settings = valuesOf(extra, ["-c", "--config"]).filter((setting) => sandboxSetting.test(setting))
  if (hidden === undefined || !settings.every((setting) => networkSetting.test(setting))) return ["--sandbox", mode]
  const denial = `${JSON.stringify(asPattern(hidden))}="deny"`
  const network = mode === "workspace-write" && settings.length > 0
  return [
    // For a Codex that knows no profiles.
    `sandbox_mode="${mode}"`,
    'default_permissions="orq"',
    `permissions.orq={extends="${builtInProfiles[mode]}",filesystem={${denial}},network={enabled=${network}}}`,
  ].flatMap((setting) => ["-c", setting])
}

const permissions = (invocation: Invocation): ReadonlyArray<string> => {
  const { extra, writable, readOnly } = invocation
  return readOnly
    ? [...sandbox("read-only", invocation), ...without(extra, sandboxFlags, sandboxSwitches)]
    : [
        ...unless(extra, [...sandboxFlags, ...sandboxSwitches], sandbox("workspace-write", invocation)),
        ...writable.flatMap((folder) => ["--add-dir", folder]),
        ...extra,
      ]
}

export const codex: AgentDialect = {
  args: (invocation) => [
    ...["exec", "--json", ...unless(invocation.extra, ["--approve-for-me"], ["-c", 'approval_policy="never"'])],
    ...permissions(invocation),
    // Codex refuses most flags after `resume`.
    ...(invocation.conversation ? ["resume", invocation.conversation] : []),
    "-",
  ],
  env: {},
  reader: codexReader,
  check: (context) => Effect.all([checkLogin(context), checkSandbox(context)], { concurrency: 2 }),
  takeoverArgs: (conversation) => ["resume", conversation],
}
