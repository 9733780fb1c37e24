import { stripVTControlCharacters } from "node:util"
import * as Effect from "effect/Effect"
import { Agents } from "../../adapters/agents/agents.ts"
import type { Git } from "../../adapters/git/git.ts"
import type { TrialWorktree } from "../../adapters/git/trial-worktree.ts"
import { Secrets } from "../../adapters/secrets.ts"
import { OutputTail, usefulLines } from "../../domain/motor/output-tail.ts"
import { sampleSubjects } from "../../domain/motor/subject.ts"
import { type CheckItem, passed, refused } from "../../domain/projects/check-item.ts"
import type { Argv, DeclaredProject } from "../../domain/projects/projects.ts"
import { commandLine } from "../../domain/projects/toolchains.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { formatDuration } from "../../domain/time.ts"
import { storyKey } from "../../domain/waves/refs.ts"
import { Settings } from "../../system/settings.ts"
import { describeEnding } from "../../system/supervised.ts"
import { withoutPane } from "../motor/programs.ts"
import { checkSubject } from "./check-subject.ts"
import { projectEnvironment } from "./environment.ts"

/** Runs parts of a story's work on the untouched base, as the motor would run them. */
export interface Trial {
  readonly run: (step: "preparar" | "verificar", argv: Argv) => Effect.Effect<CheckItem>
  /** Shows the hooks a commit message made from this `titulo`. */
  readonly title: (template: string | undefined) => Effect.Effect<CheckItem, never, Git | Secrets>
}

export const trialOf = (
  project: DeclaredProject,
  { worktree, tmpFolder }: TrialWorktree,
): Effect.Effect<Trial, SourceFailure, Agents | Secrets | Settings> =>
  Effect.gen(function* () {
    const agents = yield* Agents
    const { redact } = yield* Secrets
    const story = { key: storyKey({ project: project.slug, ref: 1 }), ref: 1 }
    const env = {
      ...(yield* Settings).env,
      ...withoutPane,
      ...(yield* projectEnvironment(project)).env,
      ORQ_US: story.key,
      TMPDIR: tmpFolder,
      PWD: worktree,
    }

    const run: Trial["run"] = (step, argv) =>
      Effect.gen(function* () {
        const { limit } = project
        const tail = new OutputTail()
        const onLine = (line: string): void => tail.add(redact(stripVTControlCharacters(line)))
        const job = { cwd: worktree, env, stdin: "", limit, onGroup: () => Effect.void, onLine }
        const ending = yield* agents.command(argv, job)
        if (ending === 0) return passed(step, commandLine(argv))
        const status = ending === "limit" ? `passou do limite de ${formatDuration(limit)}` : describeEnding(ending)
        return refused(step, `\`${commandLine(argv)}\` ${status}: ${usefulLines(tail.text)}`)
      }).pipe(Effect.catchAll(({ message }) => Effect.succeed(refused(step, message))))

    const title: Trial["title"] = (template) =>
      checkSubject({ worktree, story, subjects: sampleSubjects(template, story), env })

    return { run, title }
  })
