import { stripVTControlCharacters } from "node:util"
import * as Effect from "effect/Effect"
import { objectionToMessage } from "../../adapters/git/commit-checks.ts"
import type { Git } from "../../adapters/git/git.ts"
import { Secrets } from "../../adapters/secrets.ts"
import { usefulLines } from "../../domain/motor/output-tail.ts"
import { type CheckItem, passed, refused } from "../../domain/projects/check-item.ts"
import { quoted } from "../../domain/text.ts"
import type { Variables } from "../../system/settings.ts"

export interface SubjectCheck {
  /** One in which `preparar` has run, since that is often what installs the hook. */
  readonly worktree: string
  readonly message: string
  readonly env: Variables
}

/** Whether the repository's hooks would take this commit message. */
export const checkSubject = ({
  worktree,
  message,
  env,
}: SubjectCheck): Effect.Effect<CheckItem, never, Git | Secrets> =>
  Effect.gen(function* () {
    const { redact } = yield* Secrets
    const subject = quoted(message.split("\n", 1)[0] ?? "")
    const objection = yield* objectionToMessage(worktree, message, env)
    if (objection === undefined) return passed("commit-msg", `nenhum hook recusa ${subject}`)
    const words = usefulLines(redact(stripVTControlCharacters(objection)))
    return refused("commit-msg", `o hook recusa ${subject} (ajuste \`titulo\` no projetos.yaml): ${words}`)
  }).pipe(Effect.catchAll((error) => Effect.succeed(refused("commit-msg", error.message))))
