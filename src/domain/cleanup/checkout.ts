import * as Either from "effect/Either"
import { isFinished } from "../deliveries/delivery.ts"
import { shellWord } from "../text.ts"
import { storyKey } from "../waves/refs.ts"
import { largeIgnored } from "./disposable.ts"
import {
  type CheckoutFacts,
  type CleanupContext,
  isInside,
  type ListedWorktree,
  type MergeProof,
  type RepositoryFacts,
  type WorktreeFacts,
} from "./facts.ts"
import { deliveriesFrom, isMerged } from "./gate.ts"
import { branchInUse, folderInUse, remoteBranchInUse, type Users } from "./in-use.ts"
import {
  absent,
  failed,
  type ItemDecision,
  type ItemResult,
  keep,
  leaveShared,
  type PlannedItem,
  type StoryRemoval,
  somePaths,
  treeObjection,
  unchecked,
  type WorktreeRemoval,
} from "./planned-item.ts"
import { restoringLock, targetIn } from "./rescue.ts"
import { type Checkout, remoteOf } from "./resources.ts"

/** The usual names of branches that outlive every story. */
const longLived =
  /^(HEAD|main|master|trunk|dev|develop(ment)?|next|stable|stag(e|ing)|qa|uat|homolog(acao)?|hml|(pre)?prod(uction|ucao)?|gh-pages|releases?([/-]v?\d[\d.x]*)?)$/
const forget = "corrija ou tire essa entrada de `repos` no recursos.json"

const git = (directory: string, ...words: ReadonlyArray<string>): string =>
  `\`git -C ${[directory, ...words].map(shellWord).join(" ")}\``

const recordAgain = ({ resources }: CleanupContext, { repo, worktree, branch, remote }: Checkout): string => {
  const flags = ["--repo", repo, "--worktree", worktree, "--branch", branch, ...(remote ? ["--remoto", remote] : [])]
  return `\`orq recursos gravar ${[storyKey(resources), ...flags].map(shellWord).join(" ")}\``
}

/** Whether the worktree could go without taking anything but its commits along. */
export const judgeWorktree = (
  context: CleanupContext,
  checkout: Checkout,
  facts: WorktreeFacts,
): ItemDecision<WorktreeRemoval> => {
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
  if (listed.lock === restoringLock)
    return keep("a restauração dele não terminou", `\`orq restaurar ${storyKey(context.resources)}\``)
  if (listed.lock !== undefined) return keep("está travado", git(repo, "worktree", "unlock", path))
  if (state === "missing") return keep("está registrado, mas a pasta sumiu", git(repo, "worktree", "prune"))
  if (listed.prunable || !facts.contents) return keep("perdeu o arquivo .git", git(repo, "worktree", "repair"))
  if (Either.isLeft(facts.contents)) return unchecked(`não pôde ser lido: ${facts.contents.left}`, git(path, "status"))

  const { unfinished, nested, changed, unseen, ignored, held, needsForce } = facts.contents.right
  const objection = treeObjection(facts.contents.right)
  if (objection) return objection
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
      `tem alterações sem commit: ${somePaths(changed)}`,
      `guarde-as ou desfaça-as; veja ${git(path, "status", "-uall")}`,
    )
  }
  const large = largeIgnored(held, ignored)
  if (large.length > 0) {
    return keep(
      `tem entradas ignoradas de mais de 10 MiB, que não cabem no resgate: ${somePaths(large)}`,
      "mova-as, apague-as ou ponha o nome delas em ORQ_REGENERAVEIS",
    )
  }
  const files = { changed, unseen, held: held.map((file) => file.path), force: needsForce }
  return { removal: { kind: "worktree", checkout, path, tip: listed.head, merged: !context.discard, ...files } }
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
  if (longLived.test(branch) || [facts.defaultBranch, ...targets].includes(branch)) {
    return keep(`${branch} é uma branch protegida`, forget)
  }
  const inUse = branchInUse(
    context,
    facts.worktree.listed.map(({ path }) => path),
    branch,
  )
  if (inUse || context.discard) return inUse
  const recovery = `mescle o que falta ou, se nada importa, rode ${byHand}`
  if (!deliveriesFrom(checkout, context.deliveries).some(isMerged)) {
    return keep(`nenhuma MR mesclada da US saiu de ${branch}`, recovery)
  }
  if (Either.isLeft(facts.remoteTip)) return unfetched(checkout, facts.remoteTip.left)
  const proof = facts.proofs.get(tip) ?? "missing"
  return proof === "merged" ? undefined : keep(`o commit ${tip.slice(0, 12)} ${doubts[proof]}`, recovery)
}

/** For a deletion that the server or a `pre-push` hook turned down, and will turn down again. */
export const pushRefused = (checkout: Checkout, cause: string): ItemResult => ({
  ...failed(cause),
  recovery: `apague-a na forja, ou faça ${git(checkout.repo, "push", remoteOf(checkout), "--delete", checkout.branch)} funcionar`,
})

const unfetched = (checkout: Checkout, cause: string): ItemResult =>
  unchecked(`o remoto não pôde ser lido: ${cause}`, `faça ${git(checkout.repo, "fetch", remoteOf(checkout))} funcionar`)

/** Recording a branch does not make it the story's: it may have been on the remote before, for others to use. */
const wasMadeForStory = (context: CleanupContext, checkout: Checkout, { createdHere }: RepositoryFacts): boolean => {
  const namesStory = checkout.branch.match(/\d+/g)?.map(Number).includes(context.resources.ref) === true
  return namesStory || (createdHere && deliveriesFrom(checkout, context.deliveries).length > 0)
}

type Verdicts = readonly [
  worktree: ItemDecision<StoryRemoval>,
  local: ItemDecision<StoryRemoval>,
  remote: ItemDecision<StoryRemoval>,
]

const judgeRepository = (
  context: CleanupContext,
  checkout: Checkout,
  facts: RepositoryFacts,
  users: Users,
): Verdicts => {
  const { repo, branch } = checkout
  const { path, listed } = facts.worktree
  const merged = !context.discard
  const doubt = (tip: string, ...byHand: ReadonlyArray<string>): ItemResult | undefined =>
    doubtAbout(context, checkout, facts, tip, git(repo, ...byHand))

  const worktree = (): ItemDecision<StoryRemoval> => {
    const verdict = judgeWorktree(context, checkout, facts.worktree)
    if (!("removal" in verdict)) return verdict
    return folderInUse(context, path, users) ?? doubt(verdict.removal.tip, "worktree", "remove", path) ?? verdict
  }

  const local = (tip: string | undefined): ItemDecision<StoryRemoval> => {
    if (tip === undefined) return absent
    const elsewhere = listed.filter((each) => each.path !== path)
    return (
      doubt(tip, "branch", "-D", branch) ??
      checkedOutIn(elsewhere, checkout) ?? { removal: { kind: "branch_local", checkout, tip, merged } }
    )
  }

  const remote = (tip: string | undefined): ItemDecision<StoryRemoval> => {
    if (tip === undefined) return absent
    // Deleting its branch would close it. Only a discarded story gets this far with one.
    const open = context.deliveries.find(
      (each) => each.kind === "MR" && !each.past && !isFinished(each) && (each.sourceBranch ?? branch) === branch,
    )
    if (open) return keep(`a MR ${open.id} não consta como fechada`, "feche-a na forja")
    const byHand = ["push", remoteOf(checkout), "--delete", branch]
    const doubted = doubt(tip, ...byHand)
    if (doubted) return doubted
    if (!wasMadeForStory(context, checkout, facts)) {
      return leaveShared(
        "nada mostra que foi criada para esta US",
        `se ninguém mais precisa, rode ${git(repo, ...byHand)}`,
      )
    }
    return (
      remoteBranchInUse(context, checkout, facts.openRequests) ?? {
        removal: { kind: "branch_remota", checkout, tip, merged },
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
  users: Users,
  after: ReadonlyArray<PlannedItem<unknown>>,
): readonly [worktree: PlannedItem<StoryRemoval>, ...branches: ReadonlyArray<PlannedItem<StoryRemoval>>] => {
  const [first, local, remote] = Either.match(repository, {
    onLeft: (cause): Verdicts => [unchecked(cause, forget), unchecked(cause, forget), unchecked(cause, forget)],
    onRight: (facts) => judgeRepository(context, checkout, facts, users),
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
