import * as Either from "effect/Either"
import { type OrqError, problem } from "../errors.ts"

/** Where a database stands on one track of migrations, and the oldest programs that may still use it. */
export interface TrackState {
  readonly version: number
  /** Undefined if the database does not say. */
  readonly minReader: number | undefined
  readonly minWriter: number | undefined
}

export interface Migration {
  readonly version: number
  readonly minReader: number
  readonly minWriter: number
  readonly statements: ReadonlyArray<string>
}

export type Access = "write" | "read" | "none"

/** What a program whose last migration is `ours` may do with the database. */
export const accessTo = ({ version, minReader, minWriter }: TrackState, ours: number): Access => {
  if (version <= ours) return "write"
  if (minReader === undefined || minWriter === undefined || ours < minReader) return "none"
  return ours < minWriter ? "read" : "write"
}

export const afterMigrating = (state: TrackState, applied: ReadonlyArray<Migration>): TrackState => ({
  version: Math.max(state.version, ...applied.map(({ version }) => version)),
  minReader: Math.max(state.minReader ?? 0, ...applied.map(({ minReader }) => minReader)),
  minWriter: Math.max(state.minWriter ?? 0, ...applied.map(({ minWriter }) => minWriter)),
})

/** Reads a `.sql` file. Each statement ends with a `;` at the end of a line. */
export const parseMigration = (version: number, text: string): Either.Either<Migration, OrqError> => {
  const directive = (name: string): number => {
    const declared = new RegExp(`^-- orq:${name}(.*)$`, "m").exec(text)?.[1]?.trim()
    return declared === undefined ? version : /^\d+$/.test(declared) ? Number(declared) : 0
  }
  const minReader = directive("leitor-minimo")
  const minWriter = directive("escritor-minimo")
  if (minReader < 1 || minReader > minWriter || minWriter > version) {
    return Either.left(problem("inesperado", `a migration ${version} declara versões mínimas inválidas`))
  }
  const statements = text
    .replace(/^\s*--.*$/gm, "")
    .split(/;\s*$/m)
    .map((statement) => statement.trim())
    .filter((statement) => statement !== "")
  return Either.right({ version, minReader, minWriter, statements })
}
