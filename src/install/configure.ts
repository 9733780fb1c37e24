import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { Herdr } from "../adapters/herdr/herdr.ts"
import type { OrqError } from "../domain/errors.ts"
import { configure, type Keys, needsDefaultRows, unconfigure } from "../domain/plugin/configure.ts"
import { asProblem } from "../domain/sources/source-failure.ts"
import { type Detached, detachDaemon } from "../system/detach.ts"
import type { Settings } from "../system/settings.ts"
import type { Tools } from "../system/tools.ts"
import { type ConfigChange, editConfig } from "./config-file.ts"

export interface Configured extends ConfigChange {
  readonly reloaded: boolean
  readonly daemon?: Detached | undefined
  readonly warnings: ReadonlyArray<string>
}

const Reload = Schema.Struct({ status: Schema.String })

/** The file is right by now, so a Herdr that is not running is only worth a word. */
const reload = (change: ConfigChange): Effect.Effect<Configured, never, Herdr> =>
  Effect.gen(function* () {
    if (change.changes.length === 0) return { ...change, reloaded: false, warnings: [] }
    const reply = yield* Effect.either((yield* Herdr).request("server.reload_config", {}, Reload))
    const reloaded = Either.isRight(reply) && reply.right.status !== "failed"
    const cause = Either.isLeft(reply) ? reply.left.message : "o servidor recusou o arquivo que ele usa"
    const warning = `o Herdr não recarregou o config (${cause}); a mudança vale quando ele subir`
    return { ...change, reloaded, warnings: reloaded ? [] : [warning] }
  })

/** Herdr runs a plugin's start-up command only when its server starts, so the first daemon is started here. */
export const configurePlugin = (
  path: string,
  keys: Keys,
): Effect.Effect<Configured, OrqError, Herdr | Tools | Settings> =>
  Effect.gen(function* () {
    const defaultConfig = Effect.mapError((yield* Herdr).run(["--default-config"]), asProblem("config_invalida"))
    const change = yield* editConfig(path, (toml) =>
      Effect.flatMap(needsDefaultRows(toml) ? defaultConfig : Effect.succeed(""), (defaults) =>
        configure(toml, keys, defaults),
      ),
    )
    const configured = yield* reload(change)
    return yield* Effect.match(detachDaemon([]), {
      onSuccess: (daemon) => ({ ...configured, daemon }),
      onFailure: ({ code, message }) => ({ ...configured, warnings: [...configured.warnings, `${code}: ${message}`] }),
    })
  })

export const unconfigurePlugin = (path: string): Effect.Effect<Configured, OrqError, Herdr | Tools> =>
  Effect.flatMap(editConfig(path, unconfigure), reload)
