import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { parseMergeRequestUrl } from "../../domain/deliveries/merge-request-url.ts"
import { type DeclaredProject, forgeToolOf } from "../../domain/projects/projects.ts"
import { openStories, type Snapshot } from "../../domain/snapshot.ts"
import type { Story } from "../../domain/waves/story.ts"
import { Database, read } from "../../store/db/database.ts"
import { Projects } from "../../store/projects/projects.ts"
import { currentSnapshot } from "../../store/snapshot.ts"
import { type HostSettings, Settings } from "../../system/settings.ts"
import { findTool, toolVariable } from "../../system/tools.ts"
import type { CheckedTool } from "./tools.ts"

/** What this installation has a use for. */
export interface ToolUsage {
  readonly tools: ReadonlySet<CheckedTool>
  readonly sources: { readonly herdr: boolean; readonly mr: boolean; readonly taiga: boolean }
}

const dockerFiles = ["Dockerfile", "compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"]

/** A project whose forge only its remote can tell has an item of its own for that client. */
const toolsOfProject = (project: DeclaredProject): ReadonlyArray<CheckedTool> => [
  ...Arr.fromNullable(forgeToolOf(project)),
  ...(project.tracker === "taiga" ? (["taiga"] as const) : []),
  ...(dockerFiles.some((name) => existsSync(join(project.repo, name))) ? (["docker"] as const) : []),
]

const toolsOfStory = ({ mergeRequests, tracker }: Story, isDeclared: boolean): ReadonlyArray<CheckedTool> => [
  ...Arr.getRights(mergeRequests.map(({ url }) => parseMergeRequestUrl(url))).map(({ tool }) => tool),
  // A project that is not declared is looked for in Taiga, and uses it if it was ever found there.
  ...(!isDeclared && tracker.title !== null ? (["taiga"] as const) : []),
]

/** The motor does without Herdr, so only someone who has it, or who has named a pane, is asked for the plugin. */
const usesHerdr = (settings: HostSettings, snapshot: Snapshot | undefined): boolean =>
  Either.isRight(findTool(settings, "herdr")) ||
  Boolean(settings.value(toolVariable("herdr")) ?? settings.env.HERDR_PANE_ID) ||
  (snapshot !== undefined && [...snapshot.coordinators, ...openStories(snapshot)].some(({ paneId }) => paneId))

/** By `projetos.yaml` and the open waves. Either of them that cannot be read has an item of its own. */
export const readUsage: Effect.Effect<ToolUsage, never, Settings> = Effect.gen(function* () {
  const projects = yield* Effect.flatMap(Projects, ({ all }) => all).pipe(
    Effect.map((bySlug) => [...bySlug.values()]),
    Effect.provide(Projects.Default),
    Effect.orElseSucceed((): ReadonlyArray<DeclaredProject> => []),
  )
  const snapshot = yield* read(currentSnapshot).pipe(
    Effect.provide(Database.Default),
    Effect.orElseSucceed(() => undefined),
  )
  const stories = snapshot ? openStories(snapshot) : []
  const herdr = usesHerdr(yield* Settings, snapshot)
  const tools = new Set<CheckedTool>([
    ...(["git", "node", "npm"] as const),
    ...(herdr ? (["herdr"] as const) : []),
    ...projects.flatMap(toolsOfProject),
    ...stories.flatMap((story) =>
      toolsOfStory(
        story,
        projects.some(({ slug }) => slug === story.project),
      ),
    ),
  ])
  const mr = stories.some(({ mergeRequests }) => mergeRequests.length > 0)
  const taiga = tools.has("taiga") || projects.some(({ tracker }) => tracker !== "nenhum")
  return { tools, sources: { herdr, mr, taiga } }
})
