import * as Schema from "effect/Schema"
import { key } from "../schema.ts"
import { isWithin, Timestamp } from "../time.ts"

/** `anterior` is what a restore replaced, or the last copy of a database that was deleted. */
export const BackupReason = Schema.Literal("diaria", "migracao", "manual", "anterior")
export type BackupReason = typeof BackupReason.Type

export const Backup = Schema.Struct({
  name: key("nome", Schema.String),
  file: key("arquivo", Schema.String),
  reason: key("motivo", BackupReason),
  takenAt: key("criada_em", Timestamp),
  bytes: Schema.Int,
})
export type Backup = typeof Backup.Type

/** `20260105T031500.250Z`: names sort by time, and hold no colon. */
export const fileStamp = (millis: number): string => new Date(millis).toISOString().replace(/[-:]/g, "")

export const backupName = (millis: number, reason: BackupReason): string => `central-${fileStamp(millis)}-${reason}.db`

const namePattern = /^central-(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)\.\d{3}Z-(\w+)\.db$/

/** Undefined for a file that orq did not name. */
export const readBackupName = (name: string): Pick<Backup, "reason" | "takenAt"> | undefined => {
  const [, year, month, day, hour, minute, second, reason] = namePattern.exec(name) ?? []
  return Schema.is(BackupReason)(reason)
    ? { reason, takenAt: `${year}-${month}-${day}T${hour}:${minute}:${second}Z` }
    : undefined
}

export const isDailyDue = (backups: ReadonlyArray<Backup>, now: number): boolean =>
  !backups.some(({ reason, takenAt }) => reason === "diaria" && isWithin("1 day", takenAt, now))

const kept: Record<BackupReason, number> = { diaria: 7, migracao: 5, manual: Infinity, anterior: Infinity }

/** The copies that a new one makes needless. `earlier` is newest first. */
export const displacedBy = (reason: BackupReason, earlier: ReadonlyArray<Backup>): ReadonlyArray<Backup> =>
  earlier.filter((backup) => backup.reason === reason).slice(kept[reason] - 1)

export const earlierDatabaseHint =
  "há cópias do banco: `orq banco listar` as mostra, e `orq banco restaurar` traz uma de volta"
