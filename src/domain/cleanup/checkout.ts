import * as Either from "effect/Either"
import { isFinished } from "../deliveries/delivery.ts"
import { excerpt, shellWord } from "../text.ts"
import { storyKey } from "../waves/refs.ts"
import {
  type CheckoutFacts,
  type CleanupContext,
  isInside,
  type ListedWorktree,
  type MergeProof,
  type PaneFacts,
  type RepositoryFacts,
  type WorktreeFacts,
} from "./facts.ts"
import { deliveriesFrom, isMerged } from "./gate.ts"
import {
  absent,
  failed,
  type ItemResult,
  keep,
  type PlannedItem,
  type StoryRemoval,
  sealedAt,
  type Verdict,
  type WorktreeRemoval,
} from "./planned-item.ts"
import { isRegenerable, maxEntryBytes, targetIn } from "./rescue.ts"
import { type Checkout, remoteOf } from "./resources.ts"

const protectedBranches = ["main", "master", "develop", "trunk", "HEAD"]
const forget = "corrija ou tire essa entrada de `repos` no recursos.json"

const git = (directory: string, ...words: ReadonlyArray<string>): string =>
  `\`git -C ${[directory, ...words].map(shellWord).join(" ")}\``

const recordAgain = ({ resources }: CleanupContext, { repo, worktree, branch, remote }: Checkout): string => {
  const flags = ["--repo", repo, "--worktree", worktree, "--branch", branch, ...(remote ? ["--remoto", remote] : [])]
  return `\`orq recursos gravar ${[storyKey(resources), ...flags].map(shellWord).join(" ")}\``
}

const some = (paths: ReadonlyArray<string>): string =>
  excerpt(paths.slice(0, 3).join(", ")) + (paths.length > 3 ? ` e mais ${paths.length - 3}` : "")

/** Whether the worktree could go without taking anything but its commits along. */
export const judgeWorktree = (
  context: CleanupContext,
  checkout: Checkout,
  facts: WorktreeFacts,
): Verdict<WorktreeRemoval> => {
  const { repo, branch } = checkout
  const { path, state } = facts
  const listed = facts.listed.find((each) => each.path === path)
  if (state === "link") return keep("o caminho é um link simbólico", forget)
  if (!listed)
    return state === "missing"
      ? absent
      : keep(`existe, mas não é um worktree de ${repo}`, `se são só restos, apague a pasta; senão, ${forget}`)
  if (listed.main) return keep("é o checkout principal do repositório", forget)
  if (isInside(facts.repoPath, path)) {
    const main = facts.listed[0]?.path ?? repo
    return keep("está gravado como o próprio repositório", recordAgain(context, { ...checkout, repo: main }))
  }
  if (listed.locked) return keep("está travado", git(repo, "worktree", "unlock", path))
  if (state === "missing") return keep("está registrado, mas a pasta sumiu", git(repo, "worktree", "prune"))
  if (listed.prunable || !facts.contents) return keep("perdeu o arquivo .git", git(repo, "worktree", "repair"))
  if (Either.isLeft(facts.contents)) return keep(`não pôde ser lido: ${facts.contents.left}`, git(path, "status"))

  const { unfinished, nested, sealed, changed, ignored } = facts.contents.right
  if (sealed) return sealedAt(sealed)
  if (unfinished) return keep(`tem um ${unfinished} por terminar`, `conclua-o ou aborte-o; veja ${git(path, "status")}`)
  if (listed.branch !== branch || listed.head === undefined) {
    const goBack = `guarde o que houver nele e rode ${git(path, "switch", branch)}`
    if (listed.branch === undefined) return keep("está com o HEAD destacado", goBack)
    const adopt = recordAgain(context, { ...checkout, branch: listed.branch })
    return keep(`está na branch ${listed.branch}, não em ${branch}`, `${goBack}; se a da US agora é essa, ${adopt}`)
  }
  if (isInside(context.currentDirectory, path)) return keep("contém o diretório corrente", "saia dele")
  const own = context.ownPaths.find((each) => isInside(each, path))
  if (own) return keep(`contém ${own}, que é do orq`, "aponte essa raiz para fora do worktree")
  if (nested) {
    return keep(
      `contém outro repositório, worktree ou submódulo: ${nested}`,
      `tire-o de lá ou, se nada nele importa, rode ${git(repo, "worktree", "remove", "--force", path)}`,
    )
  }
  if (changed.length > 0 && !context.discard) {
    return keep(
      `tem alterações sem commit: ${some(changed)}`,
      `guarde-as ou desfaça-as; veja ${git(path, "status", "-uall")}`,
    )
  }
  const worthCopying = ignored.filter((entry) => !isRegenerable(entry, context.regenerable))
  const large = worthCopying.filter(({ bytes }) => bytes > maxEntryBytes).map((entry) => entry.path)
  if (large.length > 0) {
    return keep(
      `tem entradas ignoradas de mais de 10 MiB, que não cabem no resgate: ${some(large)}`,
      "mova-as, apague-as ou ponha o nome delas em ORQ_REGENERAVEIS",
    )
  }
  const copied = worthCopying.map((entry) => entry.path)
  return { removal: { kind: "worktree", checkout, path, tip: listed.head, changed, ignored: copied } }
}

/** `update-ref` would delete a branch from under the worktree that has it. */
export const checkedOutIn = (listed: ReadonlyArray<ListedWorktree>, { branch }: Checkout): ItemResult | undefined => {
  const holder = listed.find((each) => each.branch === branch)
  return holder && keep(`está em uso em ${holder.path}`, "troque a branch desse checkout")
}

const doubts: Record<Exclude<MergeProof, "merged">, string> = {
  missing: "tem conteúdo que não está na branch de destino",
  conflict: "não pôde ser provado na branch de destino, que mexeu nas mesmas linhas",
  empty: "traz commits que se anulam e nunca foram mesclados",
  unrelated: "não tem história em comum com a branch de destino",
  "no-target": "não tem com o que ser comparado: a branch de destino não existe no remoto",
}

/** Why this commit may not lose a name; undefined if it may. `byHand` is the command that would drop it anyway. */
const doubtAbout = (
  context: CleanupContext,
  checkout: Checkout,
  facts: RepositoryFacts,
  tip: string,
  byHand: string,
): ItemResult | undefined => {
  const { branch } = checkout
  const targets = context.deliveries.map(({ targetBranch }) => targetBranch)
  if ([...protectedBranches, facts.defaultBranch, ...targets].includes(branch)) {
    return keep(`${branch} é uma branch protegida`, forget)
  }
  if (context.discard) return undefined
  const recovery = `mescle o que falta ou, se nada importa, rode ${byHand}`
  if (!deliveriesFrom(checkout, context.deliveries).some(isMerged)) {
    return keep(`nenhuma MR mesclada da US saiu de ${branch}`, recovery)
  }
  if (Either.isLeft(facts.remoteTip)) return unfetched(checkout, facts.remoteTip.left)
  const standing = facts.proofs.get(tip) ?? "missing"
  return standing === "merged" ? undefined : keep(`o commit ${tip.slice(0, 12)} ${doubts[standing]}`, recovery)
}

/** For a deletion that the server or a `pre-push` hook turned down, and will turn down again. */
export const pushRefused = (checkout: Checkout, cause: string): ItemResult => ({
  ...failed(cause),
  recovery: `apague-a na forja, ou faça ${git(checkout.repo, "push", remoteOf(checkout), "--delete", checkout.branch)} funcionar`,
})

const unfetched = (checkout: Checkout, cause: string): ItemResult =>
  keep(`o remoto não pôde ser lido: ${cause}`, `faça ${git(checkout.repo, "fetch", remoteOf(checkout))} funcionar`)

type Verdicts = readonly [worktree: Verdict<StoryRemoval>, local: Verdict<StoryRemoval>, remote: Verdict<StoryRemoval>]

const judgeRepository = (
  context: CleanupContext,
  checkout: Checkout,
  facts: RepositoryFacts,
  panes: ReadonlyArray<PaneFacts>,
): Verdicts => {
  const { repo, branch } = checkout
  const { path, listed } = facts.worktree
  const doubt = (tip: string, ...byHand: ReadonlyArray<string>): ItemResult | undefined =>
    doubtAbout(context, checkout, facts, tip, git(repo, ...byHand))

  const worktree = (): Verdict<StoryRemoval> => {
    const verdict = judgeWorktree(context, checkout, facts.worktree)
    if (!("removal" in verdict)) return verdict
    const busy = panes.find(
      ({ status, directory }) =>
        (status === "working" || status === "blocked") && directory && isInside(directory, path),
    )
    if (busy) return keep(`o agente do pane ${busy.id} trabalha nele`, "espere o agente terminar")
    return doubt(verdict.removal.tip, "worktree", "remove", path) ?? verdict
  }

  const local = (tip: string | undefined): Verdict<StoryRemoval> => {
    if (tip === undefined) return absent
    const elsewhere = listed.filter((each) => each.path !== path)
    return (
      doubt(tip, "branch", "-D", branch) ??
      checkedOutIn(elsewhere, checkout) ?? { removal: { kind: "branch_local", checkout, tip } }
    )
  }

  const remote = (tip: string | undefined): Verdict<StoryRemoval> => {
    if (tip === undefined) return absent
    // Deleting its branch would close it. Only a discarded story gets this far with one.
    const open = context.deliveries.find(
      (each) => each.kind === "MR" && !each.past && !isFinished(each) && (each.sourceBranch ?? branch) === branch,
    )
    if (open) return keep(`a MR ${open.id} não consta como fechada`, "feche-a na forja")
    const stacked = context.openMergeRequests.find(({ targetBranch }) => targetBranch === branch)
    if (stacked)
      return keep(`é o destino da MR aberta ${stacked.url}`, "troque o destino dela e rode `orq atualizar --forcar`")
    return (
      doubt(tip, "push", remoteOf(checkout), "--delete", branch) ?? {
        removal: { kind: "branch_remota", checkout, tip },
      }
    )
  }

  return [
    worktree(),
    local(facts.localTip),
    Either.match(facts.remoteTip, { onLeft: (cause) => unfetched(checkout, cause), onRight: remote }),
  ]
}

/** The worktree, then its two branches, which stay for as long as it does. */
export const planCheckout = (
  context: CleanupContext,
  { checkout, repository }: CheckoutFacts,
  panes: ReadonlyArray<PaneFacts>,
  after: ReadonlyArray<PlannedItem<unknown>>,
): readonly [worktree: PlannedItem<StoryRemoval>, ...branches: ReadonlyArray<PlannedItem<StoryRemoval>>] => {
  const [first, local, remote] = Either.match(repository, {
    onLeft: (cause): Verdicts => [keep(cause, forget), keep(cause, forget), keep(cause, forget)],
    onRight: (facts) => judgeRepository(context, checkout, facts, panes),
  })
  const worktree: PlannedItem<StoryRemoval> = {
    kind: "worktree",
    target: checkout.worktree,
    verdict: first,
    dependsOn: after,
  }
  const dependsOn = [...after, worktree]
  return [
    worktree,
    { kind: "branch_local", target: targetIn(checkout, "branch_local"), verdict: local, dependsOn },
    { kind: "branch_remota", target: targetIn(checkout, "branch_remota"), verdict: remote, dependsOn },
  ]
}
