import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { Herdr } from "../adapters/herdr/herdr.ts"
import type { OrqError } from "../domain/errors.ts"
import { configure, type Keys, needsDefaultRows, unconfigure } from "../domain/plugin/configure.ts"
import { showsToasts } from "../domain/plugin/herdr-config.ts"
import { asProblem } from "../domain/sources/source-failure.ts"
import { type Detached, detachDaemon } from "../system/detach.ts"
import { Settings } from "../system/settings.ts"
import type { Tools } from "../system/tools.ts"
import { type ConfigChange, editConfig, readConfig } from "./config-file.ts"
import {
  centralOffer,
  installSkill,
  isCentralAutomatic,
  makeCentralAutomatic,
  skillCopies,
  skillOffer,
  toastsOff,
  turnToastsOn,
} from "./extras.ts"

export interface Configured extends ConfigChange {
  readonly reloaded: boolean
  readonly daemon?: Detached | undefined
  readonly warnings: ReadonlyArray<string>
  /** What else the person may want to run. */
  readonly offers?: ReadonlyArray<string> | undefined
}

/** What is set up only when it is asked for, since it lies outside Herdr's configuration. */
export interface Extras {
  readonly skill: boolean
  readonly automaticCentral: boolean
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

const restartDaemon = "o daemon só lê o orq.env ao subir: rode `orq daemon parar && orq daemon --detach`"

/** Herdr runs a plugin's start-up command only when its server starts, so the first daemon is started here. */
export const configurePlugin = (
  path: string,
  keys: Keys,
  extras: Extras,
): Effect.Effect<Configured, OrqError, Herdr | Tools | Settings> =>
  Effect.gen(function* () {
    const defaultConfig = Effect.mapError((yield* Herdr).run(["--default-config"]), asProblem("config_invalida"))
    const change = yield* editConfig(path, (toml) =>
      Effect.flatMap(needsDefaultRows(toml) ? defaultConfig : Effect.succeed(""), (defaults) =>
        configure(toml, keys, defaults),
      ),
    )
    const configured = yield* reload(change)
    const skillChanges = extras.skill ? yield* installSkill : []
    const centralChanges = extras.automaticCentral ? yield* makeCentralAutomatic : []
    const started = yield* Effect.either(detachDaemon([]))
    const daemon = Either.getOrUndefined(started)
    const warnings = [
      ...configured.warnings,
      Either.isLeft(started) && `${started.left.code}: ${started.left.message}`,
      centralChanges.length > 0 && daemon?.state === "ja_ativo" && restartDaemon,
      !showsToasts((yield* readConfig(path)).toml.value) && `${toastsOff}; ${turnToastsOn(path)}`,
    ]
    const offers = [
      (yield* skillCopies).some(({ state }) => state !== "current") && skillOffer,
      !extras.automaticCentral && !isCentralAutomatic(yield* Settings) && centralOffer,
    ]
    return {
      ...configured,
      changes: [...configured.changes, ...skillChanges, ...centralChanges],
      daemon,
      warnings: warnings.filter((each) => each !== false),
      offers: offers.filter((each) => each !== false),
    }
  })

const howToStop =
  "o daemon não é parado aqui: `orq daemon parar` o encerra, e `herdr plugin disable orq` impede que o Herdr o suba de novo"

export const unconfigurePlugin = (path: string): Effect.Effect<Configured, OrqError, Herdr | Tools> =>
  editConfig(path, unconfigure).pipe(
    Effect.flatMap(reload),
    Effect.map((configured) => ({ ...configured, warnings: [...configured.warnings, howToStop] })),
  )
