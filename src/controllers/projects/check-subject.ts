import { stripVTControlCharacters } from "node:util"
import type { NonEmptyReadonlyArray } from "effect/Array"
import * as Effect from "effect/Effect"
import { objectionToMessage } from "../../adapters/git/commit-checks.ts"
import type { Git } from "../../adapters/git/git.ts"
import { Secrets } from "../../adapters/secrets.ts"
import type { OrqError } from "../../domain/errors.ts"
import { usefulLines } from "../../domain/motor/output-tail.ts"
import { commitMessage } from "../../domain/motor/subject.ts"
import { type CheckItem, passed, refused } from "../../domain/projects/check-item.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { quoted } from "../../domain/text.ts"
import type { Story } from "../../domain/waves/story.ts"
import type { Variables } from "../../system/settings.ts"

export interface SubjectCheck {
  /** One in which `preparar` has run, since that is often what installs the hook. */
  readonly worktree: string
  readonly story: Pick<Story, "key">
  readonly subjects: NonEmptyReadonlyArray<string>
  readonly env: Variables
}

export interface SubjectChoice {
  readonly subject: string
  /** What the hooks printed about the first subject, if they take none. */
  readonly objection?: string | undefined
}

/** The first of the subjects that the repository's hooks take. */
export const chooseSubject = ({
  worktree,
  story,
  subjects,
  env,
}: SubjectCheck): Effect.Effect<SubjectChoice, SourceFailure | OrqError, Git> =>
  Effect.gen(function* () {
    let firstObjection: string | undefined
    for (const subject of subjects) {
      const objection = yield* objectionToMessage(worktree, commitMessage(story, subject), env)
      if (objection === undefined) return { subject }
      firstObjection ??= objection
    }
    return { subject: subjects[0], objection: firstObjection }
  })

export const checkSubject = (check: SubjectCheck): Effect.Effect<CheckItem, never, Git | Secrets> =>
  Effect.gen(function* () {
    const { redact } = yield* Secrets
    const { subject, objection } = yield* chooseSubject(check)
    if (objection === undefined) return passed("commit-msg", `nenhum hook recusa ${quoted(subject)}`)
    const words = usefulLines(redact(stripVTControlCharacters(objection)))
    return refused("commit-msg", `o hook recusa ${quoted(subject)} (ajuste \`titulo\` no projetos.yaml): ${words}`)
  }).pipe(Effect.catchAll((error) => Effect.succeed(refused("commit-msg", error.message))))
