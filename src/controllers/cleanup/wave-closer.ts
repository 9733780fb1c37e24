import { existsSync } from "node:fs"
import * as Effect from "effect/Effect"
import { openWaves } from "../../domain/snapshot.ts"
import { isReadyToClose } from "../../domain/waves/closing.ts"
import { waveKey } from "../../domain/waves/refs.ts"
import { activeStories, type Wave } from "../../domain/waves/wave.ts"
import { type Outcome, settled, waiting } from "../../reconcile/controller.ts"
import { closingController } from "../../store/cleanup/cleanup.ts"
import { resourcesFile } from "../../store/cleanup/work-folders.ts"
import { Changes } from "../../store/db/changes.ts"
import { read, write } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { currentSnapshot } from "../../store/snapshot.ts"
import { closeWave } from "../../store/waves/edits.ts"
import { record } from "../../store/waves/journal.ts"
import { getWave } from "../../store/waves/waves.ts"
import { Settings } from "../../system/settings.ts"
import type { MakeController } from "../services.ts"
import { outcomeOf } from "./outcome.ts"
import type { Cleaning, CleanupServices } from "./services.ts"
import { cleanWave } from "./wave.ts"

/** What follows an approved plan is the coordinator's to decide, and a wave with no stories yet has not begun. */
const isFinished = (wave: Wave): boolean => wave.limit !== "plano" && wave.stories.length > 0 && isReadyToClose(wave)

const finishedWaves: Query<ReadonlyArray<Wave>> = Effect.map(currentSnapshot, (snapshot) =>
  openWaves(snapshot).filter(isFinished),
)

/** A finished wave whose stories are cleaned loses its Docker objects, and is closed. */
export const waveCloser: MakeController = (pace) =>
  Effect.gen(function* () {
    const settings = yield* Settings
    const workRoot = yield* settings.workRoot
    const provided = Effect.provide(yield* Effect.context<CleanupServices>())

    const uncleaned = (wave: Wave): ReadonlyArray<string> =>
      activeStories(wave)
        .filter((story) => existsSync(resourcesFile(workRoot, story)))
        .map(({ key }) => key)

    /** Docker takes its time, and meanwhile someone may have added a story or asked a question. */
    const closeIfStillFinished = (id: number): Query<void> =>
      Effect.gen(function* () {
        const wave = yield* getWave(id)
        if (!isFinished(wave) || uncleaned(wave).length > 0) return
        yield* closeWave(id)
        yield* record(
          "limpar.onda",
          { waveId: id },
          { acao: "encerrada pelo daemon", motivo: "todas as US concluídas e limpas" },
        )
      })

    const reconcile = (key: string): Cleaning<Outcome> =>
      Effect.gen(function* () {
        const wave = (yield* read(finishedWaves)).find(({ id }) => waveKey(id) === key)
        if (wave === undefined) return settled
        const owners = uncleaned(wave)
        if (owners.length > 0) {
          const message = `falta limpar ${owners.join(", ")}`
          return waiting({ reason: "aguardando_limpeza", message, recovery: `\`orq limpar ${owners[0]} --dry-run\`` })
        }
        const outcome = outcomeOf(yield* cleanWave(wave.id, "daemon"), `orq limpar --onda ${wave.id}`)
        if (outcome === settled) yield* write(closeIfStillFinished(wave.id))
        return outcome
      })

    return {
      name: closingController,
      every: pace.remote,
      wakeups: (yield* Changes).any,
      targets: provided(Effect.map(read(finishedWaves), (waves) => waves.map(({ id }) => ({ key: waveKey(id) })))),
      reconcile: (key) => provided(reconcile(key)),
    }
  })
