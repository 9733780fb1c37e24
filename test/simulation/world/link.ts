import * as Effect from "effect/Effect"
import { failure, type SourceFailure, timedOut } from "../../../src/domain/sources/source-failure.ts"
import { THROTTLED_SECONDS } from "../../support/taiga/errors.ts"
import { Kernel, type Process } from "../kernel.ts"
import { secret } from "./vault.ts"

export type Fault = "down" | "hang" | "lost-answer" | "unauthorized" | "rate-limit"

/** How long after looking orq may still act on what it saw. No outside system offers a compare-and-swap. */
export const raceMillis = 2000

const rateLimitMillis = THROTTLED_SECONDS * 1000
const authenticationMillis = 30 * 60_000

interface Refusal {
  readonly fault: Fault
  readonly until: number
  readonly uptime: number
  readonly heardBy: Process
}

/** The way to one outside system: its latency, its faults, a crash point at each end, and the rule on suspensions. */
export class Link {
  fault: Fault | undefined
  #refusal: Refusal | undefined

  constructor(
    readonly kernel: Kernel,
    readonly name: string,
  ) {}

  /** `refused` is what the system answers under a fault that it reports itself. */
  call<A>(
    what: string,
    act: () => Effect.Effect<A, SourceFailure>,
    refused: (fault: Fault) => Effect.Effect<A, SourceFailure> = (fault) => this.#refuse(fault),
  ): Effect.Effect<A, SourceFailure> {
    const { kernel, name } = this
    return Effect.gen(this, function* () {
      const process = Kernel.running as Process
      this.#checkSuspension(process, what)
      process.crashPoint(`the start of ${name} ${what}`)
      yield* Effect.sleep(kernel.dice.between(1, 20))
      const { fault } = this
      if (fault === "hang") return yield* Effect.delay(timedOut(`${name} hung`), "30 seconds")
      if (fault === "down") return yield* failure("indisponivel", `${name} is down`)
      if (fault === "unauthorized" || fault === "rate-limit") {
        const until = kernel.now + (fault === "rate-limit" ? rateLimitMillis : authenticationMillis)
        this.#refusal = { fault, until, uptime: kernel.uptime, heardBy: process }
        kernel.log(`${name} refuses ${process.name}: ${fault}`)
        kernel.count("refusals")
        return yield* refused(fault)
      }
      const answer = act()
      kernel.hooks.effect()
      process.crashPoint(`the end of ${name} ${what}`)
      return yield* fault === "lost-answer" ? failure("indisponivel", `the answer of ${name} was lost`) : answer
    })
  }

  /** What orq has written to the system, and the text that went with it. */
  carry(what: string, text: string) {
    this.kernel.log(`${this.name} ${what}`)
    if (text.includes(secret)) this.kernel.fail(`a secret left the machine: in ${this.name} ${what}`)
  }

  /** A process that is stopped just as it hears a refusal cannot tell the others. */
  forgive(process: Process) {
    const refusal = this.#refusal
    const cutShort = process.exit?._tag !== "Success"
    if (refusal?.heardBy === process && cutShort && this.kernel.uptime - refusal.uptime <= raceMillis) {
      this.#refusal = undefined
    }
  }

  /** To be called before the clock goes back, or a suspension that has ended would seem to hold again. */
  expire() {
    // Stored times are whole seconds.
    if (this.#refusal && this.kernel.now >= this.#refusal.until - 1000) this.#refusal = undefined
  }

  #refuse(fault: Fault) {
    return fault === "rate-limit"
      ? failure("limite_de_taxa", `${this.name}: 429`, { retryAt: this.kernel.now + rateLimitMillis })
      : failure("autenticacao", `${this.name}: 401`)
  }

  #checkSuspension(process: Process, what: string) {
    this.expire()
    // A person who runs one of these may have just logged in again.
    if (this.#refusal?.fault === "unauthorized" && /^orq (limpar|us despachar|motor run --onda)/.test(process.name))
      this.#refusal = undefined
    if (this.#refusal && this.kernel.uptime - this.#refusal.uptime > raceMillis) {
      this.kernel.fail(`a suspended source was called: ${process.name} asked ${this.name} for ${what}`)
    }
  }
}
