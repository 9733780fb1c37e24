import { accessSync, chmodSync, constants, existsSync, lstatSync, rmSync, statSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { OrqError, problem } from "../domain/errors.ts"
import type { Edited } from "../domain/plugin/configure.ts"
import { parseToml, type Toml } from "../domain/plugin/toml.ts"
import { excerpt } from "../domain/text.ts"
import { ensureDirectory, onFile, readBytesIfExists, writeAtomically } from "../system/files.ts"
import { resolveLinks } from "../system/links.ts"
import type { HostSettings } from "../system/settings.ts"
import { Tools } from "../system/tools.ts"
import { backUp } from "./back-up.ts"
import { toCompletion } from "./to-completion.ts"

export const configPath = (
  { env, herdrDir }: HostSettings,
  chosen: string | undefined,
): Either.Either<string, OrqError> => {
  const path = chosen ?? (env.HERDR_CONFIG_PATH || (herdrDir && join(herdrDir, "config.toml")))
  return path
    ? Either.right(resolve(path))
    : Either.left(problem("config_indisponivel", "sem HOME, não há um config.toml"))
}

export interface ConfigFile {
  /** Undefined if there is no file, which reads as an empty one. */
  readonly bytes: Buffer | undefined
  readonly bom: string
  readonly toml: Toml
}

const about =
  (path: string) =>
  (error: OrqError): OrqError =>
    error.code.startsWith("config_") ? new OrqError({ ...error, message: `${path}: ${error.message}` }) : error

export const readConfig = (path: string): Effect.Effect<ConfigFile, OrqError> =>
  Effect.gen(function* () {
    const bytes = yield* readBytesIfExists(path)
    const text = yield* Effect.try({
      try: () => new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes),
      catch: () => problem("config_invalida", "não está em UTF-8", "salve o arquivo em UTF-8"),
    })
    const bom = text.startsWith("\uFEFF") ? "\uFEFF" : ""
    return { bytes, bom, toml: yield* parseToml(text.slice(bom.length)) }
  }).pipe(Effect.mapError(about(path)))

/** What `herdr config check` says: on the left when it objects, or cannot run. */
const check = (path: string): Effect.Effect<Either.Either<string, string>, never, Tools> =>
  Effect.flatMap(Tools, (tools) =>
    tools.run("herdr", ["config", "check"], { env: { HERDR_CONFIG_PATH: path }, timeout: "20 seconds" }),
  ).pipe(
    Effect.match({
      onFailure: ({ message }) => Either.left(`\`herdr config check\` não pôde rodar: ${message}`),
      onSuccess: ({ exitCode, stdout, stderr }) =>
        exitCode === 0
          ? Either.right(stdout.trim())
          : Either.left(`\`herdr config check\` reprova: ${excerpt(`${stdout} ${stderr}`, 600)}`),
    }),
  )

/** A rename would replace even a file that its owner has protected, or the link to one that is gone. */
const writableMode = (path: string): Effect.Effect<number, OrqError> =>
  Effect.suspend(() => {
    if (!existsSync(path)) {
      return lstatSync(path, { throwIfNoEntry: false })
        ? problem("config_nao_suportada", "é um link para um arquivo que não existe")
        : Effect.succeed(0o644)
    }
    const mode = statSync(path).mode & 0o777
    return mode & 0o222 && Either.isRight(Either.try(() => accessSync(path, constants.W_OK)))
      ? Effect.succeed(mode)
      : problem(
          "config_nao_suportada",
          "é somente leitura",
          "libere a escrita, ou rode com --config no arquivo que o gera",
        )
  })

/** `20261229-200500`, in this machine's time zone. */
const localStamp: Effect.Effect<string> = Effect.map(Clock.currentTimeMillis, (now) => {
  const local = new Date(now - new Date(now).getTimezoneOffset() * 60e3).toISOString()
  return local.slice(0, 19).replace(/[-:]/g, "").replace("T", "-")
})

export interface ConfigChange {
  readonly config: string
  readonly changes: ReadonlyArray<string>
  readonly backup: string | null
  readonly check: string | null
}

/** Edits a config.toml that Herdr accepts into another that it accepts, or leaves it as it was. */
export const editConfig = <R>(
  path: string,
  edit: (toml: Toml) => Effect.Effect<Edited, OrqError, R>,
): Effect.Effect<ConfigChange, OrqError, R | Tools> =>
  Effect.flatMap(readConfig(path), ({ bytes, bom, toml }) =>
    Effect.gen(function* () {
      const { toml: edited, changes } = yield* edit(toml)
      if (changes.length === 0) return { config: path, changes, backup: null, check: null }
      const mode = yield* writableMode(path)
      if (bytes) yield* Effect.mapError(yield* check(path), (verdict) => problem("config_invalida", verdict))
      yield* ensureDirectory(dirname(path))
      const backup = bytes ? yield* backUp(`${path}.orq-${yield* localStamp}`, bytes, mode) : null
      const target = resolveLinks(path)
      const put = (content: string | Buffer): Effect.Effect<void, OrqError> =>
        Effect.zipRight(
          writeAtomically(target, content, mode),
          onFile(target, () => chmodSync(target, mode)),
        )
      const verdict = yield* put(bom + edited.text).pipe(
        Effect.zipRight(check(path)),
        Effect.tap((after) =>
          Either.isRight(after) ? Effect.void : bytes ? put(bytes) : onFile(path, () => rmSync(path)),
        ),
        toCompletion,
      )
      const approval = yield* Effect.mapError(verdict, (objection) => problem("config_check_falhou", objection))
      return { config: path, changes, backup, check: approval }
    }).pipe(Effect.mapError(about(path))),
  )
