import type { Project } from "../projects/projects.ts"
import { reportingCommands } from "./brief.ts"

export type InteractiveKind = "claude" | "codex"

export interface AgentCommand {
  readonly kind: InteractiveKind
  readonly args: ReadonlyArray<string>
}

/** What the agent needs outside its worktree. */
export interface AgentFiles {
  readonly brief: string
  readonly tmpFolder: string
}

interface Options {
  readonly switches: ReadonlyArray<string>
  readonly withValue: ReadonlyArray<string>
}

/** Options of an unattended run, which an interactive session ignores, refuses or exits on. */
const unattendedOptions: Record<InteractiveKind, Options> = {
  claude: {
    switches: ["-p", "--print", "--no-session-persistence", "--include-partial-messages"],
    withValue: ["--output-format", "--input-format", "--json-schema", "--max-turns", "--max-budget-usd"],
  },
  codex: {
    switches: ["--json", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config", "--ignore-rules", "--trust"],
    withValue: ["--color", "--output-schema", "--output-last-message", "-o"],
  },
}

const without = ({ switches, withValue }: Options, argv: ReadonlyArray<string>): ReadonlyArray<string> =>
  argv.filter((word, index) => {
    const [name = ""] = word.split("=")
    return !switches.includes(name) && !withValue.includes(name) && !withValue.includes(argv[index - 1] ?? "")
  })

/** In Claude's rules a path is a gitignore pattern, and an absolute one starts with two slashes. */
const pathPattern = (path: string): string => `/${path.replace(/[\\*?[\]()]/g, "\\$&")}`

/**
 * Claude asks before it reads outside its directory or runs a command; Codex's sandbox does neither. These are rules,
 * since `--add-dir` opens a dialog of its own for each folder.
 */
const permissions = (kind: InteractiveKind, { brief, tmpFolder }: AgentFiles): ReadonlyArray<string> =>
  kind === "claude"
    ? [
        "--allowedTools",
        `Read(${pathPattern(brief)})`,
        ...["Read", "Edit"].map((tool) => `${tool}(${pathPattern(tmpFolder)}/**)`),
        ...reportingCommands.map((command) => `Bash(${command}:*)`),
      ]
    : []

/**
 * The project's `argv` is for the project's agent, so another agent does not get it. The prompt is an argument, where no
 * start-up dialog can swallow it, and follows `--`, or an option that takes a list would.
 */
export const agentCommand = (
  agent: Project["agent"],
  chosen: InteractiveKind | undefined,
  files: AgentFiles,
): AgentCommand => {
  const kind = chosen ?? (agent.kind === "comando" ? "claude" : agent.kind)
  const own = kind === agent.kind ? without(unattendedOptions[kind], agent.argv) : []
  return { kind, args: [...own, ...permissions(kind, files), "--", `Leia ${files.brief} e siga as instruções.`] }
}
