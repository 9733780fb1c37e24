import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { Backup } from "../../../domain/db/backup.ts"
import { problem } from "../../../domain/errors.ts"
import { localTime } from "../../../domain/time.ts"
import { listBackups, takeBackup } from "../../../store/db/backups.ts"
import { databaseFile, holdInitLock, isPresent } from "../../../store/db/file.ts"
import { Settings } from "../../../system/settings.ts"
import { command } from "../../kit/command.ts"
import { type Doc, listing } from "../../kit/doc.ts"

export const copy = command({
  summary: "Guarda uma cópia consistente do banco, mesmo com o daemon e o motor no ar.",
  details: "O banco é copiado como está, sem migrar. O orq nunca apaga uma cópia feita assim.",
  example: "orq banco copiar",
  input: {},
  services: Layer.empty,
  run: (_, { print }) =>
    Effect.gen(function* () {
      const stateDir = yield* (yield* Settings).stateDir
      const path = databaseFile(stateDir)
      if (!(yield* isPresent(path))) return yield* problem("nao_encontrado", `não há um banco em ${path}`)
      yield* holdInitLock(path, "shared")
      yield* print(Backup, yield* takeBackup(stateDir, "manual"), ({ file }) => [["cópia guardada em ", file]])
    }),
})

const listView = (backups: ReadonlyArray<Backup>): Doc =>
  listing(
    ["cópia", "criada em", "motivo", "tamanho"],
    backups.map(({ name, takenAt, reason, bytes }) => [
      name,
      localTime(takenAt),
      reason,
      `${Math.ceil(bytes / 1024)} KiB`,
    ]),
    "nenhuma cópia; `orq banco copiar` faz uma",
  )

export const list = command({
  summary: "Lista as cópias do banco, da mais nova à mais antiga.",
  details: "Funciona mesmo com o banco corrompido.",
  example: "orq banco listar",
  input: {},
  services: Layer.empty,
  run: (_, { print }) =>
    Effect.gen(function* () {
      yield* print(Schema.Array(Backup), yield* listBackups(yield* (yield* Settings).stateDir), listView)
    }),
})
