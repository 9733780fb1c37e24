import * as Effect from "effect/Effect"
import { memoized } from "../domain/memoized.ts"
import { channels } from "../domain/phone/channel.ts"
import { redact } from "../domain/secrets/redaction.ts"
import { type KnownTraces, tracesOf } from "../domain/secrets/traces.ts"
import { declaredIn, declaredSecrets, secretsIn } from "../domain/secrets/variables.ts"
import { Environment, type HostSettings, settingsFrom, type Variables } from "./settings.ts"

export type Redactor = (text: string) => string

/** The secrets that a process knows: those in its environment and in `orq.env`, and those that it has read since. */
export interface KnownSecrets {
  /** The text without any of them, and without anything in the shape of a credential. */
  readonly redact: Redactor
  readonly declare: (secret: string) => void
  readonly traces: () => KnownTraces
}

/** They may come from `orq.env`, and people also write them without the scheme. */
const secretSettings = ({ value }: HostSettings): ReadonlyArray<string> =>
  channels.flatMap((name) => value(name) ?? []).flatMap((url) => [url, url.replace(/^\w+:\/\/(?=.+\/.)/, "")])

const make = (env: Variables): KnownSecrets => {
  const declared = new Set(declaredIn(env))
  let known: (KnownTraces & { readonly all: ReadonlyArray<string> }) | undefined
  // Worked out on first use, so that a command without free text pays nothing.
  const traces = (): NonNullable<typeof known> => {
    if (known !== undefined) return known
    const settings = settingsFrom(env)
    for (const url of secretSettings(settings)) declared.add(url)
    const inherited = [env, settings.fileVariables].flatMap(secretsIn)
    const sources = { declared: tracesOf([...declared].flatMap(declaredSecrets)), inherited: tracesOf(inherited) }
    known = { ...sources, all: [...sources.declared, ...sources.inherited].sort((a, b) => b.length - a.length) }
    return known
  }
  return {
    redact: (text) => redact(text, traces().all),
    declare: (secret) => {
      declared.add(secret)
      known = undefined
    },
    traces,
  }
}

/** One for each environment, so that the logger and the error printer mask what any service has read. */
export const knownSecrets: (env: Variables) => KnownSecrets = memoized(make)

/** For free text that comes in to be stored. The command line's has been through it already. */
export const redactor: Effect.Effect<Redactor> = Effect.map(Environment, (env) => knownSecrets(env).redact)
