import type { BranchDelivery, Delivery } from "../deliveries/delivery.ts"
import type { MotorStory } from "../motor/state.ts"
import { shellWord } from "../text.ts"
import type { Story } from "../waves/story.ts"

/** The branch's own changes, by the remote's refs: the clone's local base may be stale. */
const branchReview = (delivery: BranchDelivery, story: Story, works: ReadonlyArray<MotorStory>): string => {
  const { repo, remote, branch, base } = delivery
  const work = works.find((each) => each.story === story.key && each.branch === branch)
  const parents = works.filter((each) => work?.stackedOn.includes(each.story)).map((each) => each.branch)
  const onRemote = (name: string): string => `${remote}/${name}`
  const target = work?.target ?? (parents.length > 1 ? undefined : (parents[0] ?? base))
  // A diff has one base, so a branch on several parents is shown by its own commits.
  const words =
    target === undefined
      ? ["log", "-p", "--no-merges", onRemote(branch), "--not", ...[base, ...parents].map(onRemote)]
      : ["diff", `${onRemote(target)}...${onRemote(branch)}`]
  return ["git", "-C", repo, ...words].map(shellWord).join(" ")
}

const mergeRequestReview = (url: string): string => {
  const [project = "", number] = url.split("/-/merge_requests/")
  return number ? `glab mr view ${number} --repo ${shellWord(project)} --web` : `gh pr view ${shellWord(url)} --web`
}

/** What a person runs, in any directory, to see a delivery. */
export const reviewCommand = (story: Story, { id, head }: Delivery, works: ReadonlyArray<MotorStory>): string => {
  const pushed = story.branches.find((each) => each.branch === id && each.head === head)
  return pushed ? branchReview(pushed, story, works) : mergeRequestReview(id)
}
