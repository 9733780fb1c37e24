import { messageOf, type OrqError, problem } from "../../domain/errors.ts"
import { codeOf } from "../../system/files.ts"

/** Says in a person's terms what SQLite threw about the file at `path`. */
export const databaseProblem = (path: string, thrown: unknown): OrqError => {
  const detail = messageOf(thrown)
  switch (codeOf(thrown).split("_")[1]) {
    case "BUSY":
      return problem("banco_ocupado", `${path} está ocupado: ${detail}`)
    case "CORRUPT":
    case "NOTADB":
      return problem("banco_corrompido", `${path} está corrompido ou não é um banco SQLite: ${detail}`)
    case "FULL":
      return problem("disco_cheio", `${path}: o disco está cheio`)
    case "IOERR":
      return problem("estado_indisponivel", `${path}: falha de disco (${codeOf(thrown)})`, "confira o espaço livre")
    case "CANTOPEN":
    case "READONLY":
    case "PERM":
      return problem("estado_indisponivel", `${path} não pôde ser aberto para escrita: ${detail}`)
    default:
      return problem("inesperado", `${path}: ${detail}`)
  }
}
