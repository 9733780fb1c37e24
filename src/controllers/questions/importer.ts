import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { errorName, markdownName } from "../../domain/questions/file-path.ts"
import { millisToSettle } from "../../domain/questions/settling.ts"
import { excerpt } from "../../domain/text.ts"
import { again, type Controller, type Outcome, settled, waiting } from "../../reconcile/controller.ts"
import { absolutePath } from "../../store/questions/files.ts"
import { type FoundFile, watchQuestionFiles } from "../../store/questions/folders.ts"
import { isOpenForWriting } from "../../system/procfs.ts"
import { Settings } from "../../system/settings.ts"
import type { Pace } from "../pace.ts"
import type { ControllerServices, MakeController } from "../services.ts"
import { importFile, type Refused } from "./import-file.ts"

/** Every folder is read again this often, in case an event was lost. */
const ticksPerSweep = 12

const afterRefusal = ({ slug }: FoundFile, { problems, blame }: Refused, pace: Pace): Outcome =>
  waiting({
    reason: "pendencia_invalida",
    message: `${markdownName(slug)} não foi importado: ${excerpt(problems.join("; "))}`,
    recovery: `corrija o que ${errorName(slug)} aponta`,
    after: blame === "forge" ? pace.remote : undefined,
  })

const withoutWorkRoot: Controller = {
  name: "pendencias",
  every: "1 hour",
  targets: Effect.succeed([]),
  reconcile: () => Effect.succeed(settled),
}

/** Per question file: it has a question and a receipt, or an error file. */
export const questionImporter: MakeController = (pace) =>
  Effect.gen(function* () {
    const services = yield* Effect.context<ControllerServices>()
    const root = Either.getOrUndefined((yield* Settings).workRoot)
    if (root === undefined) return withoutWorkRoot
    const scope = yield* Scope.make()
    const files = yield* Scope.extend(watchQuestionFiles(root), scope)

    /** The outcomes that stand for as long as the file does, so that a quiet pass reads nothing. */
    const judged = new Map<string, { readonly stamp: string; readonly outcome: Outcome }>()
    const standingOutcome = (key: string, { stamp }: FoundFile): Outcome | undefined => {
      const before = judged.get(key)
      return before?.stamp === stamp ? before.outcome : undefined
    }

    const reconcile: Controller["reconcile"] = (key) =>
      Effect.gen(function* () {
        const file = (yield* files.current).get(key)
        if (file === undefined) return settled
        const standing = standingOutcome(key, file)
        if (standing !== undefined) return standing
        const isOpen = (): boolean => isOpenForWriting(absolutePath(root, file))
        const remaining = millisToSettle(file, yield* Clock.currentTimeMillis, isOpen)
        if (remaining > 0) return again(remaining)

        const refusal = yield* importFile(root, file).pipe(
          Effect.as(undefined),
          Effect.catchTag("Refused", (refused) => Effect.succeed(refused)),
        )
        const outcome = refusal ? afterRefusal(file, refusal, pace) : settled
        // A stamp from before the reply was written would match again if someone deleted the reply.
        if (file.hasReply && (refusal === undefined || refusal.blame === "file"))
          judged.set(key, { stamp: file.stamp, outcome })
        return outcome
      }).pipe(Effect.provide(services))

    const sweeps = Stream.repeatEffect(Effect.delay(files.forgetAll, Duration.times(pace.tick, ticksPerSweep)))
    return {
      name: "pendencias",
      every: pace.tick,
      wakeups: Stream.merge(files.changes, sweeps),
      maxBackoff: pace.remote,
      targets: Effect.map(files.current, (found) => {
        for (const key of judged.keys()) if (!found.has(key)) judged.delete(key)
        return [...found]
          .filter(([key, file]) => standingOutcome(key, file) !== settled)
          .map(([key, { stamp }]) => ({ key, generation: stamp }))
      }),
      reconcile,
      shutdown: Scope.close(scope, Exit.void),
    }
  })
