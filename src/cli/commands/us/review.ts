import * as Effect from "effect/Effect"
import { Review, ReviewOutcome } from "../../../domain/dispatch/review.ts"
import { Database, write } from "../../../store/db/database.ts"
import { recordReview } from "../../../store/dispatch/reviews.ts"
import { findStory } from "../../../store/waves/stories.ts"
import { command } from "../../kit/command.ts"
import { toned } from "../../kit/doc.ts"
import { argument } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

export const review = command({
  summary: "Registra a conclusão do revisor de uma US, para o coordenador.",
  details: "Não muda o status, nem aprova a MR.",
  example: "orq us parecer loja/215 mudancas",
  input: {
    ref: argument("ref", Value.storyRef, "a US, que deve estar em rev"),
    outcome: argument("parecer", Value.oneOf(ReviewOutcome.literals), "a conclusão"),
  },
  services: Database.Default,
  run: ({ ref, outcome }, { print }) =>
    Effect.flatMap(write(Effect.tap(findStory(ref), (story) => recordReview(story, outcome))), ({ key }) =>
      print(Review.pick("story", "outcome"), { story: key, outcome }, () => [[toned("bold", key), `: ${outcome}`]]),
    ),
})
