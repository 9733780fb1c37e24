import { PCGRandom } from "effect/Utils"

/** Seeded choices. */
export class Dice {
  readonly #random: PCGRandom

  constructor(seed: number, stream = 0) {
    this.#random = new PCGRandom(seed, stream, 0x14057b7e, 0xf767814f)
  }

  /** Both ends included. */
  between = (low: number, high: number) => low + this.#random.integer(high - low + 1)

  chance = (share: number) => this.#random.number() < share

  pick = <const T>(choices: readonly T[]) => choices[this.between(0, choices.length - 1)] as T
}
