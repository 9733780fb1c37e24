import * as Effect from "effect/Effect"
import { agentName, purposeOf } from "../../domain/dispatch/assignment.ts"
import {
  type AgentFiles,
  askingSection,
  instructionsSection,
  reviewerRules,
  stackingRules,
  workerRules,
} from "../../domain/dispatch/brief.ts"
import type { OrqError } from "../../domain/errors.ts"
import { briefOf } from "../../domain/motor/brief.ts"
import { dockerLabels } from "../../store/cleanup/central-id.ts"
import { read } from "../../store/db/database.ts"
import { withWholeQuestions } from "../../store/questions/questions.ts"
import { ensureDirectory, writeAtomically } from "../../system/files.ts"
import type { MotorServices } from "../motor/services.ts"
import type { ClaimedStory } from "./claim.ts"

/** Readies all that a new agent needs, and tells it in its brief. A reviewer gets the worktree as it is. */
export const writeBrief = (
  claimed: ClaimedStory,
  files: AgentFiles,
  told: ReadonlyArray<string>,
): Effect.Effect<void, OrqError, MotorServices> =>
  Effect.gen(function* () {
    const { story, project, role } = claimed
    const name = agentName(story, purposeOf(role))
    const assignment = { ...claimed, delivery: project.delivery, files, labels: yield* dockerLabels(story) }
    const { text, instructions, rules } = yield* role === "revisao"
      ? Effect.map(claimed.prepareReview(name), (ready) => ({ ...ready, rules: reviewerRules(assignment, ready) }))
      : Effect.map(claimed.prepare(name), (ready) => ({
          ...ready,
          rules: [...workerRules(assignment), ...stackingRules(ready.stacking)],
        }))
    yield* ensureDirectory(files.questions)
    const sections = [instructionsSection(told), askingSection(assignment)]
    const brief = briefOf(yield* read(withWholeQuestions(story)), text, rules, instructions, ...sections)
    yield* writeAtomically(files.brief, brief)
  })
