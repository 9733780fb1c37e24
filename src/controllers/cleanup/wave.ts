import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { planDocker, waveOwnership } from "../../domain/cleanup/docker.ts"
import type { Trigger } from "../../domain/cleanup/facts.ts"
import { keep, preview } from "../../domain/cleanup/planned-item.ts"
import type { Cleanup } from "../../domain/cleanup/report.ts"
import { isFinished, linkedTo } from "../../domain/deliveries/delivery.ts"
import { problem } from "../../domain/errors.ts"
import { isReadyToClose } from "../../domain/waves/closing.ts"
import { waveKey } from "../../domain/waves/refs.ts"
import { openQuestions } from "../../domain/waves/story.ts"
import { activeStories, isOpen, type Wave } from "../../domain/waves/wave.ts"
import { centralId } from "../../store/cleanup/central-id.ts"
import { dockerSignOf, rememberDockerSign } from "../../store/cleanup/cleanup.ts"
import { cleanupJournal } from "../../store/cleanup/journal.ts"
import { resourcesFile } from "../../store/cleanup/work-folders.ts"
import { Database, read } from "../../store/db/database.ts"
import { getWave } from "../../store/waves/waves.ts"
import { ensureDirectory } from "../../system/files.ts"
import { holdLock } from "../../system/flock.ts"
import { Settings } from "../../system/settings.ts"
import { execute } from "./execute.ts"
import { observeDocker, signIn } from "./observe.ts"
import { removeFromDocker } from "./remove.ts"
import type { Cleaning } from "./services.ts"

const isClosedOrClosable = (wave: Wave): boolean => !isOpen(wave) || isReadyToClose(wave)

/** The wave's stories that are done for good, and have no cleanup of their own to come. */
const finishedStories = (wave: Wave, workRoot: string): ReadonlyArray<string> =>
  (wave.limit === "plano" ? [] : activeStories(wave))
    .filter(
      (story) => story.status === "done" && linkedTo(story).every(isFinished) && openQuestions(story).length === 0,
    )
    .filter((story) => !existsSync(resourcesFile(workRoot, story)))
    .map(({ key }) => key)

/** Removes what carries the wave's label in Docker. */
export const cleanWave = (id: number, trigger: Trigger): Cleaning<Cleanup> =>
  Effect.gen(function* () {
    const database = yield* Database
    const wave = yield* read(getWave(id))
    if (!isClosedOrClosable(wave))
      return yield* problem("onda_aberta", `a onda ${id} não está encerrada nem pronta para encerrar`)
    const key = waveKey(id)
    const ownership = waveOwnership(wave, yield* centralId, finishedStories(wave, yield* (yield* Settings).workRoot))
    // This command does nothing but Docker, so whoever types it expects to find something there.
    const sign = trigger === "daemon" ? yield* read(dockerSignOf(key)) : "a limpeza da onda foi pedida"
    if (trigger === "dry-run")
      return { items: preview(planDocker(ownership, yield* observeDocker(ownership, sign))).items }

    yield* database.ensureWritable
    const locks = join(database.stateDir, "travas")
    yield* ensureDirectory(locks)
    yield* holdLock(join(locks, `onda-${id}.lock`), {
      onBusy: () => problem("limpeza_em_andamento", `outro processo está limpando a onda ${id}`),
    })
    const docker = yield* observeDocker(ownership, sign)
    yield* database.writeQuietly(rememberDockerSign(key, signIn(ownership, docker)))
    const items = yield* execute(planDocker(ownership, docker), {
      objection: Effect.map(read(getWave(id)), (now) =>
        isClosedOrClosable(now) ? undefined : keep("a onda voltou a ter trabalho"),
      ),
      remove: (object) => removeFromDocker(ownership, object),
      journal: cleanupJournal(key, { waveId: id, signer: wave.coordinator }, { onlyChanges: trigger === "daemon" }),
    })
    return { items }
  }).pipe(Effect.scoped)
