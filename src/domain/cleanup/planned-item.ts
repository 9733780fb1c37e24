import { excerpt, shellWord } from "../text.ts"
import { excessIn } from "./disposable.ts"
import type { DockerObject, TreeContents } from "./facts.ts"
import { type Item, type ItemKind, isPending } from "./report.ts"
import type { Checkout } from "./resources.ts"

export interface WorktreeRemoval {
  readonly kind: "worktree"
  readonly checkout: Checkout
  readonly path: string
  readonly tip: string
  /** Uncommitted paths; there are some only when a story is discarded. */
  readonly changed: ReadonlyArray<string>
  readonly unseen: ReadonlyArray<string>
  /** All that needs a copy. */
  readonly held: ReadonlyArray<string>
  readonly merged: boolean
  readonly force: boolean
}

export interface BranchRemoval {
  readonly kind: "branch_local" | "branch_remota"
  readonly checkout: Checkout
  readonly tip: string
  readonly merged: boolean
}

export interface FolderRemoval {
  readonly kind: "pasta_tmp" | "pasta_trabalho"
  readonly path: string
  /** All that needs a copy. */
  readonly held: ReadonlyArray<string>
}

export interface PaneRemoval {
  readonly kind: "pane"
  readonly id: string
  readonly name: string | undefined
}

export type StoryRemoval = PaneRemoval | WorktreeRemoval | BranchRemoval | FolderRemoval

/** Exactly what was judged safe to remove. */
export type Removal = StoryRemoval | DockerObject

/** What became of an item. */
export type ItemResult = Omit<Item, "kind" | "target">

export type ItemDecision<R = Removal> = ItemResult | { readonly removal: R }

export const absent: ItemResult = { state: "ausente" }
export const removed: ItemResult = { state: "removido" }
export const keep = (reason: string, recovery?: string): ItemResult => ({ state: "preservado", reason, recovery })
export const failed = (reason: string): ItemResult => ({ state: "falhou", reason, inconclusive: true })

/** Preserved because it could not be checked, or changed after it was. */
export const unchecked = (reason: string, recovery?: string): ItemResult => ({
  ...keep(reason, recovery),
  inconclusive: true,
})

/** Preserved for a cause that ends with no person's help. */
export const waitFor = (reason: string, recovery: string): ItemResult => ({
  ...keep(reason, recovery),
  temporary: true,
})

/** Preserved for good, because it may be someone else's too. The cleanup ends without it. */
export const leaveShared = (reason: string, recovery?: string): ItemResult => ({
  ...keep(reason, recovery),
  shared: true,
})

export const somePaths = (paths: ReadonlyArray<string>): string =>
  excerpt(paths.slice(0, 3).join(", ")) + (paths.length > 3 ? ` e mais ${paths.length - 3}` : "")

/** Why a tree cannot be copied and removed whole; undefined if it can. */
export const treeObjection = ({ obstacle, held }: TreeContents): ItemResult | undefined => {
  if (obstacle === undefined) {
    const excess = excessIn(held)
    return (
      excess &&
      keep(
        `tem mais de 1 GiB a guardar, que não cabe no resgate: ${somePaths(excess)}`,
        "mova ou apague o que for grande, ou ponha o nome da pasta em ORQ_REGENERAVEIS",
      )
    )
  }
  const { kind, path } = obstacle
  const word = shellWord(path)
  switch (kind) {
    case "permission":
      return keep(
        `falta permissão para esvaziar ${path}`,
        `\`sudo chown -R "$USER" ${word} && chmod -R u+rwX ${word}\``,
      )
    case "mount":
      return keep(`${path} é um ponto de montagem, e a origem dele seria esvaziada`, `\`sudo umount ${word}\``)
    case "encoding":
      return keep(`o nome de ${path} não é UTF-8`, "renomeie-o")
  }
}

export interface PlannedItem<R = Removal> {
  readonly kind: ItemKind
  readonly target: string
  readonly verdict: ItemDecision<R>
  /** Earlier steps. If any of them stays, so does this one. */
  readonly dependsOn: ReadonlyArray<PlannedItem<unknown>>
}

/** The step's verdict, given what became of those before it. */
export const verdictAfter = <R>(
  step: PlannedItem<R>,
  results: ReadonlyMap<PlannedItem<unknown>, ItemResult>,
): ItemDecision<R> => {
  if (!("removal" in step.verdict)) return step.verdict
  const holder = step.dependsOn.find((earlier) => isPending(results.get(earlier) ?? absent))
  if (holder) return keep(`depende de ${holder.kind} ${holder.target}, que ficou`)
  const child = step.dependsOn.find((earlier) => earlier.kind === step.kind && results.get(earlier)?.shared)
  return child ? leaveShared(`é a base de ${child.target}, que ficou`) : step.verdict
}

/** Whether the plan shows that an item no longer exists. Panes and Docker objects are listed only while they do. */
export const isGoneFrom = (
  steps: ReadonlyArray<PlannedItem<unknown>>,
  { kind, target }: Pick<Item, "kind" | "target">,
): boolean => {
  const step = steps.find((each) => each.kind === kind && each.target === target)
  if (step) return step.verdict === absent
  const unreadSource = kind === "pane" ? "herdr" : kind.startsWith("docker_") ? "docker" : undefined
  return !steps.some((each) => each.kind === unreadSource)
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
