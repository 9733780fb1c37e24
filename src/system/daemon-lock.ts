import { join } from "node:path"

export const daemonLockFile = (stateDir: string): string => join(stateDir, "daemon.lock")
