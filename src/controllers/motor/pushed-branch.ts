import * as Effect from "effect/Effect"
import { ownHistory, resolveCommit } from "../../adapters/git/history.ts"
import { remoteTips } from "../../adapters/git/landing.ts"
import { baseRef, fetchBase, type StoryCheckout } from "../../adapters/git/story-checkout.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { shellWord } from "../../domain/text.ts"
import type { StoryQuery } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import { storyPaths } from "../../store/cleanup/resources.ts"
import { read, write } from "../../store/db/database.ts"
import { recordBranchDelivery } from "../../store/deliveries/branch-deliveries.ts"
import { findWork } from "../../store/motor/work.ts"
import { findStory, getStory } from "../../store/waves/stories.ts"
import { loadProject } from "../projects/load.ts"
import type { ControllerServices } from "../services.ts"
import { checkoutFor } from "./workspace.ts"

/** An empty head would pass for merged at once, and one that is only local could never be merged. */
const pushedHead = (checkout: StoryCheckout): Effect.Effect<string, OrqError | SourceFailure, ControllerServices> =>
  Effect.gen(function* () {
    const { repo, remote, branch, base } = checkout
    yield* fetchBase(checkout)
    const { id: head, tree } = yield* resolveCommit(checkout.worktree)
    const { forks } = yield* ownHistory(checkout.worktree, [baseRef(checkout)])
    if (forks.length === 0 || forks.some((fork) => fork.tree === tree))
      return yield* problem("entrega_recusada", `${branch} não traz nada que falte em ${base}`)
    if ((yield* remoteTips(repo, remote)).get(branch) === head) return head
    const recovery = `rode \`git push ${remote} ${shellWord(`HEAD:${branch}`)}\` no worktree e repita o comando`
    return yield* problem("entrega_recusada", `${branch} em ${remote} não está no commit do worktree`, recovery)
  })

/** Records what a dispatched agent pushed as its story's delivery, which the motor does by itself for its own. */
export const registerPushedBranch = (
  query: StoryQuery,
): Effect.Effect<{ readonly changed: boolean; readonly story: Story }, OrqError, ControllerServices> =>
  Effect.gen(function* () {
    const story = yield* read(findStory(query))
    const work = yield* read(findWork(story))
    if (work === undefined) {
      return yield* problem("entrega_recusada", `${story.key} não foi despachada`, "registre a MR com `orq mr add`")
    }
    const checkout = checkoutFor(yield* loadProject(story.project), story, yield* storyPaths(story), work)
    const head = yield* pushedHead(checkout)
    return yield* write(
      Effect.gen(function* () {
        const changed = yield* recordBranchDelivery(yield* getStory(story), { ...checkout, head })
        return { changed, story: yield* getStory(story) }
      }),
    )
  }).pipe(Effect.catchTag("SourceFailure", ({ message }) => problem("fonte_falhou", message)))
