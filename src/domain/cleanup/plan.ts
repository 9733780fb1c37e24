import * as Either from "effect/Either"
import { planCheckout } from "./checkout.ts"
import { planDocker, storyOwnership } from "./docker.ts"
import { type CleanupContext, type FolderFacts, isInside, type PaneFacts, type StoryFacts } from "./facts.ts"
import {
  absent,
  type FolderRemoval,
  type ItemResult,
  keep,
  type PaneRemoval,
  type PlannedItem,
  sealedAt,
  type Verdict,
} from "./planned-item.ts"

/** Herdr is shared with other boards, so a name alone does not prove whose an agent is. */
export const judgePane = (context: CleanupContext, pane: PaneFacts, name: string): Verdict<PaneRemoval> => {
  const { id, status, directory, reserved } = pane
  const unlist = `tire ${name} de \`panes\` no recursos.json`
  if (pane.name !== name) return keep("o agente mudou de nome depois de conferido")
  if (reserved) return keep("é o pane de um coordenador ou o que roda este comando", `rode de outro pane ou ${unlist}`)
  if (directory !== undefined && !context.folders.some((folder) => isInside(directory, folder))) {
    return keep(
      `o agente trabalha em ${directory}, fora das pastas da US`,
      `rode \`herdr pane close ${id}\` ou ${unlist}`,
    )
  }
  return status === "idle" || status === "done"
    ? { removal: { kind: "pane", id, name } }
    : keep(`o agente está ${status}`, `espere o agente terminar ou rode \`herdr pane close ${id}\``)
}

const planPanes = (context: CleanupContext, panes: StoryFacts["panes"]): ReadonlyArray<PlannedItem> => {
  const names = new Set(context.resources.panes.map((name) => name.toLowerCase()))
  if (names.size === 0) return []
  if (Either.isLeft(panes)) {
    return [{ kind: "herdr", target: "panes", verdict: keep(panes.left, "suba o servidor do Herdr"), dependsOn: [] }]
  }
  return panes.right
    .toSorted((a, b) => (a.id < b.id ? -1 : 1))
    .flatMap((pane): ReadonlyArray<PlannedItem> => {
      const { id, name } = pane
      return name !== undefined && names.has(name.toLowerCase())
        ? [{ kind: "pane", target: `${id} (${name})`, verdict: judgePane(context, pane, name), dependsOn: [] }]
        : []
    })
}

/** Why the folder may not go; undefined if it may. `leaving` are the worktrees that go before it. */
export const folderObstacle = (folder: FolderFacts, leaving: ReadonlyArray<string> = []): ItemResult | undefined => {
  const { path, declared, state, rootIsTooWide, contents } = folder
  if (declared && declared.replace(/\/+$/, "") !== path) {
    return keep(
      `o recursos.json declara ${declared}, que não é o caminho derivado da raiz`,
      "use as mesmas raízes em todo lugar, ou regrave o arquivo com `orq recursos gravar`",
    )
  }
  if (state === "missing") return absent
  if (rootIsTooWide)
    return keep("a raiz é / ou o próprio HOME", "aponte ORQ_TRABALHO_DIR e ORQ_TMP_DIR para pastas só do orq")
  if (state === "link") return keep("o caminho passa por um link simbólico", "apague o link")
  if (state === "other") return keep("o caminho passa por algo que não é uma pasta", "tire-o de lá")
  if (Either.isLeft(contents)) return keep(`não pôde ser lida: ${contents.left}`, "corrija-a ou apague-a")
  const { sealed, worktrees } = contents.right
  if (sealed) return sealedAt(sealed)
  const stranger = worktrees.find((each) => !leaving.some((own) => isInside(each, own)))
  return stranger
    ? keep(`contém o worktree ${stranger}`, "grave-o com `orq recursos gravar` ou tire-o de lá")
    : undefined
}

/** Everything that a story owns, in the order of removal. */
export const planStory = (context: CleanupContext, facts: StoryFacts): ReadonlyArray<PlannedItem> => {
  const panes = planPanes(context, facts.panes)
  const everyPane = Either.getOrElse(facts.panes, () => [])
  const checkouts = facts.checkouts.map((each) => ({
    path: Either.getOrUndefined(each.repository)?.worktree.path ?? each.checkout.worktree,
    steps: planCheckout(context, each, everyPane, panes),
  }))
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
    const removal = { kind, path: folder.realPath, worktrees: inside.map(({ path }) => path) }
    return {
      kind,
      target: folder.path,
      verdict:
        folderObstacle(folder, removal.worktrees) ??
        (stranger ? keep(`contém ${stranger}`, "tire-o de lá") : { removal }),
      dependsOn: [...after, ...inside.map(({ steps: [worktree] }) => worktree)],
    }
  }

  const sharedRoot = facts.tmpFolder.realPath === facts.workFolder.realPath
  const rest = [
    ...panes,
    ...checkouts.flatMap(({ steps }) => steps),
    ...(sharedRoot ? [] : [planFolder("pasta_tmp", facts.tmpFolder, panes)]),
    ...planDocker(storyOwnership(context.resources), facts.docker, panes),
  ]
  // It holds recursos.json, the only record of whatever stayed.
  return [...rest, planFolder("pasta_trabalho", facts.workFolder, rest)]
}
