import { existsSync } from "node:fs"
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { problem } from "../../../domain/errors.ts"
import { key, NullableString } from "../../../domain/schema.ts"
import { quoted } from "../../../domain/text.ts"
import { backupFolder } from "../../../store/db/backups.ts"
import { checkBackup, restoreDatabase } from "../../../store/db/restore.ts"
import { findDaemon, foreignDaemon, stopDaemon } from "../../../system/daemon-lock.ts"
import { isLocked } from "../../../system/flock.ts"
import { withHome } from "../../../system/home.ts"
import { motorLockFile } from "../../../system/motor-files.ts"
import { Settings } from "../../../system/settings.ts"
import { command } from "../../kit/command.ts"
import { type Doc, toned } from "../../kit/doc.ts"
import { argument } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const Restored = Schema.Struct({
  source: key("copia", Schema.String),
  schema: Schema.Int,
  isOlder: key("sera_migrado", Schema.Boolean),
  replaced: key("anterior", NullableString),
  stoppedDaemon: key("daemon_parado", Schema.Boolean),
})

const view = ({ source, isOlder, replaced, stoppedDaemon }: typeof Restored.Type): Doc => [
  [toned("green", "banco restaurado"), " de ", source],
  replaced && ["o que havia antes está em ", replaced],
  isOlder && "a cópia é de uma versão anterior; o próximo comando deste orq que a abrir vai migrá-la",
  stoppedDaemon && toned("yellow", "o daemon foi parado; confira as ondas e rode `orq daemon --detach`"),
]

export const restore = command({
  summary: "Põe uma cópia no lugar do banco, e guarda o que havia.",
  details: "Para o daemon, e recusa enquanto o motor estiver no ar. Worktrees, branches e MRs não mudam.",
  example: "orq banco restaurar central-20260105T031500.250Z-diaria.db",
  input: { named: argument("copia", Value.path, "um nome de `orq banco listar`, ou o caminho de um arquivo") },
  services: Layer.empty,
  run: ({ named }, { print }) =>
    Effect.gen(function* () {
      const settings = yield* Settings
      const stateDir = yield* settings.stateDir
      const source = [resolve(backupFolder(stateDir), named), resolve(withHome(named, settings.home))].find(existsSync)
      if (source === undefined) {
        return yield* problem("nao_encontrado", `a cópia ${quoted(named)} não existe`, "veja `orq banco listar`")
      }
      // Before stopping anything.
      yield* checkBackup(source)
      if (yield* isLocked(motorLockFile(stateDir))) {
        return yield* problem("motor_ativo", "o motor está no ar, e perderia o registro do que está fazendo")
      }
      const daemon = yield* findDaemon(stateDir)
      if (daemon?._tag === "Stranger") return yield* foreignDaemon(daemon)
      if (daemon) yield* stopDaemon(daemon)
      const restoration = yield* restoreDatabase(stateDir, source)
      yield* print(Restored, { source, ...restoration, stoppedDaemon: daemon !== undefined }, view)
    }),
})
