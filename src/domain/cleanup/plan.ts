import * as Either from "effect/Either"
import { shellWord } from "../text.ts"
import { planCheckout } from "./checkout.ts"
import { judgeDocker, planDocker, storyOwnership } from "./docker.ts"
import {
  type CleanupContext,
  type FolderFacts,
  isInside,
  type OtherCentral,
  type PaneFacts,
  type StoryFacts,
} from "./facts.ts"
import { agentInUse, folderInUse, justWorked } from "./in-use.ts"
import {
  absent,
  type FolderRemoval,
  type ItemDecision,
  keep,
  type PaneRemoval,
  type PlannedItem,
  treeObjection,
  unchecked,
} from "./planned-item.ts"
import { isPending } from "./report.ts"

/** Herdr is shared with other boards, so a name alone does not prove whose an agent is. */
export const judgePane = (context: CleanupContext, pane: PaneFacts): ItemDecision<PaneRemoval> => {
  const { id, name, status, directory, reserved } = pane
  const close = `rode \`herdr pane close ${id}\``
  const orUnlist = name === undefined || pane.dispatched ? "" : ` ou tire ${name} de \`panes\` no recursos.json`
  if (reserved) return keep("é o pane de um coordenador ou o que roda este comando", `rode de outro pane${orUnlist}`)
  if (directory !== undefined && !context.folders.some((folder) => isInside(directory, folder))) {
    return keep(`o agente trabalha em ${directory}, fora das pastas da US`, `${close}${orUnlist}`)
  }
  if (status === "program") return keep("roda um programa que não é o agente", `encerre-o ou ${close}`)
  if (status !== "idle" && status !== "done" && status !== "shell") {
    return keep(`o agente está ${status}`, `espere o agente terminar ou ${close}`)
  }
  return (
    (name === undefined ? undefined : agentInUse(context, name)) ??
    justWorked(context, pane) ?? { removal: { kind: "pane", id, name } }
  )
}

const planPanes = (context: CleanupContext, panes: StoryFacts["panes"]): ReadonlyArray<PlannedItem> => {
  const names = new Set(context.resources.panes.map((name) => name.toLowerCase()))
  if (Either.isLeft(panes)) {
    const verdict = unchecked(panes.left, "suba o servidor do Herdr")
    return names.size === 0 ? [] : [{ kind: "herdr", target: "panes", verdict, dependsOn: [] }]
  }
  return panes.right
    .filter(({ name, dispatched }) => dispatched || (name !== undefined && names.has(name.toLowerCase())))
    .toSorted((a, b) => (a.id < b.id ? -1 : 1))
    .map((pane) => ({
      kind: "pane",
      target: pane.name === undefined ? pane.id : `${pane.id} (${pane.name})`,
      verdict: judgePane(context, pane),
      dependsOn: [],
    }))
}

export const sharedWith = ({ stateDir, marker }: OtherCentral): readonly [reason: string, recovery: string] => [
  `a Central de ${stateDir} usa a mesma pasta para uma US de mesmo número`,
  `dê a cada Central o seu ORQ_TRABALHO_DIR e o seu ORQ_TMP_DIR; se ela já não usa a pasta, \`rm ${shellWord(marker)}\``,
]

/** `leaving` are the worktrees that go before it. */
export const judgeFolder = (
  kind: FolderRemoval["kind"],
  folder: FolderFacts,
  leaving: ReadonlyArray<string> = [],
): ItemDecision<FolderRemoval> => {
  const { path, realPath, declared, state, rootFault, otherCentral, contents } = folder
  if (declared && declared.replace(/\/+$/, "") !== path) {
    return keep(
      `o recursos.json declara ${declared}, que não é o caminho derivado da raiz`,
      "use as mesmas raízes em todo lugar, ou regrave o arquivo com `orq recursos gravar`",
    )
  }
  if (state === "missing") return absent
  if (rootFault) return keep(rootFault, "aponte ORQ_TRABALHO_DIR e ORQ_TMP_DIR para pastas só suas e só do orq")
  if (otherCentral) return keep(...sharedWith(otherCentral))
  if (state === "link") return keep("o caminho passa por um link simbólico", "apague o link")
  if (state === "other") return keep("o caminho passa por algo que não é uma pasta", "tire-o de lá")
  if (Either.isLeft(contents)) return unchecked(`não pôde ser lida: ${contents.left}`, "corrija-a ou apague-a")
  const { worktrees, held } = contents.right
  const stranger = worktrees.find((each) => !leaving.some((own) => isInside(each, own)))
  if (stranger) return keep(`contém o worktree ${stranger}`, "grave-o com `orq recursos gravar` ou tire-o de lá")
  return treeObjection(contents.right) ?? { removal: { kind, path: realPath, held: held.map((file) => file.path) } }
}

/** Everything that a story owns, in the order of removal. */
export const planStory = (context: CleanupContext, facts: StoryFacts): ReadonlyArray<PlannedItem> => {
  const ownership = storyOwnership(context.resources, context.centralId)
  const objects = facts.docker ? Either.getOrElse(facts.docker, () => []) : []
  const leaving = objects.filter((object) => "removal" in judgeDocker(object, ownership)).map(({ id }) => id)
  const users = {
    panes: Either.getOrElse(facts.panes, () => []),
    mounts: facts.mounts.filter(({ container }) => !leaving.includes(container)),
  }

  const panes = planPanes(context, facts.panes)
  const checkouts = facts.checkouts.map((each) => ({
    path: Either.getOrUndefined(each.repository)?.worktree.path ?? each.checkout.worktree,
    steps: planCheckout(context, each, users, panes),
  }))
  const worktrees = checkouts.map(({ steps: [worktree] }) => worktree)
  const mainCheckouts = facts.checkouts.flatMap(
    ({ repository }) => Either.getOrUndefined(repository)?.worktree.listed[0]?.path ?? [],
  )
  const foreign = [...context.ownPaths, ...mainCheckouts, ...facts.checkouts.map(({ checkout }) => checkout.repo)]

  const planFolder = (
    kind: FolderRemoval["kind"],
    folder: FolderFacts,
    after: ReadonlyArray<PlannedItem>,
  ): PlannedItem => {
    const holds = (path: string): boolean => isInside(path, folder.realPath) || isInside(path, folder.path)
    const inside = checkouts.filter(({ path }) => holds(path))
    const stranger = foreign.find(holds)
    const verdict = judgeFolder(
      kind,
      folder,
      inside.map(({ path }) => path),
    )
    const objection = stranger
      ? keep(`contém ${stranger}`, "tire-o de lá")
      : folderInUse(context, folder.realPath, users)
    return {
      kind,
      target: folder.path,
      verdict: "removal" in verdict ? (objection ?? verdict) : verdict,
      dependsOn: [...after, ...inside.map(({ steps: [worktree] }) => worktree)],
    }
  }

  // Work kept in a worktree still needs its containers and its data, so Docker comes after the worktrees. The exception
  // is a container that writes in a folder that is about to go, which would write on after the copy.
  const worktreesGo = worktrees.every(({ verdict }) => "removal" in verdict || !isPending(verdict))
  const goesFirst = (id: string): boolean =>
    worktreesGo &&
    facts.mounts.some(
      ({ container, source }) => container === id && context.folders.some((each) => isInside(source, each)),
    )
  const docker = planDocker(ownership, facts.docker, ({ id }) => (goesFirst(id) ? panes : [...panes, ...worktrees]))
  const writers = docker.filter(({ verdict }) => "removal" in verdict && goesFirst(verdict.removal.id))

  const sharedRoot = facts.tmpFolder.realPath === facts.workFolder.realPath
  const rest = [
    ...panes,
    ...writers,
    ...checkouts.flatMap(({ steps }) => steps),
    ...(sharedRoot ? [] : [planFolder("pasta_tmp", facts.tmpFolder, panes)]),
    ...docker.filter((step) => !writers.includes(step)),
  ]
  // It holds recursos.json, the only record of whatever stayed.
  return [...rest, planFolder("pasta_trabalho", facts.workFolder, rest)]
}
