import { existsSync, mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { Git } from "../../adapters/git/git.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import { withoutCredentials } from "../../domain/plugin/upgrade.ts"
import { build } from "../../system/build.ts"
import { onFile, readTextIfExists } from "../../system/files.ts"
import { Settings } from "../../system/settings.ts"
import { announced, type Progress } from "./progress.ts"

/** One commit of this program, checked out. */
export interface Source {
  readonly origin: string
  readonly commit: string
  readonly directory: string
}

export const temporaryDirectory = (parent: string, prefix: string): Effect.Effect<string, OrqError, Scope.Scope> =>
  Effect.acquireRelease(
    onFile(parent, () => mkdtempSync(join(parent, prefix))),
    (directory) => Effect.ignore(onFile(directory, () => rmSync(directory, { recursive: true, force: true }))),
  )

export const unable = (cause: string): OrqError => problem("upgrade_incompleto", withoutCredentials(cause))

const isOurManifest = Schema.decodeUnknownOption(Schema.parseJson(Schema.Struct({ name: Schema.Literal("orq") })))

/** Fetches the ref once, so that every step installs the same commit, and one that was seen to be this program. */
export const fetchSource = (ref: string): Effect.Effect<Source, OrqError, Settings | Git | Progress | Scope.Scope> =>
  Effect.gen(function* () {
    const named = (yield* Settings).value("ORQ_ORIGEM") ?? build.origin
    if (named === undefined) return yield* unable("este orq não sabe de onde veio; defina ORQ_ORIGEM com a URL git")
    // npm's spelling of a git URL, and a path relative to where the person is.
    const origin = existsSync(named) ? resolve(named) : named.replace(/^git\+/, "")
    const directory = yield* temporaryDirectory(tmpdir(), "orq-upgrade-")
    const { output } = yield* Git
    const git = (...args: ReadonlyArray<string>): Effect.Effect<string, OrqError> =>
      Effect.mapError(output(directory, args, { timeout: "10 minutes" }), ({ message }) =>
        unable(`não foi possível buscar ${ref} em ${origin}: ${message}`),
      )
    yield* git("init", "--quiet")
    yield* git("remote", "add", "--", "origin", origin)
    yield* announced(
      `buscando ${ref} em ${withoutCredentials(origin)}`,
      git("fetch", "--quiet", "--depth=1", "origin", ref),
    )
    yield* git("checkout", "--quiet", "--detach", "FETCH_HEAD")

    const manifest = isOurManifest(yield* readTextIfExists(join(directory, "package.json")))
    if (manifest._tag === "None" || !existsSync(join(directory, "plugin/herdr-plugin.toml"))) {
      return yield* unable(`${ref} em ${origin} não é o orq em Node; aponte ORQ_ORIGEM para o repositório dele`)
    }
    return { origin, directory, commit: yield* git("rev-parse", "HEAD") }
  })
