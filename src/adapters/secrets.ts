import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { failure, type SourceFailure } from "../domain/sources/source-failure.ts"
import { excerpt } from "../domain/text.ts"
import { knownSecrets } from "../system/redactor.ts"
import { Environment, type Variables } from "../system/settings.ts"
import { Tools } from "../system/tools.ts"

/** The secrets of the project being worked on, which the adapters lay over the environment. */
export class Credentials extends Context.Reference<Credentials>()("Credentials", {
  defaultValue: (): Variables => ({}),
}) {}

const unitMillis: Record<string, number> = { second: 1e3, minute: 60e3, hour: 3600e3 }

/** `op` has no error codes. Its words choose only the wording and the wait: every refusal is systemic. */
const refusal = (name: string, reference: string, stderr: string, now: number): SourceFailure => {
  const said = (verdict: string): string => `o 1Password ${verdict} ${name} (${reference}): ${excerpt(stderr, 600)}`
  // An item may well be called "rate limit".
  const words = stderr.replaceAll(reference, "").replace(/"[^"]*"/g, "")
  if (/too many requests|rate.?limit/i.test(words)) {
    const [, amount, unit = ""] = /(?:again|retry) in (\d+) (second|minute|hour)/i.exec(words) ?? []
    const retryAt = amount ? now + Number(amount) * (unitMillis[unit.toLowerCase()] ?? 0) : undefined
    return failure("limite_de_taxa", said("recusou, por limite de requisições, a leitura de"), { retryAt })
  }
  return /dial tcp|no such host|connection (refused|reset)|i\/o timeout/i.test(words)
    ? failure("indisponivel", said("não respondeu à leitura de"))
    : failure("autenticacao", said("recusou a leitura de"))
}

/** 1Password through `op`. Each reference is read once per process, and its value never leaves memory. */
export class Secrets extends Effect.Service<Secrets>()("Secrets", {
  effect: Effect.gen(function* () {
    const tools = yield* Tools
    const turn = yield* Effect.makeSemaphore(1)
    const values = new Map<string, string>()
    const secrets = knownSecrets(yield* Environment)

    const read = (name: string, reference: string): Effect.Effect<string, SourceFailure> =>
      Effect.gen(function* () {
        const known = values.get(reference)
        if (known !== undefined) return known
        const { exitCode, stdout, stderr } = yield* tools.run("op", ["read", "--no-newline", reference], {
          timeout: "90 seconds",
        })
        if (exitCode !== 0) {
          const words = secrets.redact(stderr).trim() || `op saiu com ${exitCode}`
          return yield* refusal(name, reference, words, yield* Clock.currentTimeMillis)
        }
        if (stdout.trim() === "")
          return yield* failure("autenticacao", `${name} (${reference}) está vazio no 1Password`)
        values.set(reference, stdout)
        secrets.declare(stdout)
        return stdout
      }).pipe(turn.withPermits(1))

    return {
      /** Values by variable name. It stops at the first refusal. */
      resolve: (references: Readonly<Record<string, string>>): Effect.Effect<Variables, SourceFailure> =>
        Effect.all(Object.fromEntries(Object.entries(references).map(([name, from]) => [name, read(name, from)]))),
      ...secrets,
    }
  }),
  dependencies: [Tools.Default],
}) {}
