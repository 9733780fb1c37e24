import { resolve } from "node:path"
import type { Herdr } from "./harness.ts"
import { startRealHerdr } from "./real.ts"
import { startSimulator } from "./simulator.ts"

export type { Herdr } from "./harness.ts"
export { HerdrMachine } from "./machine/machine.ts"
export { HerdrError } from "./protocol.ts"
export { type Simulator, startSimulator } from "./simulator.ts"

/** The simulator, or a real Herdr when `ORQ_TEST_HERDR_BIN` holds the path of one. */
export function startHerdr(): Promise<Herdr> {
  const executable = process.env.ORQ_TEST_HERDR_BIN
  return executable ? startRealHerdr(resolve(executable)) : startSimulator()
}
