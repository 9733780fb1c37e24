import * as Either from "effect/Either"
import { shellWord } from "../text.ts"
import { type StoryRef, storyKey } from "../waves/refs.ts"
import type { StoryFacts } from "./facts.ts"
import type { Resources } from "./resources.ts"

/** `TG-21` and `TG-21-r2`, but not `TG-215`. */
const isNamedFor = ({ ref }: StoryRef, path: string): boolean => new RegExp(`/TG-${ref}(?!\\d)[^/]*$`, "i").test(path)

const isAgentFor = ({ project, ref }: StoryRef, name: string): boolean =>
  [`tg-${ref}_`, `${project}-tg-${ref}_`].some((prefix) => name.toLowerCase().startsWith(prefix))

/** One for each worktree or agent that is named like the story's and is not on record. A name is no reason to remove. */
export const lookAlikeWarnings = (
  resources: Resources,
  { checkouts, panes }: Pick<StoryFacts, "checkouts" | "panes">,
): ReadonlyArray<string> => {
  const key = storyKey(resources)
  const recorded = checkouts.flatMap(({ repository }) => Either.getOrUndefined(repository)?.worktree ?? [])
  const worktrees = recorded
    .flatMap(({ listed }) => listed)
    .filter(({ path, main, prunable }) => !main && !prunable && isNamedFor(resources, path))
    .filter(({ path }) => !recorded.some((own) => own.path === path))
    .map(
      ({ path }) =>
        `o worktree ${path} parece de ${key}, mas não está no recursos.json e fica; se for dela, rode \`git -C ${shellWord(path)} worktree remove .\``,
    )
  const names = new Set(resources.panes.map((name) => name.toLowerCase()))
  const agents = Either.getOrElse(panes, () => [])
    .filter(({ name = "", dispatched }) => !dispatched && isAgentFor(resources, name) && !names.has(name.toLowerCase()))
    .map(
      ({ id, name }) =>
        `o agente ${name} parece de ${key}, mas não está no recursos.json e fica; se for dela, rode \`herdr pane close ${id}\``,
    )
  return [...new Set([...worktrees, ...agents])]
}
