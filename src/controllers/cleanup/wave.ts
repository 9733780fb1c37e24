import { join } from "node:path"
import * as Effect from "effect/Effect"
import { planDocker, waveOwnership } from "../../domain/cleanup/docker.ts"
import { keep, preview } from "../../domain/cleanup/planned-item.ts"
import type { Cleanup } from "../../domain/cleanup/report.ts"
import { problem } from "../../domain/errors.ts"
import { isReadyToClose } from "../../domain/waves/closing.ts"
import { isOpen, type Wave } from "../../domain/waves/wave.ts"
import { cleanupJournal } from "../../store/cleanup/cleanup.ts"
import { Database, read } from "../../store/db/database.ts"
import { getWave } from "../../store/waves/waves.ts"
import { ensureDirectory } from "../../system/files.ts"
import { holdLock } from "../../system/flock.ts"
import { execute } from "./execute.ts"
import { observeDocker } from "./observe.ts"
import { removeFromDocker } from "./remove.ts"
import type { Cleaning, Trigger } from "./services.ts"

const isOver = (wave: Wave): boolean => !isOpen(wave) || isReadyToClose(wave)

/** Removes what carries the wave's label in Docker. */
export const cleanWave = (id: number, trigger: Trigger): Cleaning<Cleanup> =>
  Effect.gen(function* () {
    const database = yield* Database
    const wave = yield* read(getWave(id))
    if (!isOver(wave)) return yield* problem("onda_aberta", `a onda ${id} não está encerrada nem pronta para encerrar`)
    const ownership = waveOwnership(id)
    const plan = Effect.map(observeDocker(ownership), (facts) => planDocker(ownership, facts))
    if (trigger === "dry-run") return { items: preview(yield* plan).items }

    yield* database.ensureWritable
    const locks = join(database.stateDir, "travas")
    yield* ensureDirectory(locks)
    yield* holdLock(join(locks, `onda-${id}.lock`), {
      onBusy: () => problem("limpeza_em_andamento", `outro processo está limpando a onda ${id}`),
    })
    const items = yield* execute(yield* plan, {
      objection: Effect.map(read(getWave(id)), (now) =>
        isOver(now) ? undefined : keep("a onda voltou a ter trabalho"),
      ),
      remove: (object) => removeFromDocker(ownership, object),
      tell: cleanupJournal({ waveId: id, signer: wave.coordinator }, { onlyChanges: trigger === "daemon" }).item,
    })
    return { items }
  }).pipe(Effect.scoped)
