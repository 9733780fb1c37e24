import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { shellWord } from "../../domain/text.ts"
import { claudeReader } from "./claude-output.ts"
import { type AgentDialect, asPattern, hasFlag, type Invocation, unless, valuesOf, without } from "./dialect.ts"

const modeFlag = "--permission-mode"
const bypassFlag = "--dangerously-skip-permissions"
const budgetFlag = "--max-budget-usd"

const readOnlyGit = ["status", "diff", "log", "show", "blame", "ls-files", "rev-parse"].map((verb) => ["git", verb])

/** The command as the brief spells it, alone or with more arguments. */
const rulesFor = (argv: ReadonlyArray<string>): ReadonlyArray<string> => {
  const command = argv
    .map(shellWord)
    .join(" ")
    .replace(/[\\()]/g, "\\$&")
  return [`Bash(${command})`, `Bash(${command} *)`]
}

/** A second leading slash makes a rule's path absolute. */
const pattern = (path: string): string => `/${asPattern(path)}`

const editsUnder = (folder: string): string => `Edit(${pattern(folder)}/**)`

/** A denial holds in every permission mode, and also for the shell's commands that name the file. */
const denials = ({ cwd, hidden, readOnly }: Invocation): ReadonlyArray<string> => {
  const rules = [
    ...(readOnly ? [editsUnder(cwd)] : []),
    ...(hidden ? [`Read(${pattern(hidden)})`, `Edit(${pattern(hidden)})`] : []),
  ]
  return rules.length > 0 ? ["--disallowedTools", ...rules] : []
}

/** Claude adds up repeated lists of tools, so the project's own `--allowedTools` joins these. */
const permissions = ({ extra, writable, allowedCommands = [], readOnly }: Invocation): ReadonlyArray<string> =>
  readOnly
    ? [
        // This mode allows git's reading commands by itself, and refuses their options that write.
        ...[modeFlag, "dontAsk"],
        ...["--allowedTools", ...writable.map(editsUnder), ...new Set(allowedCommands.flatMap(rulesFor))],
      ]
    : [
        ...unless(extra, [modeFlag, bypassFlag], [modeFlag, "acceptEdits"]),
        ...["--allowedTools", ...new Set([...allowedCommands, ...readOnlyGit].flatMap(rulesFor))],
      ]

/** The lower of the project's own cap and what is left of the budget. */
const budget = ({ extra, budgetUsd }: Invocation): ReadonlyArray<string> => {
  if (budgetUsd === undefined) return extra
  const cap = Math.min(budgetUsd, ...valuesOf(extra, [budgetFlag]).map(Number).filter(Number.isFinite))
  return [budgetFlag, String(Math.max(Number(cap.toFixed(4)), 0.0001)), ...without(extra, [budgetFlag])]
}

const decodeLogin = Schema.decodeUnknownOption(Schema.parseJson(Schema.Struct({ loggedIn: Schema.Boolean })))

const credentialVariable = /^(ANTHROPIC_(API_KEY|AUTH_TOKEN)|CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY)))$/

export const claude: AgentDialect = {
  args: (invocation) => {
    const { extra, writable, conversation, readOnly } = invocation
    return [
      ...["-p", "--output-format", "stream-json", "--verbose"],
      ...denials(invocation),
      ...permissions(invocation),
      ...writable.flatMap((folder) => ["--add-dir", folder]),
      ...(conversation ? ["--resume", conversation] : []),
      ...budget({ ...invocation, extra: readOnly ? without(extra, [modeFlag], [bypassFlag]) : extra }),
    ]
  },
  env: {
    // A background task would keep the client alive for minutes after its result.
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
    // Set when a coordinator's Claude started the motor. This one is not nested in that one.
    CLAUDECODE: undefined,
  },
  reader: claudeReader,
  check: ({ env, extra, ask }) =>
    Effect.gen(function* () {
      const item = (ok: boolean, message: string) => [{ name: "login", ok, message }]
      const variable = Object.keys(env).find((name) => env[name] && credentialVariable.test(name))
      if (variable) return item(true, `claude se autentica por ${variable}`)
      const login = Option.getOrUndefined(decodeLogin((yield* ask(["auth", "status"]))?.stdout))
      if (login?.loggedIn) return item(true, "claude está autenticado")
      // Settings in the project's arguments may bring a key that `auth status` did not see.
      return login === undefined || hasFlag(extra, ["--settings"])
        ? item(true, "claude não disse se está autenticado")
        : item(false, "claude não está autenticado; rode `claude auth login` ou defina ANTHROPIC_API_KEY")
    }),
  takeoverArgs: (conversation) => ["--resume", conversation],
}
