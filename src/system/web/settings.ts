import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Record from "effect/Record"
import { invalid, type OrqError, type Parsed, problem } from "../../domain/errors.ts"
import {
  type Address,
  formatAddress,
  isSameAddress,
  parseCentralAddress,
  parsePublicAddress,
} from "../../domain/web/address.ts"
import { settingTable } from "../setting-table.ts"
import { type HostSettings, Settings } from "../settings.ts"
import { keptSettings, portRequest } from "./files.ts"

const centralNames = ["ORQ_WEB", "ORQ_WEB_URL", "ORQ_WEB_CABECALHO", "ORQ_WEB_USUARIOS"] as const
const names = [...centralNames, "ORQ_WEB_PUBLICO"] as const
type Name = (typeof names)[number]

/** The daemon's flags, by the setting that each overrides. An empty one means "none". */
export type WebFlags = Readonly<Partial<Record<Name, string | undefined>>>

export interface WebSettings {
  readonly central: Address | undefined
  readonly public: Address | undefined
  readonly url: string | undefined
  readonly identityHeader: string
  /** Empty lets in everyone whom the proxy names. */
  readonly users: ReadonlyArray<string>
}

export interface ChosenWebSettings extends WebSettings {
  /** Keeps them for the next daemon. To be run once they have worked. */
  readonly keep: Effect.Effect<void, OrqError>
}

const optional = <A>(text: string | undefined, parse: (text: string) => Parsed<A>): Parsed<A | undefined> =>
  text?.trim() ? parse(text) : Either.right(undefined)

const parseSettings = (typed: WebFlags, { env, home }: HostSettings): Parsed<WebSettings> =>
  Either.gen(function* () {
    const checked = (name: Name): Parsed<string | undefined> =>
      Either.mapLeft(
        optional(typed[name], (text) => settingTable[name](text, { home, inFile: false })),
        ({ message, recovery }) => problem("uso", `${name}: ${message}`, recovery),
      )
    const central = yield* optional(typed.ORQ_WEB, (text) => parseCentralAddress(text, env.XDG_RUNTIME_DIR))
    const open = yield* optional(typed.ORQ_WEB_PUBLICO, parsePublicAddress)
    if (central && open && isSameAddress(central, open)) {
      return yield* invalid("a Central e os links públicos precisam de endereços diferentes")
    }
    return {
      central,
      public: open,
      url: (yield* checked("ORQ_WEB_URL"))?.replace(/\/+$/, ""),
      identityHeader: (yield* checked("ORQ_WEB_CABECALHO")) ?? "X-Orq-User",
      users: ((yield* checked("ORQ_WEB_USUARIOS")) ?? "").split(",").flatMap((user) => user.trim() || []),
    }
  })

/** A flag wins over the environment and `orq.env`, and those over what the last daemon kept. */
export const chooseWebSettings = (flags: WebFlags): Effect.Effect<ChosenWebSettings, OrqError, Settings> =>
  Effect.gen(function* () {
    const settings = yield* Settings
    const stateDir = yield* settings.stateDir
    const stored = (yield* keptSettings.read(stateDir)) ?? {}
    const turnsOff = flags.ORQ_WEB?.trim() === ""
    const before = turnsOff ? Record.filter(stored, (_, name) => !centralNames.some((each) => each === name)) : stored
    const chosen = (name: Name): string | undefined => flags[name] ?? settings.value(name) ?? before[name]
    const parsed = yield* parseSettings(Object.fromEntries(names.map((name) => [name, chosen(name)])), settings)
    // `orq.env` outlives the daemon by itself, and a line taken out of it must stop counting.
    const toKeep = names.filter((name) => chosen(name) && (flags[name] || settings.origin(name) !== "orq.env"))
    // The next daemon may start without the `XDG_RUNTIME_DIR` that `unix:` alone needs.
    const resolved: WebFlags = { ORQ_WEB: parsed.central && formatAddress(parsed.central) }
    const kept = Object.fromEntries(toKeep.map((name) => [name, resolved[name] ?? chosen(name) ?? ""]))
    return {
      ...parsed,
      keep: Effect.gen(function* () {
        if (JSON.stringify(kept) !== JSON.stringify(stored)) yield* keptSettings.write(stateDir, kept)
        if (turnsOff) yield* portRequest.write(stateDir, undefined)
      }),
    }
  })
