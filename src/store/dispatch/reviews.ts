import * as Effect from "effect/Effect"
import { Review, type ReviewOutcome } from "../../domain/dispatch/review.ts"
import { problem } from "../../domain/errors.ts"
import { cancelledProblem, type Story } from "../../domain/waves/story.ts"
import { type Query, select } from "../db/query.ts"
import { record } from "../waves/journal.ts"

/** At most one for each story. */
export const standingReviews = (waveId: number): Query<ReadonlyArray<Review>> =>
  select(Review)`
    SELECT id, projeto || '/' || ref AS us, detalhe ->> 'parecer' AS parecer, ts AS em
    FROM evento review WHERE onda_id = ${waveId} AND tipo = 'us.parecer' AND NOT EXISTS (
      SELECT 1 FROM evento
      WHERE projeto = review.projeto AND ref = review.ref AND id > review.id AND tipo IN ('us.status', 'us.parecer'))`

export const recordReview = (story: Story, outcome: ReviewOutcome): Query<void> =>
  Effect.gen(function* () {
    if (story.cancelled) return yield* cancelledProblem(story)
    if (story.status !== "rev") {
      const recovery = `\`orq us ver ${story.key}\` mostra com quem ela está`
      return yield* problem("transicao_invalida", `${story.key} está em ${story.status}, e não em revisão`, recovery)
    }
    yield* record("us.parecer", story, { parecer: outcome })
  })
