import { shellWord } from "../text.ts"
import type { DockerObject } from "./facts.ts"
import { type Item, type ItemKind, stays } from "./report.ts"
import type { Checkout } from "./resources.ts"

export interface WorktreeRemoval {
  readonly kind: "worktree"
  readonly checkout: Checkout
  readonly path: string
  readonly tip: string
  /** Uncommitted paths; there are some only when a story is discarded. */
  readonly changed: ReadonlyArray<string>
  /** The ignored entries that are worth a copy. */
  readonly ignored: ReadonlyArray<string>
}

export interface BranchRemoval {
  readonly kind: "branch_local" | "branch_remota"
  readonly checkout: Checkout
  readonly tip: string
}

export interface FolderRemoval {
  readonly kind: "pasta_tmp" | "pasta_trabalho"
  readonly path: string
  /** The story's worktrees inside it, which are items of their own. */
  readonly worktrees: ReadonlyArray<string>
}

export interface PaneRemoval {
  readonly kind: "pane"
  readonly id: string
  readonly name: string
}

export type StoryRemoval = PaneRemoval | WorktreeRemoval | BranchRemoval | FolderRemoval

/** Exactly what was judged safe to remove. */
export type Removal = StoryRemoval | DockerObject

/** What became of an item. */
export type ItemResult = Omit<Item, "kind" | "target">

export type Verdict<R = Removal> = ItemResult | { readonly removal: R }

export const absent: ItemResult = { state: "ausente" }
export const removed: ItemResult = { state: "removido" }
export const keep = (reason: string, recovery?: string): ItemResult => ({ state: "preservado", reason, recovery })
export const failed = (reason: string): ItemResult => ({ state: "falhou", reason })

/** A removal would stop halfway at this directory. */
export const sealedAt = (directory: string): ItemResult => {
  const word = shellWord(directory)
  return keep(
    `falta permissão para esvaziar ${directory}`,
    `\`sudo chown -R "$USER" ${word} && chmod -R u+rwX ${word}\``,
  )
}

export interface PlannedItem<R = Removal> {
  readonly kind: ItemKind
  readonly target: string
  readonly verdict: Verdict<R>
  /** Earlier steps. If any of them stays, so does this one. */
  readonly dependsOn: ReadonlyArray<PlannedItem<unknown>>
}

/** The step's verdict, given what became of those before it. */
export const verdictAfter = <R>(
  step: PlannedItem<R>,
  results: ReadonlyMap<PlannedItem<unknown>, ItemResult>,
): Verdict<R> => {
  const holder = step.dependsOn.find((earlier) => stays(results.get(earlier) ?? absent))
  return holder && "removal" in step.verdict
    ? keep(`depende de ${holder.kind} ${holder.target}, que ficou`)
    : step.verdict
}

export const itemsOf = (results: ReadonlyMap<PlannedItem<unknown>, ItemResult>): ReadonlyArray<Item> =>
  Array.from(results, ([{ kind, target }, result]) => ({ kind, target, ...result }))

/** What running the steps would do if nothing changed or failed. */
export const preview = <R>(
  steps: ReadonlyArray<PlannedItem<R>>,
): { readonly items: ReadonlyArray<Item>; readonly removals: ReadonlyArray<R> } => {
  const results = new Map<PlannedItem<unknown>, ItemResult>()
  const removals: Array<R> = []
  for (const step of steps) {
    const verdict = verdictAfter(step, results)
    if ("removal" in verdict) removals.push(verdict.removal)
    results.set(step, "removal" in verdict ? { state: "remover" } : verdict)
  }
  return { items: itemsOf(results), removals }
}
