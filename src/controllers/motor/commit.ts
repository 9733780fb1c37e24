import * as Effect from "effect/Effect"
import { inspectOutgoing } from "../../adapters/git/guard.ts"
import * as Outgoing from "../../adapters/git/outgoing.ts"
import { baseRef, checkedOut } from "../../adapters/git/workbench.ts"
import { type StoryFailure, storyFailure } from "../../domain/motor/failures.ts"
import { commitMessage, subjectOf } from "../../domain/motor/subject.ts"
import type { StoryText } from "../../domain/motor/texts.ts"
import { openDeliveryOn, type Work } from "../../domain/motor/work.ts"
import { describeRefusals } from "../../domain/secrets/refusal.ts"
import { shellWord } from "../../domain/text.ts"
import { write } from "../../store/db/database.ts"
import { saveWork } from "../../store/motor/motor.ts"
import { verify } from "./jobs.ts"
import type { Task } from "./services.ts"
import type { Site } from "./site.ts"
import { begin } from "./steps.ts"

/** Only a person can tell what of another branch belongs to the story. */
export const requireOwnBranch = ({ bench }: Site): Task<void> =>
  Effect.gen(function* () {
    const current = yield* checkedOut(bench)
    if (current === bench.branch) return
    const where = `o worktree saiu de ${bench.branch} e está em ${current ?? "um commit solto"}`
    const back = `git -C ${shellWord(bench.worktree)} switch ${bench.branch}`
    return yield* storyFailure("recusada", `${where}; volte com \`${back}\``)
  })

const noChange = (): StoryFailure => storyFailure("sem_mudanca", "o agente terminou sem mudar nada")

const stageChanges = (site: Site, { preparedTree }: Work): Task<void> =>
  Effect.gen(function* () {
    yield* requireOwnBranch(site)
    yield* Outgoing.stageAll(site.bench)
    if (preparedTree !== null && !(yield* Outgoing.stagedDiffers(site.bench, preparedTree))) return yield* noChange()
  })

const refuseSecrets = ({ bench }: Site, head: string): Task<void> =>
  Effect.gen(function* () {
    const refusals = yield* inspectOutgoing({ worktree: bench.worktree, head, known: [baseRef(bench)], allowed: [] })
    if (refusals.length === 0) return
    const message = `há um segredo nas mudanças em ${bench.worktree}; nada foi enviado: ${describeRefusals(refusals)}`
    return yield* storyFailure("segredo_no_commit", message)
  })

/** Turns what the agent left into a head that may be pushed: not empty, not yet delivered, with no known secret. */
export const commitWork = (site: Site, work: Work, text: StoryText): Task<string> =>
  Effect.gen(function* () {
    const { story, project, bench, env } = site
    if (project.verify) {
      yield* begin(site, "verificar")
      yield* stageChanges(site, work)
      if (!(yield* Outgoing.stagedDiffers(bench))) return yield* noChange()
      yield* verify(site, project.verify)
    }
    yield* begin(site, "commit")
    yield* stageChanges(site, work)
    const subject = subjectOf({ template: undefined, story, storyTitle: text.title, agentTitle: undefined })
    yield* Outgoing.commitStaged(bench, commitMessage(story, subject), env)
    const head = yield* Outgoing.changedHead(bench)
    if (head === undefined || head === openDeliveryOn(story, bench.branch)?.head) return yield* noChange()
    yield* refuseSecrets(site, head)
    yield* write(saveWork(story, { ...work, stage: "commit", head }))
    return head
  })
