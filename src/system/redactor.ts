import * as Effect from "effect/Effect"
import { memoized } from "../domain/memoized.ts"
import { redact } from "../domain/secrets/redaction.ts"
import { type KnownTraces, tracesOf } from "../domain/secrets/traces.ts"
import { channelSecretsIn, declaredIn, declaredSecrets, secretsIn } from "../domain/secrets/variables.ts"
import { Environment, settingsFrom, type Variables } from "./settings.ts"

export type Redactor = (text: string) => string

/** The secrets that a process knows: those in its environment and in `orq.env`, and those that it has read since. */
export interface KnownSecrets {
  /** The text without any of them, and without anything in the shape of a credential. */
  readonly redact: Redactor
  readonly declare: (secret: string) => void
  readonly traces: () => KnownTraces
  /** Learns what `orq.env` holds now, for a process that outlives an edit. Gives its path if that is any secret. */
  readonly readEnvFile: () => string | undefined
}

const make = (env: Variables): KnownSecrets => {
  const declared = new Set<string>()
  const inherited = new Set<string>()
  let known: (KnownTraces & { readonly all: ReadonlyArray<string> }) | undefined

  const learn = (kind: Set<string>, secrets: ReadonlyArray<string>): void => {
    if (secrets.some((secret) => !kind.has(secret))) known = undefined
    for (const secret of secrets) kind.add(secret)
  }
  const learnFrom = (variables: Variables): boolean => {
    const [named, found] = [[...declaredIn(variables), ...channelSecretsIn(variables)], secretsIn(variables)]
    learn(declared, named)
    learn(inherited, found)
    return named.length + found.length > 0
  }
  const learnFromFile = (): string | undefined => {
    const { envFile, fileVariables } = settingsFrom(env)
    return learnFrom(fileVariables) ? envFile : undefined
  }
  // Worked out on first use, so that a command without free text pays nothing.
  const traces = (): NonNullable<typeof known> => {
    if (known !== undefined) return known
    learnFrom(env)
    learnFromFile()
    const sources = { declared: tracesOf([...declared].flatMap(declaredSecrets)), inherited: tracesOf(inherited) }
    known = { ...sources, all: [...sources.declared, ...sources.inherited].sort((a, b) => b.length - a.length) }
    return known
  }
  return {
    redact: (text) => redact(text, traces().all),
    declare: (secret) => learn(declared, [secret]),
    traces,
    readEnvFile: learnFromFile,
  }
}

/** One for each environment, so that the logger and the error printer mask what any service has read. */
export const knownSecrets: (env: Variables) => KnownSecrets = memoized(make)

/** For free text that comes in to be stored. The command line's has been through it already. */
export const redactor: Effect.Effect<Redactor> = Effect.map(Environment, (env) => knownSecrets(env).redact)
