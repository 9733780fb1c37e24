import { lstatSync, statSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as Hash from "effect/Hash"
import { type OrqError, problem } from "../domain/errors.ts"
import { ensureDirectory, onFile } from "./files.ts"
import { resolveLinks } from "./links.ts"

/** One for each user and state directory. It is short, as sockets are made under it, and ignores `TMPDIR`, which each agent has its own of. */
export const defaultTmpRoot = (stateDir: string): string =>
  `/tmp/orq-${process.geteuid?.()}-${(Hash.string(resolveLinks(stateDir)) >>> 0).toString(36)}`

/** Why someone else could put files under this root, or swap them; undefined if nobody could, or it does not exist. */
export const exposureOf = (root: string): Effect.Effect<string | undefined, OrqError> =>
  onFile(root, () => {
    const target = statSync(root, { throwIfNoEntry: false })
    if (target === undefined) return undefined
    const trusted = [0, process.geteuid?.()]
    if (![lstatSync(root), target].every(({ uid }) => trusted.includes(uid))) return `a raiz ${root} é de outro usuário`
    return target.mode & 0o002 ? `qualquer usuário pode escrever na raiz ${root}` : undefined
  })

export const ensurePrivateRoot = (root: string): Effect.Effect<void, OrqError> =>
  Effect.gen(function* () {
    yield* ensureDirectory(root)
    const exposure = yield* exposureOf(root)
    const recovery = "feche-a com `chmod 700`, ou aponte ORQ_TMP_DIR e ORQ_TRABALHO_DIR para pastas só suas"
    if (exposure) return yield* problem("raiz_invalida", exposure, recovery)
  })
