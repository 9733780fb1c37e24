// The morning after a night: a person does all that orq waits for, and every story must then reach the base.
import type { Actions } from "./actions.ts"
import type { Checker } from "./checker.ts"
import { isOpen } from "./world/forge.ts"
import { ampleBudget, nightStories, type World } from "./world/world.ts"

/** Answers what is asked, lifts the budget and merges what is ready. Says whether there was anything to do. */
export function attend(world: World, { model }: Checker, actions: Actions) {
  const { forge, budget } = world
  const stories = nightStories.filter((story) => model.stories.get(story)?.cancelled === false)
  const asking = stories.filter((story) => model.questionsOf(story).some(([, { open }]) => open))
  const isLimited = budget.dia < ampleBudget
  const ready = forge.pulls.filter(
    (pull) => stories.includes(pull.story) && isOpen(pull) && pull.state !== "draft" && pull.target === "main",
  )
  if (isLimited) actions.budget(ampleBudget, ampleBudget)
  for (const story of asking) actions.answer(story)
  // An answer or more money may bring another turn, which comes before the merge.
  if (isLimited || asking.length > 0) return true
  for (const { story } of ready) actions.merge(story, world.kernel.dice.pick(["merge", "squash"]))
  return ready.some((pull) => !isOpen(pull))
}

/** What a night has left undone although nobody owes it anything. */
export function* undelivered(world: World, { model }: Checker) {
  const { forge } = world
  const isGivenUp = (story: string) =>
    model.stories.get(story)?.cancelled ||
    forge.pulls.some((pull) => pull.story === story && pull.state === "fechada") ||
    model.stories.get(story)?.dependsOn.some(isGivenUp)
  for (const story of nightStories.filter((each) => model.stories.has(each) && !isGivenUp(each))) {
    if (world.hasLanded(story)) world.kernel.count("night stories merged")
    else yield `${story} never reached the base`
  }
}

/** Comments and failed pipelines that have led to no turn, and of which nobody was asked. */
export function* unheeded({ forge, agents, budget }: World, { model }: Checker) {
  for (const pull of forge.pulls.filter((each) => isOpen(each) && nightStories.includes(each.story))) {
    const { story } = pull
    const isHeld = model.stories.get(story)?.cancelled || model.questionsOf(story).some(([, { open }]) => open)
    if (isHeld || budget.dia < ampleBudget) continue
    for (const { evidence } of forge.pendingOn(pull)) {
      if (!agents.turns.some((turn) => turn.evidence.includes(evidence))) yield `${story} had no turn for ${evidence}`
    }
  }
}
