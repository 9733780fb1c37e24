import { join } from "node:path"

export const motorLockFile = (stateDir: string): string => join(stateDir, "motor.lock")

/** Both modes write here, wherever their stderr goes. */
export const motorLogFile = (stateDir: string): string => join(stateDir, "motor.log")
