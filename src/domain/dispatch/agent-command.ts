import type { Project } from "../projects/projects.ts"
import type { AgentPurpose } from "./assignment.ts"
import { type AgentFiles, reportingCommands } from "./brief.ts"

export type InteractiveKind = "claude" | "codex"

export interface AgentCommand {
  readonly kind: InteractiveKind
  readonly args: ReadonlyArray<string>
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

export interface Launch {
  readonly purpose: AgentPurpose
  /** Instead of the project's. */
  readonly kind: InteractiveKind | undefined
  readonly worktree: string
  readonly files: AgentFiles
}

/**
 * Claude asks before it reads outside its directory or runs a command; Codex's sandbox does neither. These are rules,
 * since `--add-dir` opens a dialog of its own for each folder.
 */
const claudePermissions = ({ purpose, worktree, files }: Launch): ReadonlyArray<string> => {
  const [brief, plan, review] = [files.brief, files.plan, files.review].map(pathPattern)
  const folders = [files.tmpFolder, files.questions].map((folder) => `${pathPattern(folder)}/**`)
  return [
    "--allowedTools",
    ...[brief, plan, review, ...folders].map((pattern) => `Read(${pattern})`),
    ...[purpose === "revisao" ? review : plan, ...folders].map((pattern) => `Edit(${pattern})`),
    ...reportingCommands.map((command) => `Bash(${command}:*)`),
    ...(purpose === "revisao" ? ["--disallowedTools", `Edit(${pathPattern(worktree)}/**)`] : []),
  ]
}

/**
 * The project's `argv` is for the project's agent, so another agent does not get it. The prompt is an argument, where no
 * start-up dialog can swallow it, and follows `--`, or an option that takes a list would.
 */
export const agentCommand = (project: Pick<Project, "agent" | "reviewer">, launch: Launch): AgentCommand => {
  const { reviewer } = project
  const agent = launch.purpose === "revisao" && reviewer && reviewer.kind !== "comando" ? reviewer : project.agent
  const kind = launch.kind ?? (agent.kind === "comando" ? "claude" : agent.kind)
  const own = kind === agent.kind ? without(unattendedOptions[kind], agent.argv) : []
  const permissions = kind === "claude" ? claudePermissions(launch) : []
  return { kind, args: [...own, ...permissions, "--", `Leia ${launch.files.brief} e siga as instruções.`] }
}
