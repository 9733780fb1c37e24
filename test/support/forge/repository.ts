// What a forge does with the branches of a project that has a bare repository.
import { spawnSync } from "node:child_process"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { gitlabHosts, isOpen, type MergeMethod, type MergeRequest, type Project } from "./model.ts"

const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" }
const settings = ["user.name=Forge", "user.email=forge@example.test", "core.hooksPath=/dev/null"].flatMap((each) => [
  "-c",
  each,
])

const attempt = (cwd: string, ...args: string[]) =>
  spawnSync("git", [...settings, ...args], { cwd, env, encoding: "utf8" })

const git = (cwd: string, ...args: string[]) => {
  const { status, stdout, stderr } = attempt(cwd, ...args)
  if (status !== 0) throw new Error(`git ${args.join(" ")}: ${stdout}${stderr}`)
  return stdout.trim()
}

const bareOf = ({ bare, path }: Project) => {
  if (!bare) throw new Error(`${path} has no bare repository.`)
  return bare
}

const isGitLab = ({ host }: Project) => gitlabHosts.includes(host)

export const branchesOf = (project: Project) => {
  const lines = git(bareOf(project), "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
  return new Map(Array.from(lines.matchAll(/^(\S+) (\S+)$/gm), ([, name, tip]) => [name, tip]))
}

export const contains = (project: Project, tip: string, commit: string) =>
  attempt(bareOf(project), "merge-base", "--is-ancestor", commit, tip).status === 0

/** The last comparison of each MR with its target, by its list of versions, which lasts as long as the MR. */
const compared = new WeakMap<object, { head: string; target: string; contained: boolean }>()

const compare = (project: Project, mr: MergeRequest, head: string, target: string) => {
  const before = compared.get(mr.versions)
  if (before?.head === head && before.target === target) return
  const contained = contains(project, target, head)
  compared.set(mr.versions, { head, target, contained })
  git(bareOf(project), "update-ref", `refs/${isGitLab(project) ? "merge-requests" : "pull"}/${mr.number}/head`, head)
  const conflict = attempt(bareOf(project), "merge-tree", "--write-tree", target, head).status === 1
  project.put(mr.number, { head, conflict })
  // A push that brings the head into the target counts as its merge.
  if (contained && before?.head === head && !before.contained) {
    project.put(mr.number, { state: "merged", merge: { method: "merge", commit: target } })
  }
}

/** Brings the open MRs up to date with whatever was pushed or deleted. */
export const followRepository = (project: Project) => {
  const following = () => project.newestFirst().filter((mr) => isOpen(mr) && !mr.fork)
  if (!project.bare || following().length === 0) return
  const branches = branchesOf(project)
  for (const mr of following()) {
    const [head, target] = [branches.get(mr.sourceBranch), branches.get(mr.targetBranch)]
    if (head && target) compare(project, mr, head, target)
    // GitLab leaves open an MR whose target is gone.
    else project.put(mr.number, head && isGitLab(project) ? { conflict: true } : { state: "closed" })
  }
  for (const { number, conflict, pipeline, approval } of following()) {
    project.put(number, { ready: !conflict && approval !== "pendente" && ["sem", "sucesso"].includes(pipeline) })
  }
}

export const changedFiles = (project: Project, mr: MergeRequest) =>
  git(bareOf(project), "diff", "--name-only", "-z", `refs/heads/${mr.targetBranch}...${mr.head}`)
    .split("\0")
    .filter(Boolean)

const mergeCommands: Record<MergeMethod, (mr: MergeRequest, target: string) => string[][]> = {
  merge: ({ head, number }) => [["merge", "--no-ff", "-m", `Merge request ${number}`, head]],
  squash: ({ head, title }) => [
    ["merge", "--squash", head],
    ["commit", "--allow-empty", "-m", title],
  ],
  rebase: ({ head }, target) => [["rebase", "--force-rebase", target, head]],
}

export const merge = (project: Project, mr: MergeRequest, method: MergeMethod, deleteBranch: boolean) => {
  if (!isOpen(mr) || mr.draft || mr.conflict) throw new Error(`${mr.url} is ended, a draft or in conflict.`)
  const bare = bareOf(project)
  const target = `refs/heads/${mr.targetBranch}`
  const scratch = mkdtempSync(join(tmpdir(), "orq-merge-"))
  try {
    git(bare, "worktree", "add", "--detach", scratch, target)
    for (const command of mergeCommands[method](mr, target)) git(scratch, ...command)
    git(scratch, "update-ref", target, "HEAD")
  } finally {
    rmSync(scratch, { recursive: true, force: true })
    git(bare, "worktree", "prune")
  }
  const commit = git(bare, "rev-parse", target)
  // GitLab rebases the MR's own branch, and then fast-forwards.
  const head = method === "rebase" && isGitLab(project) ? commit : mr.head
  project.put(mr.number, { state: "merged", merge: { method, commit }, head })
  if (!deleteBranch) {
    git(bare, "update-ref", `refs/heads/${mr.sourceBranch}`, head)
    return commit
  }
  // Only a deletion by the merge itself moves the children, and GitLab moves four at most.
  const children = project.newestFirst().filter((each) => isOpen(each) && each.targetBranch === mr.sourceBranch)
  for (const { number } of children.slice(isGitLab(project) ? -4 : 0))
    project.put(number, { targetBranch: mr.targetBranch })
  git(bare, "update-ref", "-d", `refs/heads/${mr.sourceBranch}`)
  return commit
}

/** Opens an MR, whose head and conflict are the repository's if there is one. */
export const openMergeRequest = (project: Project, facts: Parameters<Project["open"]>[0]) => {
  const { number } = project.open(facts)
  followRepository(project)
  return project.put(number, {})
}
