import * as Effect from "effect/Effect"
import { Forge } from "../../adapters/forge/forge.ts"
import { type StoryDelivery, storyDeliveries } from "../../domain/cleanup/gate.ts"
import type { Resources } from "../../domain/cleanup/resources.ts"
import type { MergeRequestRef, ObservedMergeRequest } from "../../domain/deliveries/merge-request.ts"
import { parseMergeRequestUrl } from "../../domain/deliveries/merge-request-url.ts"
import type { OrqError } from "../../domain/errors.ts"
import type { Story } from "../../domain/waves/story.ts"
import { Suspensions } from "../../store/sources/suspensions.ts"
import type { Cleaning, Trigger } from "./services.ts"

/** A person who has just logged in need not wait for a suspension to end. */
export const askForge = (ref: MergeRequestRef, trigger: Trigger): Cleaning<ObservedMergeRequest> =>
  Effect.gen(function* () {
    const { guard } = yield* Suspensions
    return yield* guard(ref, { force: trigger !== "daemon" })((yield* Forge).get(ref))
  })

/** The story's deliveries, with what the forge says of each MR at this moment. */
export const freshDeliveries = (
  story: Story,
  resources: Resources | undefined,
  trigger: Trigger,
): Cleaning<ReadonlyArray<StoryDelivery>, OrqError> =>
  Effect.forEach(storyDeliveries(story, resources), (delivery) =>
    delivery.kind === "branch"
      ? Effect.succeed(delivery)
      : parseMergeRequestUrl(delivery.id).pipe(
          Effect.flatMap((ref) => askForge(ref, trigger)),
          Effect.map(({ state, head, sourceBranch, targetBranch }) => ({
            ...delivery,
            state,
            head,
            sourceBranch,
            targetBranch,
          })),
          Effect.catchTag("SourceFailure", (failure) => Effect.succeed({ ...delivery, failure })),
        ),
  )
